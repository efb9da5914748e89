#include "present/origin.h"

#include "base/buffer.h"

#define VALUES_LISTED 3

char *origin_on_host(const struct profile *profile, const struct profile_host *host,
		     const char *name)
{
	return profile->hosts.count > 1 ? must_format("%s on %s", name, host_name(host))
					: must_strdup(name);
}

static const char *value_of(const struct profile_recording *recording, enum origin_fact fact)
{
	switch (fact) {
	case ORIGIN_HOST:
		return recording->host->name;
	case ORIGIN_MACHINE:
		return recording->host->machine;
	case ORIGIN_OS_RELEASE:
		return recording->os_release;
	default:
		return recording->facts.of[fact - ORIGIN_DEVICE_FACTS];
	}
}

char *origin_list(const struct profile *profile, enum origin_fact fact)
{
	AUTO_BUFFER struct buffer text = { 0 };
	struct string_set seen = { 0 };
	size_t count = 0;

	vector_for_each(item, &profile->recordings) {
		const char *value = value_of(*item, fact);

		if (!value || string_set_has(&seen, value))
			continue;
		string_set_add(&seen, value);
		if (count++ < VALUES_LISTED)
			buffer_format(&text, "%s%s", count > 1 ? ", " : "", value);
	}
	string_set_free(&seen);
	if (count > VALUES_LISTED)
		buffer_format(&text, " and %zu more", count - VALUES_LISTED);
	return count ? must_strdup(buffer_string(&text)) : NULL;
}

char *origin_device_line(const struct profile *profile)
{
	AUTO_BUFFER struct buffer text = { 0 };

	for (unsigned fact = 0; fact < FACT_COUNT; fact++) {
		AUTO_FREE char *values = origin_list(profile, ORIGIN_DEVICE_FACTS + fact);

		if (values)
			buffer_format(&text, "%s%s%s", text.size ? ", " : "",
				      fact == FACT_ANDROID ? "Android " : "", values);
	}
	return text.size ? must_strdup(buffer_string(&text)) : NULL;
}
