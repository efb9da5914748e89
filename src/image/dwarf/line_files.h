/* The directories and files that a line table lists. */
#pragma once

#include "image/dwarf/unit.h"

struct line_file {
	const char *name; /* Or NULL. */
	uint64_t directory;
	_Atomic(char *) path; /* Joined on first use. */
};

/* Both lists are indexed by the table's own numbers. */
struct line_files {
	const char *build_directory;
	VECTOR(struct line_file) directories, files;
};

/* c stands at the directories in the table's header. */
void line_files_read(struct line_files *out, struct cursor *c, const struct unit *unit,
		     struct encoding encoding);
void line_files_free(struct line_files *files);
/* NULL if there is no such file. Any thread may ask. */
const char *line_files_path(struct line_files *files, uint64_t number);
