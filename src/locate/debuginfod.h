/* Files from the servers in DEBUGINFOD_URLS. The library is loaded only when they are needed. */
#pragma once

#include "locate/locator.h"

enum download_kind {
	DOWNLOAD_EXECUTABLE,
	DOWNLOAD_DEBUG_FILE,
};

/* The path in debuginfod's cache, for the caller to free, or NULL. name is for the user. */
char *debuginfod_fetch(const struct locator *locator, const struct build_id *id,
		       enum download_kind kind, const char *name);
