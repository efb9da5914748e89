#include "perfdata/simpleperf.h"

#include <time.h>

#include "perfdata/attr.h"

enum simpleperf_wire_type {
	WIRE_NUMBER = 0,
	WIRE_64_BITS = 1,
	WIRE_BYTES = 2,
	WIRE_32_BITS = 5
};
enum file_field {
	FILE_PATH = 1,
	FILE_TYPE,
	FILE_MIN_ADDRESS,
	FILE_SYMBOL,
	FILE_DEX_PART,
	FILE_ELF_PART,
	FILE_MODULE_PART
};
enum symbol_field {
	SYMBOL_ADDRESS = 1,
	SYMBOL_SIZE,
	SYMBOL_NAME
};

struct protobuf_field {
	uint64_t number, value;
	struct cursor content;
};

static bool protobuf_next(struct cursor *c, struct protobuf_field *field)
{
	uint64_t key = cursor_uleb(c);

	*field = (struct protobuf_field){ .number = key >> 3 };
	switch (key & 7) {
	case WIRE_NUMBER:
		field->value = cursor_uleb(c);
		break;
	case WIRE_BYTES:
		field->content = cursor_split(c, cursor_uleb(c));
		break;
	case WIRE_64_BITS:
		cursor_u64(c);
		break;
	case WIRE_32_BITS:
		cursor_u32(c);
		break;
	default:
		return false;
	}
	return !c->overrun;
}

static const char *keep_rest(struct metadata *metadata, struct cursor *c)
{
	struct bytes text = cursor_rest(c);

	return text.size ? arena_strndup(&metadata->arena, (const char *)text.data, text.size) : "";
}

static struct embedded_file *add_file(struct metadata *metadata)
{
	struct embedded_file *file = vector_add(&metadata->info.embedded_files);

	file->path = "";
	file->min_address_offset = UINT64_MAX;
	return file;
}

static struct embedded_symbol decode_symbol_message(struct metadata *metadata, struct cursor *c)
{
	struct embedded_symbol symbol = { .name = "" };

	for (struct protobuf_field field; protobuf_next(c, &field);) {
		if (field.number == SYMBOL_ADDRESS)
			symbol.address = field.value;
		else if (field.number == SYMBOL_SIZE)
			symbol.size = field.value;
		else if (field.number == SYMBOL_NAME)
			symbol.name = keep_rest(metadata, &field.content);
	}
	return symbol;
}

static void decode_file_message(struct metadata *metadata, struct cursor *c)
{
	struct embedded_file *file = add_file(metadata);

	for (struct protobuf_field field, offset; protobuf_next(c, &field);) {
		if (field.number == FILE_PATH)
			file->path = keep_rest(metadata, &field.content);
		else if (field.number == FILE_TYPE)
			file->type = (uint32_t)field.value;
		else if (field.number == FILE_MIN_ADDRESS)
			file->min_address = field.value;
		else if (field.number == FILE_SYMBOL)
			vector_push(&file->symbols,
				    decode_symbol_message(metadata, &field.content));
		else if (field.number == FILE_ELF_PART || field.number == FILE_MODULE_PART)
			file->min_address_offset =
				protobuf_next(&field.content, &offset) ? offset.value : 0;
	}
}

static void decode_file(struct metadata *metadata, struct cursor *c)
{
	struct embedded_file *file = add_file(metadata);

	file->path = cursor_string(c);
	file->type = cursor_u32(c);
	file->min_address = cursor_u64(c);
	for (uint32_t left = cursor_u32(c); left; left--) {
		struct embedded_symbol symbol;

		symbol.address = cursor_u64(c);
		symbol.size = cursor_u32(c);
		symbol.name = cursor_string(c);
		if (c->overrun)
			return;
		vector_push(&file->symbols, symbol);
	}
	if ((file->type == EMBEDDED_ELF || file->type == EMBEDDED_MODULE) &&
	    cursor_left(c) >= FIELD_SIZE)
		file->min_address_offset = cursor_u64(c);
}

