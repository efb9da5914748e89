#include "present/origin.h"

#include "base/buffer.h"

#define VALUES_LISTED 3

char *origin_on_host(const struct profile *profile, const struct profile_host *host,
		     const char *name)
{
	return profile->hosts.count > 1 ? must_format("%s on %s", name, host_name(host))
					: must_strdup(name);
}

char *origin_list(const struct profile *profile, enum origin_fact fact)
{
	AUTO_BUFFER struct buffer text = { 0 };
	struct string_set seen = { 0 };
	size_t count = 0;

	vector_for_each(item, &profile->recordings) {
		const struct profile_recording *recording = *item;
		const char *value = fact == ORIGIN_HOST	     ? recording->host->name
				    : fact == ORIGIN_MACHINE ? recording->host->machine
							     : recording->os_release;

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
