/* Signs that the file in use is not the one that ran, where no build id settles it. */
#pragma once

#include "locate/kernel/kernel_part.h"

struct mapping_evidence {
	/* For the thread that replays records. */
	struct mapped_range code; /* All that was mapped of it. */
	bool was_anonymous;	  /* Some anonymous memory is taken for its code. */
	bool has_reused_pid;
	/* As in struct located. */
	bool is_proven, is_ruled_out;
	const char *sign;
};

void evidence_add_mapping(struct mapping_evidence *evidence, const struct mmap_record *mmap);

/* As binary_doubt(). */
char *doubt_file(const struct sought *sought, const struct mapping_evidence *evidence,
		 const struct elf_file *image, const char **remedy);
char *doubt_jit_map(const struct sought *sought, const struct mapping_evidence *evidence,
		    const char **remedy);
char *doubt_module(struct kernel_part *part, const char *name, const char **remedy);
char *doubt_kallsyms(const struct kernel *kernel, const char **remedy);
