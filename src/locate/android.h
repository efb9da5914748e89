/* Where Android keeps libraries: in an APK, and in simpleperf's binary_cache folder. */
#pragma once

#include "base/build_id.h"

/* Empty if the zip file has no such member, or has it compressed, which cannot be mapped. */
struct bytes zip_stored_member(struct bytes zip, const char *name);
/* The path that the folder's build_id_list gives for an id, for the caller to free, or NULL. */
char *android_cache_find(const char *folder, const struct build_id *id);
