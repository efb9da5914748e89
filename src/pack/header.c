#include "pack/header.h"

#include "pack/fields.h"

static void write_facts(const struct recording_info *info, struct buffer *out)
{
	put_number(out, info->big_endian);
	put_number(out, info->is_pipe);
	put_number(out, info->is_simpleperf);
	put_number(out, info->is_directory);
	put_number(out, info->is_compressed);
	put_number(out, info->data_offset);
	put_number(out, info->data_size);
	put_number(out, (uint64_t)info->modified_at);
	put_bytes(out, info->tracing_data);
	put_string(out, info->machine);
}

/* Gives the machine, which may have been a guess, and so is set after the features are decoded. */
static const char *read_facts(struct cursor c, struct metadata *metadata)
{
	struct recording_info *info = &metadata->info;

	info->big_endian = take_number(&c);
	info->is_pipe = take_number(&c);
	info->is_simpleperf = take_number(&c);
	info->is_directory = take_number(&c);
	info->is_compressed = take_number(&c);
	info->data_offset = take_number(&c);
	info->data_size = take_number(&c);
	info->modified_at = (int64_t)take_number(&c);
	info->tracing_data = take_bytes(&c);
	info->is_packed = true;
	metadata->swap = needs_swap(info->big_endian);
	return take_optional_string(&c);
}

static void write_event(const struct event *event, struct buffer *row)
{
	put_bytes(row, event->recorded_attr);
	put_string(row, event->name);
	put_number(row, event->ids.count * FIELD_SIZE);
	vector_for_each(id, &event->ids) {
		uint64_t recorded = event->swap ? bswap_64(*id) : *id;

		buffer_add(row, &recorded, sizeof(recorded));
	}
}

static bool read_event(struct cursor row, struct metadata *metadata)
{
	struct event *event = metadata_add_event(metadata, take_bytes(&row));

	if (!event)
		return false;
	event->name = take_optional_string(&row);
	metadata_add_ids(metadata, event, take_bytes(&row));
	return true;
}

/* The pack holds these in another form: as its own columns, as records, or as its frames' names. */
static bool is_kept_elsewhere(enum feature feature)
{
	return feature == FEATURE_TRACING_DATA || feature == FEATURE_BUILD_ID ||
	       feature == FEATURE_SIMPLEPERF_FILE || feature == FEATURE_SIMPLEPERF_FILE2 ||
	       feature == FEATURE_SIMPLEPERF_INIT_MAP;
}

static void write_features(const struct recording_info *info, struct buffer *out)
{
	for (unsigned feature = 0; feature < FEATURE_LIMIT; feature++) {
		if (!info->has_feature[feature])
			continue;
		put_number(out, feature);
		put_bytes(out, is_kept_elsewhere(feature) ? (struct bytes){ 0 }
							  : info->features[feature]);
	}
}

static void read_features(struct cursor c, struct metadata *metadata)
{
	while (cursor_left(&c)) {
		uint64_t feature = take_number(&c);

		metadata_set_feature(metadata, feature, take_bytes(&c));
	}
}

static void write_build_ids(const struct recording_info *info, struct buffer *out)
{
	vector_for_each(entry, &info->build_ids) {
		put_string(out, entry->path);
		put_bytes(out, (struct bytes){ entry->id.bytes, entry->id.size });
		put_number(out, entry->mode);
	}
}

static void read_build_ids(struct cursor c, struct recording_info *info)
{
	while (cursor_left(&c)) {
		struct recorded_build_id *entry = vector_add(&info->build_ids);

		entry->path = take_string(&c);
		entry->id = build_id_from(take_bytes(&c));
		entry->mode = cpu_mode_from(take_number(&c));
	}
}

/* Samples are not among them: the reader counts those that the pack really holds. */
static void write_counts(const struct recording *recording, struct buffer *out)
{
	const struct record_counts *counts = recording_counts(recording);

	put_number(out, counts->total);
	for (size_t i = 0; i < recording_info(recording)->events.count; i++) {
		put_number(out, counts->by_event[i].lost_samples);
		put_number(out, counts->by_event[i].filtered_samples);
	}
	for (size_t type = 0; type < TYPE_LIMIT; type++)
		put_number(out, counts->by_type[type]);
}

static void read_counts(struct cursor c, size_t event_count, struct record_counts *counts)
{
	counts->total = take_number(&c);
	counts->by_event = must_zalloc(event_count, sizeof(struct event_counts));
	for (size_t i = 0; i < event_count; i++) {
		counts->by_event[i].lost_samples = take_number(&c);
		counts->by_event[i].filtered_samples = take_number(&c);
	}
	for (size_t type = 0; type < TYPE_LIMIT; type++)
		counts->by_type[type] = take_number(&c);
}

void header_write(const struct recording *recording, const struct notes *notes,
		  struct buffer columns[HEADER_COLUMNS])
{
	const struct recording_info *info = recording_info(recording);
	AUTO_BUFFER struct buffer row = { 0 };

	write_facts(info, &columns[HEADER_FACTS]);
	vector_for_each(event, &info->events) {
		write_event(*event, &row);
		put_row(&columns[HEADER_EVENTS], &row);
	}
	write_features(info, &columns[HEADER_FEATURES]);
	write_build_ids(info, &columns[HEADER_BUILD_IDS]);
	write_counts(recording, &columns[HEADER_COUNTS]);
	vector_for_each(line, &notes->lines)
		put_string(&columns[HEADER_NOTES], *line);
}

bool header_read(struct bytes section, struct metadata *metadata, struct record_counts *counts,
		 struct notes *notes)
{
	struct cursor columns[HEADER_COLUMNS];
	const char *machine;

	take_columns(section, columns, HEADER_COLUMNS);
	machine = read_facts(columns[HEADER_FACTS], metadata);
	while (cursor_left(&columns[HEADER_EVENTS])) {
		if (!read_event(take_row(&columns[HEADER_EVENTS]), metadata))
			return false;
	}
	if (!metadata->info.events.count)
		return false;
	read_features(columns[HEADER_FEATURES], metadata);
	read_build_ids(columns[HEADER_BUILD_IDS], &metadata->info);
	metadata_finish(metadata);
	metadata->info.machine = machine;
	read_counts(columns[HEADER_COUNTS], metadata->info.events.count, counts);
	while (cursor_left(&columns[HEADER_NOTES]))
		notes_add(notes, "%s", take_string(&columns[HEADER_NOTES]));
	return true;
}
