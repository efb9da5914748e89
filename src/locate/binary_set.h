/* The binaries of one recording: each exists once, whatever the number of processes. */
#pragma once

#include "image/outside_lines.h"
#include "image/store.h"
#include "locate/binary.h"
#include "perfdata/recording.h"

struct download {
	const char *name;
	bool is_debug_file, is_done;
	uint64_t received, size; /* size is 0 if unknown. */
};

/* Where to look. The strings are borrowed, and NULL if not given. */
struct lookup_options {
	struct image_store *store; /* Shared with other sessions. Without one, nothing is. */
	const char *symfs;
	const char *second_symfs; /* For binaries that an archive lacks. */
	const char *cache;	  /* The build-id cache's folder. */
	const char *kallsyms;
	const char *vmlinux;
	bool wants_kernel_lines; /* Look for vmlinux and modules, even if kallsyms has the names. */
	const char *addr2line;	 /* An outside tool for source lines, or "auto". */
	const char *const *vdsos;
	size_t vdso_count;
	enum demangling demangling;
	/* Called from any thread. debuginfod is asked only if this is set. */
	void (*show_download)(const struct download *download);
};

struct binary_set {
	struct lookup_options options;
	const struct recording_info *recording; /* NULL for files that are asked about directly. */
	const struct arch *arch; /* Of the recording's kernel; NULL if we have none. */
	struct notes *notes;
	VECTOR(const char *) roots, caches; /* Each symfs, and each build-id cache. */
	struct kernel *kernel;
	struct outside_tool outside_tool;
	struct binary *unknown; /* Holds the addresses outside every mapping. */
	VECTOR(struct binary *) binaries;
	struct table by_identity, recorded_ids, embedded_files;
	struct string_set strings;
};

/* The caller owns the result. It borrows recording and notes. */
struct binary_set *binary_set_new(const struct lookup_options *options,
				  const struct recording_info *recording, struct notes *notes);
void binary_set_free(struct binary_set *set); /* Accepts NULL. */

/*
 * The binary of this identity, which is new if need be and then takes its build id from the
 * recording's table if it has none. For one thread; the others never read the set's lists.
 */
struct binary *binary_set_get(struct binary_set *set, struct binary_identity identity);
/* A binary for a file that is already open, which it takes. */
struct binary *binary_set_adopt(struct binary_set *set, struct elf_file *image);
