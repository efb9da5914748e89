/* What a recording says about a piece of code, before any file is looked at. */
#pragma once

#include "base/binary_kind.h"
#include "base/build_id.h"
#include "base/execution.h"

/* Where a runtime lists its generated code, by its pid. */
#define JIT_MAP_PATH "/tmp/perf-%d.map"
/* What simpleperf calls all the code that ART has generated. */
#define ART_JIT_PATH "[JIT app cache]"

enum binary_status {
	BINARY_FOUND,
	BINARY_MISSING,
	BINARY_MISMATCHED, /* Only another build, or one for another machine, was found. */
	BINARY_DAMAGED,
};

/* The numbers by which the kernel knew a mapped file; zeros if they were not recorded. */
struct mapped_inode {
	uint64_t device, inode;
	uint32_t generation; /* 0 in a mapping that the recorder read from /proc. */
};

struct mmap_record;

struct mapped_inode mapped_inode_of(const struct mmap_record *mmap);
bool mapped_inode_equals(const struct mapped_inode *a, const struct mapped_inode *b);

/* Offsets in a file. */
struct mapped_range {
	uint64_t start, end;
};

struct binary_identity {
	enum binary_kind kind;
	const char *path;
	struct build_id build_id;
	bool is_compat; /* The vdso of 32-bit processes on a 64-bit kernel. */
	bool is_jitdump;
	struct mapped_inode file; /* Of a program, a library or a jitdump. */
	uint64_t load_address;	  /* Of a module or a BPF program. */
	uint64_t size;		  /* Of the same. */
	uint64_t piece; /* Parts those mappings of a path whose stored names count differently. */
	enum execution java_code; /* How ART runs it; EXECUTION_NATIVE if it holds no methods. */

	/* The rest is of the first mapping, and tells no binaries apart. */
	int32_t pid;
	const char *root;    /* Of its container, if that still runs; or NULL. */
	const char *apk;     /* The copy in which it was found by its offset, or NULL. */
	uint64_t first_time; /* On the recording's clock; 0 if it was there before. */
	uint64_t first_address;
	struct mapped_range first_range;
};

/* The recorded path without the kernel's " (deleted)", for the caller to free. */
char *identity_file_path(const struct binary_identity *identity);
/* Whether it is a file that `perf inject --jit` made of generated code. */
bool identity_is_injected(const struct binary_identity *identity);
