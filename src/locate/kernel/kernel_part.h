/*
 * The core kernel, a module or a BPF program: the kernel's side of the questions in binary.h.
 *
 * A part normally takes its names from kallsyms, has no image, and its addresses are those of run
 * time. Its ELF file, which may be huge, becomes its image only if the options ask for that or
 * nothing else has names; its addresses are then the file's.
 */
#pragma once

#include "locate/kernel/kernel.h"
#include "locate/locate.h"

struct kernel_part;

/* It borrows both. For the thread that replays records. */
struct kernel_part *kernel_part_new(struct kernel *kernel, const struct sought *sought);
void kernel_part_free(struct kernel_part *part); /* Accepts NULL. */
struct kernel *kernel_part_kernel(const struct kernel_part *part);

/* Once, before the rest. The part owns *image, which may be NULL, and the caller *problem. */
enum binary_status kernel_part_locate(struct kernel_part *part, struct image **image,
				      char **problem);
/* Whether its ELF file is used even when no lines are wanted. */
bool kernel_part_needs_image(struct kernel_part *part);
/* Whether its names come from a cached list that another build of it may have left. */
bool kernel_part_is_doubtful(struct kernel_part *part);
bool kernel_part_address(struct kernel_part *part, uint64_t offset, uint64_t *address);
struct bytes kernel_part_code(struct kernel_part *part, uint64_t address);
/* Those that kallsyms lists for the core kernel. They are read when first asked for. */
const struct symtab *kernel_part_variables(struct kernel_part *part);
/* Once. NULL if the names are to come from the image. */
const struct symtab *kernel_part_symbols(struct kernel_part *part);