static void decode_files(struct metadata *metadata, enum feature feature,
			 void (*decode)(struct metadata *, struct cursor *))
{
	for (struct cursor c = metadata_feature(metadata, feature); cursor_left(&c);) {
		struct cursor entry = cursor_split(&c, cursor_u32(&c));

		if (!cursor_left(&entry))
			return;
		decode(metadata, &entry);
	}
}

/* The list of names has none of their modifiers. simpleperf's own reports restore these two. */
static const char *name_with_modifier(struct metadata *metadata, const char *name,
				      const struct event_attr *attr)
{
	bool user = !attr_has(attr, ATTR_EXCLUDE_USER),
	     kernel = !attr_has(attr, ATTR_EXCLUDE_KERNEL);
	AUTO_FREE char *whole = must_format("%s%s", name,
					    user == kernel || strchr(name, ':') ? ""
					    : user				? ":u"
										: ":k");

	return arena_strdup(&metadata->arena, whole);
}

/* A line for each event: its name, type and config, with commas between. */
static void decode_event_names(struct metadata *metadata, const char *lines)
{
	AUTO_FREE char *copy = must_strdup(lines);
	struct table names = { 0 };

	for (char *rest = copy, *line; (line = strsep(&rest, "\n"));) {
		char *name = strsep(&line, ","), *type = strsep(&line, ",");
		uint64_t key =
			line ? hash_combine(strtoull(type, NULL, 10), strtoull(line, NULL, 10)) : 0;

		if (line && !table_get(&names, key))
			table_put(&names, key, name);
	}
	vector_for_each(event, &metadata->info.events) {
		const char *name =
			table_get(&names, hash_combine((*event)->attr.type, (*event)->attr.config));

		if (name && !(*event)->name)
			(*event)->name = name_with_modifier(metadata, name, &(*event)->attr);
	}
	table_free(&names);
}

/* Early versions list no names. Their generic events go by perf's names, but for two. */
static void name_generic_event(struct metadata *metadata, struct event *event)
{
	AUTO_BUFFER struct buffer perfs = { 0 };
	uint32_t type = event->attr.type;
	const char *name;

	if (event->name ||
	    (type != EVENT_HARDWARE && type != EVENT_SOFTWARE && type != EVENT_HARDWARE_CACHE))
		return;
	attr_add_name(&perfs, &event->attr);
	perfs.size = strcspn(buffer_string(&perfs), ":");
	name = buffer_string(&perfs);
	if (string_equals(name, "cycles"))
		name = "cpu-cycles";
	else if (string_equals(name, "branches"))
		name = "branch-instructions";
	event->name = name_with_modifier(metadata, name, &event->attr);
}

/* The first word of the command line, or "". */
static const char *recorder_path(const struct metadata *metadata)
{
	struct cursor c = metadata_feature(metadata, FEATURE_COMMAND_LINE);

	return cursor_u32(&c) ? cursor_sized_string(&c) : "";
}

static bool was_run_as_simpleperf(const struct metadata *metadata)
{
	return string_starts_with(path_base_name(recorder_path(metadata)), "simpleperf");
}

/* simpleperf gets into an app's own folder by run-as, which serves only debuggable apps. */
static bool ran_in_folder_of(const struct metadata *metadata, const char *app)
{
	AUTO_FREE char *ending = must_format("/%s/simpleperf", app);
	const char *path = recorder_path(metadata);

	return string_ends_with(path, ending) &&
	       (string_starts_with(path, "/data/data/") || string_starts_with(path, "/data/user/"));
}

/* "Google:Pixel 5:redfin" is the maker, the model and the product's code name. */
static const char *spell_device(struct metadata *metadata, const char *properties)
{
	AUTO_FREE char *copy = must_strdup(properties);
	char *product = copy, *maker = strsep(&product, ":"), *model = strsep(&product, ":");
	AUTO_FREE char *text = product ? must_format("%s %s (%s)", maker, model, product) : NULL;

	return text ? arena_strdup(&metadata->arena, text) : properties;
}

