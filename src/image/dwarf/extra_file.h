/* Another file that a binary's debug data lies in. Zeroed means none. */
#pragma once

#include "image/dwarf/debug_info.h"

struct extra_file {
	struct elf_file *elf;
	char *symfs_path;
	struct notes *notes; /* Gets the failure if a resource runs out. Set it before a try. */
};

/* Whether the file is the one that was asked for. */
typedef bool extra_file_check_fn(const struct elf_file *elf, void *wanted);

/* Keeps the file at path if it passes the check and none is kept yet. Frees path, if any. */
void extra_file_try(struct extra_file *file, char *path, extra_file_check_fn *check, void *wanted);
void extra_file_visit(const struct extra_file *file, debug_extra_file_fn *visit, void *context);
void extra_file_free(struct extra_file *file);

/* The caller frees these paths. */
char *extra_file_under_symfs(const struct debug_search *search, const char *path);
/* name in the folder where a file really lies. NULL if that file is NULL or gone. */
char *extra_file_beside(const char *neighbour, const char *name);
