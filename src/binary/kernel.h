/* Names for the recording's kernel, its modules and BPF programs. */
#pragma once

#include "binary/binary_set.h"

#define KERNEL_PATH "[kernel.kallsyms]"

struct kernel *kernel_new(struct binary_set *set);
void kernel_free(struct kernel *kernel);

/*
 * Says where a symbol was at run time, which undoes KASLR; address is 0 if the kernel hid it.
 * Ignored once kernel_binary() has been called.
 */
void kernel_set_anchor(struct kernel *kernel, const char *symbol, uint64_t address,
		       const struct build_id *id);
/* The core kernel. Both are for the thread that replays records. */
struct binary *kernel_binary(struct kernel *kernel);

/* For binary.c: the first sets the status, the second fills the symbols. */
void kernel_locate(struct kernel *kernel, struct binary *binary);
void kernel_add_symbols(struct kernel *kernel, struct binary *binary);
