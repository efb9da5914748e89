/*
 * The recording's kernel, its modules and BPF programs.
 *
 * A kernel binary normally takes its names from kallsyms, has no image, and its addresses are those
 * of run time. Its ELF file, which may be huge, becomes its image only if the options ask for
 * that or nothing else has names; its addresses are then the file's.
 */
#pragma once

#include "locate/binary_set.h"
#include "locate/kernel/kallsyms.h"

#define KERNEL_PATH "[kernel.kallsyms]"

/* For binary/ alone. */
struct kernel {
	struct binary_set *set;
	struct binary *binary;
	char *anchor_symbol;
	uint64_t anchor_address;
	uint64_t text_end; /* At run time; 0 if unknown. */
	struct build_id build_id;

	struct once reading;
	struct kallsyms kallsyms;
	bool has_kallsyms;
	char *kallsyms_path; /* NULL if it is part of the recording. */
	uint64_t slide;	     /* Run-time address minus the address in kallsyms. */
	struct error problem;

	struct once opening_kcore;
	char *kcore_folder;
	struct elf_file *kcore;
};

struct kernel *kernel_new(struct binary_set *set);
void kernel_free(struct kernel *kernel);

/*
 * Says where a symbol was at run time, which undoes KASLR; address is 0 if the kernel hid it.
 * Ignored once kernel_binary() has been called.
 */
void kernel_set_anchor(struct kernel *kernel, const char *symbol, uint64_t address,
		       uint64_t text_end, const struct build_id *id);
/* The core kernel. Both are for the thread that replays records. */
struct binary *kernel_binary(struct kernel *kernel);

/* The kallsyms file in use, and the cache's folder with a kcore; NULL if none or recorded. */
const char *kernel_kallsyms_path(struct kernel *kernel);
const char *kernel_cached_kcore(struct kernel *kernel);

/* The kernel's side of the functions in binary.h. */
void kernel_locate(struct binary *binary);
bool kernel_address(struct binary *binary, uint64_t offset, uint64_t *address);
struct bytes kernel_code(struct binary *binary, uint64_t address);
/* False if the names are to come from the image. */
bool kernel_add_symbols(struct binary *binary);
