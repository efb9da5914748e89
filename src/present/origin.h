/* The words that say where a part of a profile is from, when it has several recordings. */
#pragma once

#include "profile/profile.h"

/* The name, with " on HOST" if the profile has several hosts. The caller frees all of these. */
char *origin_on_host(const struct profile *profile, const struct profile_host *host,
		     const char *name);

enum origin_fact {
	ORIGIN_HOST,
	ORIGIN_MACHINE,
	ORIGIN_OS_RELEASE,
	ORIGIN_DEVICE_FACTS, /* Add an enum device_fact to it. */
};

/* The recordings' distinct values, as in "a, b, c and 5 more"; NULL if none has one. */
char *origin_list(const struct profile *profile, enum origin_fact fact);
/* All the device facts in one line, as in "Google Pixel 5 (redfin), Android 12"; NULL without any.
 */
char *origin_device_line(const struct profile *profile);
