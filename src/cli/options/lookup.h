/* The options that say where binaries are. */
#pragma once

#include "cli/options/arguments.h"
#include "locate/binary_set.h"

/* Holds what the options point to. Zeroed means empty. */
struct lookup {
	char *cache;
	VECTOR(const char *) vdsos, symdir_roots;
	struct symdirs *symdirs;
	bool borrows_symdirs;
	struct proguard *proguard;
};

/* symfs is NULL to take it from the command line. Free lookup whatever the result. */
bool lookup_read_options(struct lookup *lookup, const struct arguments *args, const char *symfs,
			 struct lookup_options *out, struct error *err);
/* Reads just --symdir, into lookup->symdirs. That stays NULL if none is given. */
bool lookup_read_symdirs(struct lookup *lookup, const struct arguments *args, struct error *err);
void lookup_note_repeated_symfs(const struct arguments *args, struct notes *notes);
/* After the work: says which of the files that were given did nothing. */
void lookup_note_unused(const struct lookup *lookup, struct notes *notes);
void lookup_free(struct lookup *lookup);

/* The build-id cache's folder, for the caller to free. NULL if there is no home. */
char *cache_directory(const struct arguments *args);
