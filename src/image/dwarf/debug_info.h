/*
 * Address to inline chain, from DWARF 2 to 5. Nothing is read before it is needed: first the index
 * of units, then a unit's lines and functions, then one function's inlined calls. Threads share
 * all of it, and what is built is read without a lock.
 */
#pragma once

#include "base/notes.h"
#include "image/elf/file.h"
#include "image/source_frame.h"

struct call_sites;
struct debug_info;

/* Where to look for the files that debug data refers to. Any member may be NULL. */
struct debug_search {
	const char *symfs;
	const char *binary_path; /* Where the binary itself was found. */
	const char *recorded_path;
	/* The path of a supplementary (dwz) file with this build id, for the reader to free. */
	char *(*find_by_build_id)(void *context, const struct build_id *id);
	void *context;
	struct notes *notes;
};

bool debug_info_is_in(const struct elf_file *elf);
/*
 * Cheap. NULL if elf has no DWARF. Borrows elf and the notes, and copies the strings of search. It
 * finds the dwz file, so search's function is not called later.
 */
struct debug_info *debug_info_open(const struct elf_file *elf, const struct debug_search *search);
void debug_info_free(struct debug_info *info); /* Accepts NULL. */

/* Inflates and indexes ahead of need. Never waits for another thread. */
void debug_info_prepare(struct debug_info *info, bool with_lines);
/* out->count is 0 for an unknown address. The strings are valid until debug_info_free(). */
void debug_info_lookup(struct debug_info *info, uint64_t address, struct source_chain *out);
/* The same with as much as is asked for in each frame. */
void debug_info_describe(struct debug_info *info, uint64_t address, enum chain_detail detail,
			 struct source_chain *out);
/* Those of the function at an address, or NULL if it is unknown. They are valid as long. */
const struct call_sites *debug_info_call_sites(struct debug_info *info, uint64_t address);

/* A copy of the file at path is found again at symfs_path under a symfs. */
typedef void debug_extra_file_fn(void *context, const char *path, const char *symfs_path);

/* The dwz, .dwo and .dwp files that lookups have used. No lookup may run meanwhile. */
void debug_info_extra_files(const struct debug_info *info, debug_extra_file_fn *visit,
			    void *context);