static void decode_timestamp(struct metadata *metadata, const char *text)
{
	char date[sizeof("-2147483648-12-31 23:59:59 UTC")];
	uint64_t seconds;
	struct tm fields;

	if (!string_to_number(text, &seconds) || seconds > UINT32_MAX ||
	    !gmtime_r(&(time_t){ (time_t)seconds }, &fields))
		return;
	strftime(date, sizeof(date), "%F %T UTC", &fields);
	metadata->info.modified_at = (int64_t)seconds;
	metadata->info.facts.of[FACT_RECORDED] = arena_strdup(&metadata->arena, date);
}

static void decode_meta_info(struct metadata *metadata)
{
	struct cursor c = metadata_feature(metadata, FEATURE_SIMPLEPERF_META_INFO);
	const char **facts = metadata->info.facts.of, *event_names = NULL;

	while (cursor_left(&c)) {
		const char *key = cursor_string(&c), *value = cursor_string(&c);

		if (!*value)
			continue;
		if (string_equals(key, "event_type_info"))
			event_names = value;
		else if (string_equals(key, "product_props"))
			facts[FACT_DEVICE] = spell_device(metadata, value);
		else if (string_equals(key, "android_version"))
			facts[FACT_ANDROID] = value;
		else if (string_equals(key, "app_package_name"))
			facts[FACT_APP] = value;
		else if (string_equals(key, "app_type"))
			facts[FACT_APP_TYPE] = value;
		else if (string_equals(key, "timestamp"))
			decode_timestamp(metadata, value);
	}
	if (event_names)
		decode_event_names(metadata, event_names);
	if (facts[FACT_APP] && !facts[FACT_APP_TYPE] && ran_in_folder_of(metadata, facts[FACT_APP]))
		facts[FACT_APP_TYPE] = "debuggable";
}

/* It records no sizes, and fills up the ids that linkers make with 16 or 8 bytes. */
static void remove_padding(struct build_id *id)
{
	static const uint8_t zeros[BUILD_ID_MAX_SIZE];

	for (size_t size = 16; size; size -= 8) {
		if (size < id->size && memcmp(id->bytes + size, zeros, id->size - size) == 0)
			id->size = (uint8_t)size;
	}
}

void simpleperf_decode_features(struct metadata *metadata)
{
	struct recording_info *info = &metadata->info;

	info->is_simpleperf |= info->has_feature[FEATURE_SIMPLEPERF_META_INFO] ||
			       info->has_feature[FEATURE_SIMPLEPERF_FILE] ||
			       info->has_feature[FEATURE_SIMPLEPERF_FILE2] ||
			       was_run_as_simpleperf(metadata);
	if (!info->is_simpleperf)
		return;
	decode_meta_info(metadata);
	vector_for_each(event, &info->events)
		name_generic_event(metadata, *event);
	vector_for_each(entry, &info->build_ids)
		remove_padding(&entry->id);
	decode_files(metadata, FEATURE_SIMPLEPERF_FILE, decode_file);
	decode_files(metadata, FEATURE_SIMPLEPERF_FILE2, decode_file_message);
}

void simpleperf_read_event_ids(struct metadata *metadata, const struct raw_record *raw)
{
	struct cursor c = raw_record_body(raw, metadata->swap);

	for (uint64_t left = cursor_u64(&c); left && !c.overrun; left--) {
		uint64_t index = cursor_u64(&c), id = cursor_u64(&c);

		/* Not added to the event's own list, which other threads may be reading. */
		if (!c.overrun && index < metadata->info.events.count &&
		    !metadata_event(metadata, id))
			table_put(&metadata->events_by_id, id, metadata->info.events.items[index]);
	}
}

