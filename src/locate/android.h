/* simpleperf's binary_cache folder. */
#pragma once

#include "base/build_id.h"
#include "base/notes.h"

/* The path that the folder's build_id_list gives for an id, for the caller to free, or NULL. */
char *android_cache_find(const char *folder, const struct build_id *id, struct notes *notes);
