/* The ELF file of the kernel or a module, and where its parts were at run time. */
#pragma once

#include "image/image.h"
#include "locate/kernel/kernel.h"

struct placed_section {
	uint64_t offset; /* From the module's load address. */
	const struct elf_section *section;
	bool follows_stubs; /* Then only kallsyms knows the offset. */
	bool is_confirmed;  /* By kallsyms. */
};

struct kernel_image {
	struct image *file; /* NULL if none was found. */
	enum binary_status refusal;
	char *problem;
	uint64_t slide; /* Of the core kernel: run-time address minus the file's. */
	VECTOR(struct placed_section) sections; /* Of a module. */
};

/* Fills a zeroed one. */
void kernel_image_find(struct kernel *kernel, const struct sought *sought,
		       struct kernel_image *image);
void kernel_image_free(struct kernel_image *image);

/* Between the binary's offsets and the file's addresses. */
bool kernel_image_address(const struct kernel_image *image, uint64_t offset, uint64_t *address);
bool kernel_image_offset(const struct kernel_image *image, uint64_t address, uint64_t *offset);
