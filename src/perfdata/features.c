#include "perfdata/features.h"

#include "base/file.h"
#include "perfdata/attr.h"
#include "perfdata/tracing_data.h"

#define BUILD_ID_FIELD_SIZE 24
#define UPDATE_NAME 2
#define MAX_PMUS 4096
/* A pipe that has given no build id by then has none, and is not read twice. */
#define SAMPLES_BEFORE_FIRST_ID 256
#define PAGE_DROP_STEP ((size_t)16 << 20)

static const char *keep_text(struct metadata *metadata, struct bytes text)
{
	const char *start = (const char *)text.data;

	if (!text.size || !*start)
		return NULL;
	return arena_strndup(&metadata->arena, start, strnlen(start, text.size));
}

static const char *string_feature(const struct metadata *metadata, enum feature feature)
{
	struct cursor c = metadata_feature(metadata, feature);
	const char *text = cursor_sized_string(&c);

	return *text ? text : NULL;
}

static void read_build_id(struct metadata *metadata, const struct raw_record *raw)
{
	struct cursor c = raw_record_body(raw, metadata->swap);
	enum cpu_mode mode = cpu_mode_from(raw->misc & MISC_MODE_MASK);
	size_t size = BUILD_ID_MAX_SIZE;
	const char *path;
	struct bytes id;

	cursor_skip(&c, sizeof(int32_t)); /* The pid of a guest machine. */
	id = cursor_bytes(&c, BUILD_ID_FIELD_SIZE);
	path = keep_text(metadata, cursor_rest(&c));
	if (!path)
		return;
	if (raw->misc & MISC_BUILD_ID_SIZE)
		size = MIN(size, id.data[BUILD_ID_MAX_SIZE]);
	vector_push(
		&metadata->info.build_ids,
		(struct recorded_build_id){ path, build_id_from(bytes_slice(id, 0, size)), mode });
}

static void decode_build_ids(struct metadata *metadata)
{
	struct cursor c = metadata_feature(metadata, FEATURE_BUILD_ID);

	while (cursor_left(&c) >= RECORD_HEADER_SIZE) {
		struct raw_record raw = raw_record_at(c.pos, c.swap);

		if (raw.size < RECORD_HEADER_SIZE || !cursor_bytes(&c, raw.size).size)
			return;
		read_build_id(metadata, &raw);
	}
}

void features_read_late_build_ids(struct metadata *metadata, struct bytes mapped_records)
{
	struct cursor c = cursor_over(mapped_records, metadata->swap);
	const uint8_t *resident = c.pos;
	size_t samples = 0;

	while (cursor_left(&c) >= RECORD_HEADER_SIZE &&
	       (samples < SAMPLES_BEFORE_FIRST_ID || metadata->info.build_ids.count)) {
		struct raw_record raw = raw_record_at(c.pos, c.swap);

		if (raw.size < RECORD_HEADER_SIZE || !cursor_bytes(&c, raw.size).size ||
		    raw.type == TYPE_AUXTRACE)
			return;
		if (raw.type == TYPE_BUILD_ID)
			read_build_id(metadata, &raw);
		samples += raw.type == TYPE_SAMPLE || raw.type == TYPE_COMPRESSED ||
			   raw.type == TYPE_COMPRESSED2;
		if ((size_t)(c.pos - resident) >= PAGE_DROP_STEP) {
			file_drop_pages((struct bytes){ resident, (size_t)(c.pos - resident) });
			resident = c.pos;
		}
	}
}

static void decode_event_names(struct metadata *metadata)
{
	struct cursor c = metadata_feature(metadata, FEATURE_EVENT_DESCRIPTIONS);
	uint32_t count = cursor_u32(&c), attr_size = cursor_u32(&c);

	for (size_t i = 0; i < count; i++) {
		struct event *event = NULL;
		struct cursor ids;
		uint32_t id_count;
		const char *name;

		cursor_skip(&c, attr_size);
		id_count = cursor_u32(&c);
		name = cursor_sized_string(&c);
		ids = cursor_over(cursor_array(&c, id_count, FIELD_SIZE), c.swap);
		if (c.overrun)
			return;
		if (id_count)
			event = table_get(&metadata->events_by_id, cursor_u64(&ids));
		if (!event && i < metadata->info.events.count)
			event = metadata->info.events.items[i];
		if (event && !event->name && *name)
			event->name = name;
	}
}

