/*
 * The ELF files anywhere in the trees that --symdir names, also inside zip files. The trees are
 * scanned once, at the first question, for all recordings. Any thread may ask.
 */
#pragma once

#include "base/build_id.h"
#include "base/notes.h"

struct symdirs;

struct symdir_file {
	char *path;		  /* It may lead into a zip file, as in image/elf/container.h. */
	struct build_id build_id; /* Empty also where the head does not show it. */
	uint64_t size;
	uint16_t machine; /* 0 for a compressed module. */
};

/* The largest first, so a copy with debug data precedes a stripped one. The list is the caller's.
 */
struct symdir_files {
	VECTOR(const struct symdir_file *) all;
};

/* It borrows the roots, each a folder or a single file. */
struct symdirs *symdirs_new(const char *const *roots, size_t count, unsigned threads);
void symdirs_free(struct symdirs *symdirs); /* Accepts NULL. */

/* Each of these accepts NULL for symdirs. notes hears if the scan runs out of a resource. */
struct symdir_files symdirs_all(struct symdirs *symdirs, struct notes *notes);
struct symdir_files symdirs_with_id(struct symdirs *symdirs, const struct build_id *id,
				    struct notes *notes);
/* The name may be followed by an ending such as .debug, .dbg, .sym or .xz. */
struct symdir_files symdirs_named(struct symdirs *symdirs, const char *name, struct notes *notes);
/* The zip files with a library that is not compressed, and so can be mapped where it lies. */
struct symdir_files symdirs_apks(struct symdirs *symdirs, struct notes *notes);

/* ROOT/path for the caller to free, if just one of the roots has that file; or else NULL. */
char *symdirs_mirrored(const struct symdirs *symdirs, const char *path);

static inline void symdir_files_free(struct symdir_files *files)
{
	vector_free(&files->all);
}

#define AUTO_SYMDIR_FILES __attribute__((cleanup(symdir_files_free)))
