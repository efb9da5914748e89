/* What the name in a mapping record stands for. */
#pragma once

#include "locate/binary_set.h"
#include "process/space.h"

bool is_anonymous_mapping(const struct mmap_record *mmap);
/* root is that of the process's container, or NULL. */
struct mapping user_mapping(struct binary_set *binaries, const struct record *record,
			    const char *root);
/* The binary of a process's map file. */
struct binary *jit_map_binary(struct binary_set *binaries, int32_t pid, const char *root);
/* Empty for the core kernel, which holds every kernel address that nothing else does. */
struct mapping kernel_mapping(struct binary_set *binaries, const struct record *record);
struct mapping ksymbol_mapping(struct binary_set *binaries, const struct ksymbol_record *ksymbol);
