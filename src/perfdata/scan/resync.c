#include "perfdata/scan/resync.h"

#include "perfdata/decode.h"
#include "perfdata/sample_fields.h"

#define RECORDS_TO_CONFIRM 3

static bool kernel_record_is_sound(const struct metadata *metadata, const struct raw_record *raw)
{
	struct cursor body = raw_record_body(raw, metadata->swap);
	const struct event *event;
	struct record record;

	if (raw->size % sizeof(uint32_t) || (raw->misc & MISC_MODE_MASK) > CPU_MODE_GUEST_USER)
		return false;
	event = decode_key(metadata, raw, metadata->swap).event;
	if (!event)
		return false;
	if (raw->type == TYPE_SAMPLE)
		return sample_is_exact(event, cursor_rest(&body));
	return cursor_left(&body) >= event->layout.trailer_size &&
	       decode_side_band(raw, event, &record) != DECODE_MALFORMED;
}

bool resync_is_sound(const struct metadata *metadata, struct bytes bytes)
{
	struct raw_record raw;

	if (bytes.size < RECORD_HEADER_SIZE)
		return false;
	raw = raw_record_at(bytes.data, metadata->swap);
	if (raw.size < RECORD_HEADER_SIZE || raw.size > bytes.size)
		return false;
	if (raw.type && raw.type <= TYPE_LAST_KERNEL)
		return kernel_record_is_sound(metadata, &raw);
	if (type_is_simpleperf(raw.type))
		return metadata->info.is_simpleperf;
	if (raw.type == TYPE_FINISHED_ROUND && raw.size != RECORD_HEADER_SIZE)
		return false;
	return record_type_name(raw.type) && !raw.misc;
}

static bool starts_sound_records(const struct metadata *metadata, struct bytes bytes)
{
	for (unsigned count = 0; count < RECORDS_TO_CONFIRM; count++) {
		if (count && bytes.size < RECORD_HEADER_SIZE)
			return true;
		if (!resync_is_sound(metadata, bytes))
			return false;
		bytes = bytes_slice(bytes, raw_record_at(bytes.data, metadata->swap).size,
				    UINT64_MAX);
	}
	return true;
}

size_t resync_search(const struct metadata *metadata, struct bytes bytes, size_t limit)
{
	size_t offset = 0;

	while (offset < limit &&
	       !starts_sound_records(metadata, bytes_slice(bytes, offset, RESYNC_LOOKAHEAD)))
		offset++;
	return offset;
}
