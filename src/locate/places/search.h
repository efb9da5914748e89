/* Lists of the places where a file may be, best first. */
#pragma once

#include "locate/locator.h"

/* Zeroed means empty. */
struct path_list {
	VECTOR(char *) paths;
};

void path_list_add(struct path_list *list, const char *format, ...) PRINTF_LIKE(2, 3);
void path_list_free(struct path_list *list);

#define AUTO_PATHS __attribute__((cleanup(path_list_free)))

/* The member of this id's entry in each build-id cache that has it. */
void search_caches(struct path_list *list, const struct locator *locator, const struct build_id *id,
		   const char *member);
/* A path of the target under each symfs, mirrored and then by its last part alone. */
void search_symfs(struct path_list *list, const struct locator *locator, const char *path);
/* The same under one of them. */
void search_root(struct path_list *list, const char *root, const char *path);
/* What a process wrote: under a symfs, in its container, beside the recording or in place. */
void search_runtime_file(struct path_list *list, const struct sought *sought);
/* NULL if none is a regular file. */
const char *path_list_first_file(const struct path_list *list);
