#include "pipeline/time_of_day.h"

#include <ctype.h>

#include "base/clock.h"
#include "perfdata/wall_clock.h"

/* The years that 64 bits of nanoseconds can hold, with room to subtract. */
#define LATEST_SECOND ((time_t)(INT64_MAX / NANOSECONDS_PER_SECOND / 2))

enum missing_part {
	LACKS_NOTHING,
	LACKS_YEAR,
	LACKS_DATE,
};

struct written_time {
	struct tm parts;
	enum missing_part missing;
	int64_t nanoseconds;
	bool has_zone;
	long zone; /* In seconds east of UTC. */
};

static const char *read_fraction_and_zone(const char *text, struct written_time *time)
{
	struct tm zone = { 0 };
	const char *rest;

	if (*text == '.' && isdigit((unsigned char)text[1])) {
		text++;
		for (int64_t unit = NANOSECONDS_PER_SECOND / 10; isdigit((unsigned char)*text);
		     unit /= 10)
			time->nanoseconds += (*text++ - '0') * unit;
	}
	rest = text + strspn(text, " ");
	rest = string_starts_with(rest, "UTC") ? rest + strlen("UTC") : strptime(rest, "%z", &zone);
	time->has_zone = rest != NULL;
	time->zone = zone.tm_gmtoff;
	return rest ?: text;
}

/* Gives what follows the time, or NULL. What the text does not say comes from near. */
static const char *read_time(const char *text, const struct tm *near, struct written_time *out)
{
	static const struct {
		const char *format;
		enum missing_part missing;
	} forms[] = {
		{ "%Y-%m-%dT%H:%M", LACKS_NOTHING }, { "%Y-%m-%d %H:%M", LACKS_NOTHING },
		{ "%Y/%m/%d %H:%M", LACKS_NOTHING }, { "%d/%b/%Y:%H:%M", LACKS_NOTHING },
		{ "%b %d %H:%M", LACKS_YEAR },	     { "%H:%M", LACKS_DATE },
	};

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		const char *rest;

		*out = (struct written_time){ .parts = *near, .missing = forms[i].missing };
		out->parts.tm_sec = 0;
		rest = strptime(text, forms[i].format, &out->parts);
		if (rest && *rest == ':')
			rest = strptime(rest, ":%S", &out->parts);
		if (rest)
			return read_fraction_and_zone(rest, out);
	}
	return NULL;
}

size_t time_of_day_length(const char *text)
{
	struct written_time time = { 0 };
	const char *rest =
		isdigit((unsigned char)*text) ? strptime(text, "%H:%M:%S", &time.parts) : NULL;

	return rest && !isdigit((unsigned char)*rest)
		       ? (size_t)(read_fraction_and_zone(rest, &time) - text)
		       : 0;
}

/* The next day or year is tried, and the one before, as is each reading of an hour that repeats. */
static time_t nearest_second(const struct written_time *time, time_t near)
{
	time_t best = -1;

	for (int shift = -1; shift <= 1; shift++) {
		for (int is_summer = 0; is_summer <= 1; is_summer++) {
			struct tm parts = time->parts;
			time_t second;

			parts.tm_mday += time->missing == LACKS_DATE ? shift : 0;
			parts.tm_year += time->missing == LACKS_YEAR ? shift : 0;
			parts.tm_isdst = is_summer;
			second = time->has_zone ? timegm(&parts) - time->zone : mktime(&parts);
			/* mktime() moves a time that the zone does not have in that season. */
			if (parts.tm_hour == time->parts.tm_hour &&
			    parts.tm_min == time->parts.tm_min &&
			    (best == -1 || llabs(second - near) < llabs(best - near)))
				best = second;
		}
	}
	return best;
}

struct time_reader {
	struct wall_clock clock;
	time_t middle; /* Of the recording. */
	struct tm middle_parts;
};

/* Gives what follows, or NULL. Where there is no time, *sample_time is left alone. */
static const char *read_bound(const struct time_reader *reader, const char *text,
			      uint64_t *sample_time)
{
	struct written_time time;
	time_t second;
	uint64_t wall_time;

	text += strspn(text, " ");
	if (!*text || *text == ',')
		return text;
	text = read_time(text, &reader->middle_parts, &time);
	second = text ? nearest_second(&time, reader->middle) : -1;
	if (second < 0 || second > LATEST_SECOND)
		return NULL;
	wall_time = (uint64_t)second * NANOSECONDS_PER_SECOND + (uint64_t)time.nanoseconds +
		    reader->clock.sample_time;
	/* A time before the machine started is as good as its start. */
	*sample_time = wall_time - MIN(wall_time, reader->clock.wall_time);
	return text + strspn(text, " ");
}

bool time_of_day_add_ranges(struct number_ranges *times, const char *text,
			    const struct recording_info *recording, struct error *err)
{
	uint64_t middle = recording->first_sample_time / 2 + recording->last_sample_time / 2;
	struct time_reader reader = { 0 };

	if (!wall_clock_read(recording, &reader.clock))
		return error_set(
			err, ERROR_NO_DATA,
			"%s does not record the time of day, so give --time in seconds, or "
			"record with `perf record -k CLOCK_MONOTONIC`",
			recording->path);
	reader.middle = (time_t)((reader.clock.wall_time +
				  (middle ? middle - reader.clock.sample_time : 0)) /
				 NANOSECONDS_PER_SECOND);
	localtime_r(&reader.middle, &reader.middle_parts);
	for (const char *rest = text; *rest;) {
		struct number_range range = { 0, UINT64_MAX };

		rest = read_bound(&reader, rest, &range.first);
		if (rest && *rest == ',')
			rest = read_bound(&reader, rest + 1, &range.last);
		if (!rest || *rest == ',' || range.first > range.last)
			return error_usage(
				err,
				"--time takes times of day as START,STOP, such as 14:03:20.5,14:03:25 "
				"or 2026-03-01T14:03:20Z,2026-03-01T14:04Z, not '%s'",
				text);
		vector_push(&times->ranges, range);
	}
	return true;
}
