/*
 * Source lines of files that are small and very many, as those of `perf inject --jit` are. An index
 * would be ten times the size of such a file, so it is read again for each address.
 */
#pragma once

#include "base/notes.h"
#include "image/elf/file.h"
#include "image/source_frame.h"

/* Zeroed means empty. Any thread may ask. */
struct passing_lines {
	pthread_mutex_t lock;
	struct string_set strings;
};

/* The strings are valid until passing_lines_free(). */
void passing_lines_lookup(struct passing_lines *lines, const struct elf_file *elf, uint64_t address,
			  struct notes *notes, struct source_chain *out);
void passing_lines_free(struct passing_lines *lines);
