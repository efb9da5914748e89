/* Inline chains from GNU's or llvm's addr2line, with a process for each binary in use. */
#pragma once

#include "base/vector.h"
#include "image/elf/file.h"
#include "image/source_frame.h"

/* The user's choice, shared by all binaries. After one failure it is not run again. */
struct outside_tool {
	pthread_mutex_t lock;
	bool has_failed;
	struct error failure;
	VECTOR(struct outside_lines *) running; /* Those that have a process, the last used last. */
};

/* program may be NULL or "auto". */
bool outside_tool_exists(const char *program, struct error *err);
/* False, with the first failure, if the tool gave no answer to some question. */
bool outside_tool_check(struct outside_tool *tool, struct error *err);

struct outside_lines;

/* program may be "auto". Borrows all three; nothing is started before the first lookup. */
struct outside_lines *outside_lines_new(struct outside_tool *tool, const char *program,
					const struct elf_file *elf);
void outside_lines_free(struct outside_lines *lines); /* Accepts NULL. */

/* Any thread may ask. The strings are valid until outside_lines_free(). */
void outside_lines_lookup(struct outside_lines *lines, uint64_t address, struct source_chain *out);
