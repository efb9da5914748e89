/* What is known of the recording's kernel as a whole. */
#pragma once

#include "locate/kernel/kallsyms.h"
#include "locate/locator.h"

#define KERNEL_PATH "[kernel.kallsyms]"

enum kallsyms_origin {
	KALLSYMS_GIVEN,	   /* By the user or an archive. */
	KALLSYMS_RECORDED, /* Copied by the recorder for this very recording. */
	KALLSYMS_CACHED,   /* Copied by the first recorder that ran on this build of the kernel. */
	KALLSYMS_RUNNING,
};

struct kernel {
	const struct locator *locator;
	bool is_settled;
	char *anchor_symbol;
	uint64_t anchor_address;
	uint64_t text_end; /* At run time; 0 if unknown. */
	struct build_id build_id;
	VECTOR(uint64_t) module_addresses; /* For the thread that replays records. */

	struct once reading;
	struct holder holder;
	const struct kallsyms *kallsyms; /* NULL if there is none. */
	size_t kallsyms_number;		 /* In the store. */
	char *kallsyms_path;		 /* NULL if it is part of the recording. */
	uint64_t slide;			 /* Run-time address minus the address in kallsyms. */
	struct error problem;
	enum kallsyms_origin origin;

	struct once reading_running;
	const struct stored *running; /* The running kernel's list, once a module has asked. */
	atomic_bool uses_running;

	struct once opening_kcore;
	char *kcore_folder;
	struct elf_file *kcore;
};

struct kernel *kernel_new(const struct locator *locator);
void kernel_free(struct kernel *kernel);

/*
 * Says where a symbol was at run time, which undoes KASLR; address is 0 if the kernel hid it.
 * Ignored once the identity is settled.
 */
void kernel_set_anchor(struct kernel *kernel, const char *symbol, uint64_t address,
		       uint64_t text_end, const struct build_id *id);
/* Of the core kernel. Both are for the thread that replays records. */
struct binary_identity kernel_settle_identity(struct kernel *kernel);
