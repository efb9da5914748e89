#include "perfdata/metadata.h"

#include "perfdata/attr.h"
#include "perfdata/features.h"
#include "perfdata/simpleperf.h"
#include "perfdata/tracing_data.h"

#define BEFORE_TIME (SAMPLE_IDENTIFIER | SAMPLE_IP | SAMPLE_TID)
#define BEFORE_ID (BEFORE_TIME | SAMPLE_TIME | SAMPLE_ADDR)
#define FROM_ID (SAMPLE_ID | SAMPLE_STREAM_ID | SAMPLE_CPU)
#define FIXED_FIELDS (BEFORE_ID | FROM_ID | SAMPLE_PERIOD)
#define TRAILER_FIELDS (SAMPLE_TID | SAMPLE_TIME | FROM_ID | SAMPLE_IDENTIFIER)

static uint8_t size_of_fields(const struct event_attr *attr, uint64_t fields)
{
	return (uint8_t)((size_t)__builtin_popcountll(attr->sample_type & fields) * FIELD_SIZE);
}

struct event *metadata_add_event(struct metadata *metadata, struct bytes attr_bytes)
{
	struct event_attr attr = attr_parse(attr_bytes, metadata->info.big_endian);
	struct event *event;

	if (metadata->info.events.count == MAX_EVENTS)
		return NULL;
	event = ARENA_NEW(&metadata->arena, struct event);
	*event = (struct event){
		.index = metadata->info.events.count,
		.attr = attr,
		.recorded_attr = metadata_keep(
			metadata, bytes_slice(attr_bytes, 0, MIN(attr.size, ATTR_MAX_SIZE))),
		.swap = metadata->swap,
		.big_endian = metadata->info.big_endian,
		.is_dummy = attr.type == EVENT_SOFTWARE && attr.config == SOFTWARE_DUMMY,
		.has_lbr_call_stack = (attr.sample_type & SAMPLE_BRANCH_STACK) &&
				      (attr.branch_sample_type & BRANCH_CALL_STACK),
		.leader = event,
		.group_size = 1,
		.layout.tid = size_of_fields(&attr, SAMPLE_IDENTIFIER | SAMPLE_IP),
		.layout.cpu = size_of_fields(&attr, BEFORE_ID | SAMPLE_ID | SAMPLE_STREAM_ID),
		.layout.period = size_of_fields(&attr, BEFORE_ID | FROM_ID),
		.layout.time = size_of_fields(&attr, BEFORE_TIME),
		.layout.fixed_size = size_of_fields(&attr, FIXED_FIELDS),
	};
	if (attr_has(&attr, ATTR_SAMPLE_ID_ALL))
		event->layout.trailer_size = size_of_fields(&attr, TRAILER_FIELDS);
	vector_push(&metadata->info.events, event);
	return event;
}

static void metadata_add_id(struct metadata *metadata, struct event *event, uint64_t id)
{
	if (metadata->id_count == MAX_EVENT_IDS || table_get(&metadata->events_by_id, id))
		return;
	metadata->id_count++;
	table_put(&metadata->events_by_id, id, event);
	vector_push(&event->ids, id);
}

void metadata_add_ids(struct metadata *metadata, struct event *event, struct bytes ids)
{
	for (struct cursor c = cursor_over(ids, metadata->swap); cursor_left(&c) >= FIELD_SIZE;)
		metadata_add_id(metadata, event, cursor_u64(&c));
}

void metadata_set_feature(struct metadata *metadata, uint64_t feature, struct bytes bytes)
{
	if (feature >= FEATURE_LIMIT)
		return;
	metadata->info.has_feature[feature] = true;
	metadata->info.features[feature] = bytes;
}

struct bytes metadata_keep(struct metadata *metadata, struct bytes bytes)
{
	void *copy = bytes.size ? try_resize(NULL, bytes.size, 1) : NULL;

	if (!copy) {
		metadata->lacks_memory |= bytes.size > 0;
		return (struct bytes){ 0 };
	}
	vector_push(&metadata->copies, copy);
	return (struct bytes){ memcpy(copy, bytes.data, bytes.size), bytes.size };
}

static void name_tracepoints(struct metadata *metadata)
{
	struct tracing_data data;
	AUTO_BUFFER struct buffer name = { 0 };

	tracing_data_parse(metadata->info.tracing_data, &data);
	vector_for_each(entry, &metadata->info.events) {
		struct event *event = *entry;
		const struct tracepoint_format *format;

		if (event->name || event->attr.type != EVENT_TRACEPOINT)
			continue;
		format = tracing_data_find(&data, event->attr.config);
		if (!format)
			continue;
		name.size = 0;
		tracepoint_format_add_name(&name, format);
		event->name = arena_strdup(&metadata->arena, buffer_string(&name));
	}
	tracing_data_free(&data);
}

static void complete_event(struct metadata *metadata, struct event *event)
{
	const struct event_attr *attr = &event->attr;
	AUTO_BUFFER struct buffer name = { 0 };

	if (!event->name) {
		attr_add_name(&name, attr);
		event->name = arena_strdup(&metadata->arena, buffer_string(&name));
	}
	event->is_off_cpu = attr->type == EVENT_SOFTWARE && attr->config == SOFTWARE_BPF_OUTPUT &&
			    (attr->sample_type & SAMPLE_RAW) &&
			    string_starts_with(event->name, "offcpu-time");
	event->has_plain_samples = !event->is_off_cpu && !(attr->sample_type & SAMPLE_READ) &&
				   !attr_has(attr, ATTR_DEFER_CALLCHAIN);
}

/* All events keep their id in the same place, or nothing could tell their records apart. */
static void locate_ids(struct metadata *metadata)
{
	const struct event *first = metadata->info.events.items[0];
	const struct event_attr *attr = &first->attr;

	metadata->is_ordered = attr_has(attr, ATTR_SAMPLE_ID_ALL);
	if (metadata->info.events.count == 1 ||
	    !(attr->sample_type & (SAMPLE_IDENTIFIER | SAMPLE_ID))) {
		metadata->only_event = first;
	} else if (attr->sample_type & SAMPLE_IDENTIFIER) {
		metadata->trailer_id_offset = FIELD_SIZE;
	} else {
		metadata->sample_id_offset = size_of_fields(attr, BEFORE_ID);
		metadata->trailer_id_offset = size_of_fields(attr, FROM_ID);
	}
	if (!metadata->is_ordered)
		metadata->trailer_id_offset = 0;
}

void metadata_finish(struct metadata *metadata)
{
	features_decode(metadata);
	simpleperf_decode_features(metadata);
	name_tracepoints(metadata);
	vector_for_each(event, &metadata->info.events)
		complete_event(metadata, *event);
	locate_ids(metadata);
}

void metadata_free(struct metadata *metadata)
{
	struct recording_info *info = &metadata->info;

	vector_for_each(event, &info->events)
		vector_free(&(*event)->ids);
	vector_for_each(file, &info->embedded_files)
		vector_free(&file->symbols);
	vector_free(&info->events);
	vector_free(&info->build_ids);
	vector_free(&info->pmus);
	vector_free(&info->embedded_files);
	table_free(&metadata->events_by_id);
	vector_for_each(copy, &metadata->copies)
		free(*copy);
	vector_free(&metadata->copies);
	arena_free(&metadata->arena);
}
