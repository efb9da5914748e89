#pragma once

#include "base/error.h"
#include "base/notes.h"

/*
 * Fills an empty folder, with nothing but plain files and folders. If the archive is cut off
 * after its recording, that goes to notes. name is what messages call the file.
 */
bool archive_extract(const char *path, const char *name, const char *folder, struct notes *notes,
		     struct error *err);
