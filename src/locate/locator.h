/* Where the files of one recording are looked for, and what is looked for. */
#pragma once

#include "arch/arch.h"
#include "image/demangled_names.h"
#include "image/outside_lines.h"
#include "image/passing_lines.h"
#include "image/store.h"
#include "locate/evidence/history.h"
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
	struct symdirs *symdirs;
	struct proguard *proguard;
	const char *cache; /* The build-id cache's folder. */
	const char *kallsyms;
	const char *vmlinux;
	bool ignores_vmlinux, keeps_kernel_mangled;
	bool wants_kernel_lines; /* Look for vmlinux and modules, even if kallsyms has the names. */
	bool finds_functions;	 /* In code without symbols. */
	bool shows_inline_scopes;
	bool ignores_packed_names; /* Name a pack's frames anew, from the files. */
	const char *addr2line;	   /* An outside tool for source lines, or "auto". */
	const char *const *vdsos;
	size_t vdso_count;
	enum demangling demangling;
	/* Called from any thread. debuginfod is asked only if this is set. */
	void (*show_download)(const struct download *download);
};

struct locator {
	const struct lookup_options *options;
	const struct recording_info *recording; /* NULL for files that are asked about directly. */
	const struct arch *arch; /* Of the recording's kernel; NULL if we have none. */
	struct notes *notes;
	struct outside_tool *outside_tool;
	struct image_store *store;  /* That of the options, or else its own. */
	VECTOR(const char *) roots; /* Each symfs. */
	VECTOR(char *) caches;	    /* Each build-id cache. */
	struct holder holder;
	struct demangled_names names; /* Of the binaries that have no image. */
	struct passing_lines injected_lines;
	bool is_local; /* This machine made the recording. */
	struct file_history history;
};

/* Fills in the store and all that follows it. */
void locator_start(struct locator *locator);
void locator_free(struct locator *locator);
/* Whether a file is for the machine that made the recording. */
bool locator_can_run(const struct locator *locator, const struct elf_file *elf);

/* What a recording says about one path, which may have led to several files. */
struct recorded_path {
	const char *path;
	size_t listings;		    /* In the table of build ids. */
	VECTOR(struct build_id) listed_ids; /* The distinct ones. */
	/* For the thread that replays records. */
	size_t file_count;
	uint64_t last_device;
	bool has_last_device, has_files_of_one_device;
};

/* One binary, as those who look for its files see it. */
struct sought {
	struct locator *locator;
	const struct binary_identity *identity;
	const char *name; /* For the user. */
	const struct embedded_file
		*embedded; /* The names that the recording has for it, or NULL. */
	struct recorded_path *path;
	atomic_uchar process_bits; /* 32 or 64 once a process that maps it has shown that. */
};
