/*
 * A folder's word on which file had a recorded inode. An archive needs that where one path led to
 * several files, since only the recording machine could tell them apart. The pin is a text file
 * with the number of a folder that has the file, or with nothing if the file is known to be lost.
 */
#pragma once

#include "locate/locator.h"

/* Both are places under a symfs, for the caller to free. */
char *pin_place(const struct binary_identity *identity);
char *pinned_file_place(const struct binary_identity *identity, uint64_t number);

/* False if no symfs has a pin. Otherwise *path is the caller's, and NULL if the file is lost. */
bool pin_find(const struct sought *sought, char **path);
