/*
 * The functions of an image that have no symbols, named fun_ADDRESS. An entry of .eh_frame is one
 * function. Only when an address is in none is the code read, once. Any thread may ask.
 */
#pragma once

#include "image/image.h"
#include "image/symtab.h"

#define FOUND_FUNCTION_PREFIX "fun_"

/* All of it is borrowed from the image. */
struct found_functions {
	const struct elf_file *elf;
	const struct symtab *symbols;
	const struct cfi *cfi;	   /* NULL if the file has none. */
	struct findings *findings; /* Shared by all who have the same symbols. */
};

/* symbols are those that are known of the image. */
struct found_functions found_functions_of(struct image *image, const struct symtab *symbols);
/* For an address that no symbol covers. NULL if it is no code. It lasts until image_close(). */
const struct symbol *found_function_at(const struct found_functions *found, uint64_t address);
