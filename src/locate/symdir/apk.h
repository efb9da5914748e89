/* Android runs a library where it lies in its APK, and perf records only the APK and an offset. */
#pragma once

#include "locate/locator.h"

/* The holder frees the strings. */
struct apk_library {
	char *path;	 /* The recorded one, then "!/" and the library's name inside. */
	char *apk;	 /* The copy in which it was found. */
	uint64_t offset; /* Of the library in there. */
	struct build_id build_id;
};

/* False unless just one build, in the APKs at hand, has its code in the range that was mapped. */
bool apk_find_library(const struct locator *locator, const char *path, struct mapped_range range,
		      struct apk_library *out);
void apk_library_free(struct apk_library *library);
