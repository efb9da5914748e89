/* What simpleperf notes about a phone and an app, in the words that recordings and profiles share.
 */
#pragma once

enum device_fact {
	FACT_DEVICE,
	FACT_ANDROID,
	FACT_APP,
	FACT_APP_TYPE, /* debuggable, profileable or non_profileable */
	FACT_RECORDED,
	FACT_COUNT,
};

/* Each is a text for people, or NULL if it was not recorded. */
struct device_facts {
	const char *of[FACT_COUNT];
};

static inline const char *device_fact_name(enum device_fact fact)
{
	static const char *const names[FACT_COUNT] = { "device", "android", "app", "app_type",
						       "recorded" };

	return names[fact];
}
