#pragma once

#include "base/error.h"
#include "base/notes.h"

/* Whether path is a file that begins as an archive does, and as no recording does. */
bool is_archive(const char *path);
/*
 * Fills an empty folder, with nothing but plain files and folders. If the archive is cut off
 * after its recording, that goes to notes.
 */
bool archive_unpack(const char *path, const char *folder, struct notes *notes, struct error *err);