static void read_dso(struct simpleperf_reader *reader, struct metadata *metadata, struct cursor *c)
{
	struct embedded_file *file = add_file(metadata);
	size_t *index = ARENA_NEW(&metadata->arena, size_t);
	uint64_t id;

	*index = metadata->info.embedded_files.count - 1;
	file->type = (uint32_t)cursor_u64(c);
	id = cursor_u64(c);
	file->min_address = cursor_u64(c);
	file->path = keep_rest(metadata, c);
	if (!table_get(&reader->file_numbers, id))
		table_put(&reader->file_numbers, id, index);
}

static void read_symbol(struct simpleperf_reader *reader, struct metadata *metadata,
			struct cursor *c)
{
	uint64_t address = cursor_u64(c), size = cursor_u64(c);
	const size_t *index = table_get(&reader->file_numbers, cursor_u64(c));

	if (index)
		vector_push(&metadata->info.embedded_files.items[*index].symbols,
			    (struct embedded_symbol){ address, size, keep_rest(metadata, c) });
}

static void read_whole_record(struct simpleperf_reader *reader, struct metadata *metadata,
			      const struct raw_record *raw)
{
	struct cursor c = raw_record_body(raw, metadata->swap);

	switch (raw->type) {
	case TYPE_SIMPLEPERF_KERNEL_SYMBOL:
		metadata->info.embedded_kallsyms =
			metadata_keep(metadata, cursor_bytes(&c, cursor_u32(&c)));
		break;
	case TYPE_TRACING_DATA:
	case TYPE_SIMPLEPERF_TRACING_DATA:
		metadata->info.tracing_data =
			metadata_keep(metadata, cursor_bytes(&c, cursor_u32(&c)));
		break;
	case TYPE_SIMPLEPERF_DSO:
		read_dso(reader, metadata, &c);
		break;
	case TYPE_SIMPLEPERF_SYMBOL:
		read_symbol(reader, metadata, &c);
		break;
	case TYPE_SIMPLEPERF_EVENT_ID:
		simpleperf_read_event_ids(metadata, raw);
		break;
	default:
		break;
	}
}

void simpleperf_read_record(struct simpleperf_reader *reader, struct metadata *metadata,
			    const struct raw_record *raw)
{
	struct buffer *split = &reader->split;

	metadata->info.is_simpleperf = true;
	if (raw->type == TYPE_SIMPLEPERF_SPLIT) {
		buffer_add(split, raw->start + RECORD_HEADER_SIZE, raw->size - RECORD_HEADER_SIZE);
	} else if (raw->type != TYPE_SIMPLEPERF_SPLIT_END) {
		read_whole_record(reader, metadata, raw);
	} else if (split->size >= RECORD_HEADER_SIZE && split->size <= UINT32_MAX) {
		struct raw_record joined =
			raw_record_at((const uint8_t *)split->data, metadata->swap);

		joined.size = (uint32_t)split->size;
		read_whole_record(reader, metadata, &joined);
		split->size = 0;
	}
}

void simpleperf_read_ahead(struct simpleperf_reader *reader, struct metadata *metadata,
			   struct bytes records)
{
	const struct recording_info *info = &metadata->info;
	struct cursor c = cursor_over(records, metadata->swap);

	if (!info->is_simpleperf || info->is_pipe ||
	    info->has_feature[FEATURE_SIMPLEPERF_META_INFO])
		return;
	while (cursor_left(&c) >= RECORD_HEADER_SIZE) {
		struct raw_record raw = raw_record_at(c.pos, c.swap);

		if (raw.size < RECORD_HEADER_SIZE || !cursor_bytes(&c, raw.size).size)
			return;
		if (type_is_simpleperf(raw.type))
			simpleperf_read_record(reader, metadata, &raw);
	}
}

void simpleperf_reader_free(struct simpleperf_reader *reader)
{
	buffer_free(&reader->split);
	table_free(&reader->file_numbers);
}
