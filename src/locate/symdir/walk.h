/* Lists the files of folder trees that nobody has tidied, on all threads. */
#pragma once

#include "locate/places/search.h"

/*
 * Adds the regular files at and below root, in an order that is the same each time. Links are
 * followed, but no folder is listed twice, and what cannot be read is passed over.
 */
void tree_walk(const char *root, unsigned threads, struct notes *notes, struct path_list *files);
