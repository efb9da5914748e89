#include "perfdata/damage.h"

#include <inttypes.h>

#include "base/buffer.h"

static const char *const state_texts[] = {
	[FILE_UNFINISHED] =
		"its recorder was killed or is still running, so it has no build ids or other metadata",
	[FILE_CUT_IN_DATA] =
		"it is cut off, so it lacks its last records, its build ids and other metadata",
	[FILE_LACKS_THREADS] = "some of its files data.0, data.1 and so on are missing",
	[FILE_TRAILER_MISPLACED] = "its build ids and other metadata are not where its header says",
	[FILE_CUT_IN_TRAILER] =
		"it is cut off after its records, so it may lack build ids and other metadata",
};

static const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

void damage_report(const struct damage *damage, const char *path, struct notes *notes)
{
	AUTO_BUFFER struct buffer text = { 0 };

	if (damage->state != FILE_WHOLE)
		buffer_format(&text, "%s; ", state_texts[damage->state]);
	else if (damage->ends_inside_record && !damage->failure)
		buffer_add_text(&text, "it is cut off inside a record; ");
	if (damage->failure)
		buffer_format(&text, "a part cannot be read (%s); ", damage->failure);
	if (damage->places)
		buffer_format(&text,
			      "skipped %" PRIu64 " unreadable bytes in %" PRIu64
			      " place%s, from offset %#" PRIx64 "; ",
			      damage->skipped_bytes, damage->places, plural(damage->places),
			      damage->first_offset);
	if (damage->bad_records)
		buffer_format(&text, "skipped %" PRIu64 " malformed record%s; ",
			      damage->bad_records, plural(damage->bad_records));
	if (damage->first_bad_type)
		buffer_format(&text, "one is %s (%" PRIu32 ") at offset %#" PRIx64 ": too short; ",
			      record_type_name(damage->first_bad_type), damage->first_bad_type,
			      damage->first_bad_offset);
	if (text.size)
		notes_add(
			notes,
			"%s is damaged: %sall intact samples were used. Copy or record it again for the rest",
			path, buffer_string(&text));
}

bool damage_costs_records(const struct damage *damage)
{
	return damage->state == FILE_UNFINISHED || damage->state == FILE_CUT_IN_DATA ||
	       damage->state == FILE_LACKS_THREADS || damage->ends_inside_record ||
	       damage->failure || damage->places || damage->bad_records;
}
