/* DWARF call frame information: a file's .eh_frame or .debug_frame. Any thread may ask. */
#pragma once

#include "arch/arch.h"
#include "image/image.h"

struct cfi;

enum cfi_section {
	CFI_EH_FRAME,
	CFI_DEBUG_FRAME,
};

/* NULL if the file has no such section. The caller owns the result, which borrows elf. */
struct cfi *cfi_open(const struct elf_file *elf, enum cfi_section which);
void cfi_free(struct cfi *cfi); /* Accepts NULL. */
/* The same, read once for all recordings. It lasts until image_close(). */
const struct cfi *cfi_of(struct image *image, enum cfi_section which);

/* What a function's entry and the common entry that it refers to say. */
struct cfi_function {
	uint64_t start, end;
	uint64_t code_alignment;
	int64_t data_alignment;
	uint64_t return_column;
	bool is_signal_frame, swap, is_64;
	struct bytes common_program, program;
};

/* Of the first entry that starts past the address, or UINT64_MAX. */
uint64_t cfi_next_start(const struct cfi *cfi, uint64_t address);
/* False if no entry covers the address. */
bool cfi_find_function(const struct cfi *cfi, uint64_t address, struct cfi_function *out);
/* Runs the function's programs up to the address. False if they are damaged. */
bool cfi_function_row(const struct cfi_function *function, const struct arch *arch,
		      uint64_t address, struct unwind_row *row);
