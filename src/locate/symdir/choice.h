/* Which of the files under --symdir is a binary's. */
#pragma once

#include "locate/locate.h"

/*
 * By the build id, or else by the file's name, which may be NULL. Like locate_at(), it does nothing
 * once an image is found.
 */
void locate_in_symdirs(const struct sought *sought, const char *name, struct located *found);
