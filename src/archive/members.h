/* What goes into an archive, under which names. Zeroed means empty. */
#pragma once

#include "base/file.h"
#include "base/strings.h"
#include "base/text_file.h"
#include "base/vector.h"

struct member {
	const char *name;
	bool is_folder;
	struct bytes content; /* Borrowed, unless it is one of the next two. */
	struct mapped_file file;
	struct text_file text;
};

struct members {
	VECTOR(struct member) all;
	struct string_set files, folders;
};

/*
 * path is the target's, and may hold "." and ".."; it is put inside folder, which may be "". NULL
 * if it leads out of that, or the name is taken. The result is valid until the next call.
 */
struct member *members_add(struct members *members, const char *folder, const char *path);
/* The same with the contents of a file. Only a failure to read it is an error. */
bool members_add_file(struct members *members, const char *folder, const char *path,
		      const char *source, struct error *err);
void members_free(struct members *members);