static void decode_groups(struct metadata *metadata)
{
	struct cursor c = metadata_feature(metadata, FEATURE_GROUPS);
	struct event **events = metadata->info.events.items;
	uint64_t first_free = 0;

	for (uint32_t left = cursor_u32(&c); left; left--) {
		const char *name = cursor_sized_string(&c);
		uint64_t leader = cursor_u32(&c), size = cursor_u32(&c);

		if (c.overrun || !size || leader < first_free ||
		    leader + size > metadata->info.events.count)
			return;
		first_free = leader + size;
		events[leader]->group_size = (size_t)size;
		if (*name && !string_equals(name, "{anon_group}"))
			events[leader]->group_name = name;
		for (uint64_t i = leader; i < first_free; i++)
			events[i]->leader = events[leader];
	}
}

static void decode_pmus(struct metadata *metadata)
{
	struct cursor c = metadata_feature(metadata, FEATURE_PMU_MAPPINGS);
	uint32_t count = cursor_u32(&c);

	for (uint32_t i = 0; i < MIN(count, MAX_PMUS) && cursor_left(&c); i++) {
		uint32_t type = cursor_u32(&c);

		vector_push(&metadata->info.pmus, (struct pmu){ type, cursor_sized_string(&c) });
	}
}

void features_decode(struct metadata *metadata)
{
	struct recording_info *info = &metadata->info;
	struct cursor times = metadata_feature(metadata, FEATURE_SAMPLE_TIME);

	info->machine = string_feature(metadata, FEATURE_ARCH);
	info->hostname = string_feature(metadata, FEATURE_HOSTNAME);
	info->os_release = string_feature(metadata, FEATURE_OS_RELEASE);
	info->has_unwound_chains = string_starts_with(
		string_feature(metadata, FEATURE_VERSION) ?: "", EXPORT_VERSION_PREFIX);
	info->first_sample_time = cursor_u64(&times);
	info->last_sample_time = cursor_u64(&times);
	info->is_compressed |= info->has_feature[FEATURE_COMPRESSED];
	if (!info->tracing_data.size)
		info->tracing_data = info->features[FEATURE_TRACING_DATA];
	decode_build_ids(metadata);
	decode_event_names(metadata);
	decode_groups(metadata);
	decode_pmus(metadata);
}

static void read_attr(struct metadata *metadata, struct bytes body)
{
	struct event *event =
		body.size >= ATTR_MIN_SIZE ? metadata_add_event(metadata, body) : NULL;

	if (event)
		metadata_add_ids(metadata, event, bytes_slice(body, event->attr.size, UINT64_MAX));
}

/* Old versions of perf name tracepoints this way. */
static void read_event_type(struct metadata *metadata, struct cursor *c)
{
	uint64_t config = cursor_u64(c);
	const char *name = keep_text(metadata, cursor_rest(c));

	vector_for_each(event, &metadata->info.events) {
		if ((*event)->attr.type == EVENT_TRACEPOINT && (*event)->attr.config == config)
			(*event)->name = name;
	}
}

static void read_event_update(struct metadata *metadata, struct cursor *c)
{
	uint64_t kind = cursor_u64(c);
	struct event *event = table_get(&metadata->events_by_id, cursor_u64(c));

	if (kind == UPDATE_NAME && event)
		event->name = keep_text(metadata, cursor_rest(c));
}

static void read_feature(struct metadata *metadata, struct cursor *c)
{
	uint64_t feature = cursor_u64(c);

	/* An empty one ends the list, and its number is only the writer's count of features. */
	if (cursor_left(c) || feature == FEATURE_BRANCH_STACK)
		metadata_set_feature(metadata, feature, metadata_keep(metadata, cursor_rest(c)));
}

void features_read_record(struct metadata *metadata, const struct raw_record *raw)
{
	struct cursor c = raw_record_body(raw, metadata->swap);

	switch (raw->type) {
	case TYPE_ATTR:
		if (metadata->info.is_pipe)
			read_attr(metadata, cursor_rest(&c));
		break;
	case TYPE_EVENT_TYPE:
		read_event_type(metadata, &c);
		break;
	case TYPE_TRACING_DATA:
		metadata->info.tracing_data =
			metadata_keep(metadata, tracing_data_in_record(raw, c.swap));
		break;
	case TYPE_BUILD_ID:
		read_build_id(metadata, raw);
		break;
	case TYPE_EVENT_UPDATE:
		read_event_update(metadata, &c);
		break;
	case TYPE_FEATURE:
		read_feature(metadata, &c);
		break;
	default:
		break;
	}
}
