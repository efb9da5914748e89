/* Files from the servers in DEBUGINFOD_URLS. The library is loaded only when they are needed. */
#pragma once

#include "locate/locator.h"

enum download_kind {
	DOWNLOAD_EXECUTABLE,
	DOWNLOAD_DEBUG_FILE,
};

/* The path in debuginfod's cache, to be freed, or NULL. id is whole; name is for the user. */
char *debuginfod_fetch(struct locator *locator, struct bytes id, enum download_kind kind,
		       const char *name);
