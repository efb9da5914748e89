/* The source files that debug data names. Any thread may ask. */
#pragma once

#include "base/cursor.h"
#include "base/notes.h"

struct symdirs;

/* The pointers are borrowed, and NULL if not given. */
struct source_search {
	const char *symfs;
	const struct symdirs *symdirs;
	const char *prefix;    /* Put before a path, */
	unsigned prefix_strip; /* after taking this many folders off its start. */
};

struct source_files;

/* A file that is found but cannot be read goes to notes, which may be NULL. */
struct source_files *source_files_new(const struct source_search *search, struct notes *notes);
void source_files_free(struct source_files *files); /* Accepts NULL. */

/* The results last until source_files_free(). Where the file was found, or NULL. */
const char *source_files_locate(struct source_files *files, const char *recorded_path);
/* A line, counted from 1, with tabs expanded and without its ending; NULL if there is none. */
const char *source_files_line(struct source_files *files, const char *recorded_path, uint32_t line);
