/* What a recording says about a piece of code, before any file is looked at. */
#pragma once

#include "base/binary_kind.h"
#include "base/build_id.h"

enum binary_status {
	BINARY_FOUND,
	BINARY_MISSING,
	BINARY_MISMATCHED, /* Only another build, or one for another machine, was found. */
	BINARY_DAMAGED,
};

struct binary_identity {
	enum binary_kind kind;
	const char *path;
	struct build_id build_id;
	bool is_compat; /* The vdso of 32-bit processes on a 64-bit kernel. */
	bool is_jitdump;
	int32_t pid;	       /* Of JIT code. */
	uint64_t load_address; /* Of a module or a BPF program. */
	uint64_t size;	       /* Of a BPF program. */
	uint64_t first_offset; /* In the file, of the first mapping. It tells no binaries apart. */
};

/* The recorded path without the kernel's " (deleted)", for the caller to free. */
char *identity_file_path(const struct binary_identity *identity);
