/* Signs that the file in use is not the one that ran, where no build id settles it. */
#pragma once

#include "locate/kernel/kernel.h"

/* What the mappings of its code say about a file. For the thread that replays records. */
struct mapping_evidence {
	uint64_t start, end; /* Offsets. */
	uint64_t device, inode;
	uint32_t generation;
	bool is_several_files;
};

void evidence_add_mapping(struct mapping_evidence *evidence, const struct mmap_record *mmap);

/* As binary_doubt(). */
char *doubt_file(const struct sought *sought, const struct mapping_evidence *evidence,
		 const struct elf_file *image, const char **remedy);
char *doubt_kallsyms(const struct kernel *kernel, const char **remedy);
