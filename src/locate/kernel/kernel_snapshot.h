/* What was copied from the running kernel: its list of symbols, and its memory. */
#pragma once

#include "locate/kernel/kernel.h"

/* In a build-id cache, this holds a folder for each id, and that a folder for each copy. */
#define CACHED_KCORES "[kernel.kcore]"

/* Chooses the list for the core kernel, on first use. False if there is none. */
bool kernel_has_kallsyms(struct kernel *kernel);
/* The value is the running kernel's struct kallsyms; NULL unless it is of the recorded boot. */
const struct stored *kernel_running_kallsyms(struct kernel *kernel);
/* From a run-time address to the end of its part of kcore; empty without one. */
struct bytes kernel_memory(struct kernel *kernel, uint64_t address);

/* The kallsyms file in use, and the cache's folder with a kcore; NULL if none or recorded. */
const char *kernel_kallsyms_path(struct kernel *kernel);
const char *kernel_cached_kcore(struct kernel *kernel);
