/* The text of GNU addr2line. */
#pragma once

#include "base/buffer.h"
#include "locate/binary_set.h"

struct address_lines {
	struct binary *binary;		   /* It has an image. */
	const struct elf_section *section; /* What addresses are relative to, or NULL. */
	bool shows_address, shows_functions, shows_inlines, is_pretty, strips_directories;
};

/* question is a hexadecimal address or SYMBOL[+OFFSET]. Any thread may ask. */
void address_lines_answer(const struct address_lines *printer, const char *question,
			  struct buffer *out);
/* The symbol names a function with no debug data, and a C++ function with no linkage name. */
void address_chain_complete(struct binary *binary, uint64_t address, struct source_chain *chain);
