#include "text/tracepoint/field_keys.h"

#include "perfdata/payload.h"
#include "text/tracepoint/session.h"

#define RAW_SUFFIX "/raw"

struct field_key {
	struct sort_key key; /* Its title is the field's name. */
	size_t line;
	const char *event; /* NULL for every event that has the field. */
	bool is_raw;
	struct string_set events; /* Those of the first recording that it has values for. */
};

struct field_keys {
	const struct recording_info *info;
	struct payload_layouts *layouts;
	VECTOR(struct field_key *) all;
	struct dimension dimension;
	struct arena arena;
};

/* What reads the keys' values from one recording. */
struct field_reader {
	struct tracepoint_printer *printer;
	struct payload_layouts *layouts;
	const struct payload_field **fields; /* By event, then by key. NULL where it has none. */
	struct buffer whole;		     /* The formatted payload at hand. */
};

static void *open_reader(struct session *session)
{
	struct field_reader *reader = NEW(struct field_reader);

	reader->printer = tracepoint_printer_of(session);
	reader->layouts = payload_layouts_new(session->info);
	return reader;
}

static void find_fields(struct field_reader *reader, const struct field_keys *keys,
			const struct recording_info *info)
{
	const struct payload_field **next =
		must_zalloc(info->events.count, keys->all.count * sizeof(void *));

	reader->fields = next;
	vector_for_each(event, &info->events) {
		const struct payload_layout *layout = payload_layout_of(reader->layouts, *event);

		vector_for_each(key, &keys->all) {
			if (layout &&
			    string_equals((*key)->event ?: (*event)->name, (*event)->name))
				*next = payload_find_field(layout, (*key)->key.title);
			next++;
		}
	}
}

static void close_reader(void *state)
{
	struct field_reader *reader = state;

	tracepoint_printer_free(reader->printer);
	payload_layouts_free(reader->layouts);
	buffer_free(&reader->whole);
	free(reader->fields);
	free(reader);
}

/* Most formats say NAME=VALUE, and that value may be a word such as a state or a function. */
static bool add_formatted_value(struct buffer *text, const char *whole, const char *name)
{
	size_t length = strlen(name);

	for (const char *word = whole; *word; word += strspn(word, " ")) {
		size_t size = strcspn(word, " ");

		if (size > length + 1 && string_starts_with(word, name) && word[length] == '=') {
			buffer_add(text, word + length + 1, size - length - 1);
			return true;
		}
		word += size;
	}
	return false;
}

static void add_value(struct field_reader *reader, const struct entry *entry,
		      const struct field_key *key, const struct payload_field *field,
		      struct buffer *text)
{
	if (field->type == PAYLOAD_TEXT) {
		struct cursor payload =
			payload_of_sample(payload_layout_of(reader->layouts, entry->record.event),
					  &entry->record, &entry->sample);
		AUTO_FREE char *copy = payload_copy_text(&payload, field);

		buffer_add_name(text, copy);
		return;
	}
	if (!key->is_raw && !reader->whole.size)
		tracepoint_print(reader->printer, &entry->record, &entry->sample, &reader->whole);
	if (key->is_raw || !add_formatted_value(text, buffer_string(&reader->whole), field->name))
		tracepoint_print_field(reader->printer, &entry->record, &entry->sample, field->name,
				       text);
}

static void read_values(const struct sample_question *question, struct buffer *text)
{
	struct field_reader *reader = question->state;
	const struct event *event = question->entry->record.event;
	const struct field_keys *keys = question->dimension->context;
	size_t count = keys->all.count;

	if (!payload_layout_of(reader->layouts, event))
		return;
	if (!reader->fields)
		find_fields(reader, keys, question->session->info);
	reader->whole.size = 0;
	for (size_t i = 0; i < count; i++) {
		const struct payload_field *field = reader->fields[event->index * count + i];

		if (field)
			add_value(reader, question->entry, keys->all.items[i], field, text);
		buffer_add_char(text, '\n');
	}
}

static struct key_value read_key(const struct key_input *input)
{
	const struct field_key *key = input->key->context;
	const char *line = input_cell(input).text;
	struct buffer *scratch = &input->values->label;

	if (!line)
		return value_of_text(NULL);
	for (size_t i = 0; i < key->line; i++)
		line = strchr(line, '\n') + 1;
	scratch->size = 0;
	buffer_add(scratch, line, strcspn(line, "\n"));
	return value_of_text(buffer_string(scratch));
}

static bool has_event(const struct sort_key *key, const char *event)
{
	return string_set_has(&((const struct field_key *)key->context)->events, event);
}

/* event is NULL for the key that all events share. */
static struct field_key *get_key(struct field_keys *keys, const char *event, const char *field,
				 bool is_raw)
{
	AUTO_FREE char *name = must_format("%s%s%s%s", event ?: "", event ? "." : "", field,
					   is_raw ? RAW_SUFFIX : "");
	AUTO_BUFFER struct buffer title = { 0 };
	struct field_key *key;

	vector_for_each(known, &keys->all) {
		if (string_equals((*known)->key.name, name))
			return *known;
	}
	buffer_add_name(&title, field);
	key = ARENA_NEW(&keys->arena, struct field_key);
	*key = (struct field_key){
		.key = { arena_strdup(&keys->arena, name),
			 arena_strdup(&keys->arena, buffer_string(&title)), SCOPE_SAMPLE,
			 VALUE_TEXT, read_key, &keys->dimension, .context = key,
			 .is_right_aligned = true, .is_for_event = has_event },
		.line = keys->all.count,
		.event = event ? arena_strdup(&keys->arena, event) : NULL,
		.is_raw = is_raw,
	};
	vector_push(&keys->all, key);
	return key;
}

/* A word of --sort, taken apart. */
struct field_request {
	const char *event; /* A part of its name, or %NUMBER from 1. NULL for all. */
	const char *field; /* NULL for each of its own. */
	bool is_raw;
};

static bool names_event(const char *word, const struct event *event)
{
	uint64_t number;

	if (*word == '%')
		return string_to_number(word + 1, &number) && number == event->index + 1;
	return strchr(word, ':') ? string_equals(event->name, word) : !!strstr(event->name, word);
}

static bool add_keys_of_event(struct field_keys *keys, const struct field_request *request,
			      const struct event *event, struct key_list *list)
{
	const struct payload_layout *layout = payload_layout_of(keys->layouts, event);
	bool is_shared = request->field && !request->event, has_added = false;

	if (!layout || (request->event && !names_event(request->event, event)))
		return false;
	for (size_t i = 0; i < layout->field_count && list->count < KEY_LIST_CAPACITY; i++) {
		const struct payload_field *field = &layout->fields[i];
		struct field_key *key;

		if (request->field ? !string_equals(field->name, request->field)
				   : i < layout->common_count)
			continue;
		key = get_key(keys, is_shared ? NULL : event->name, field->name, request->is_raw);
		string_set_add(&key->events, event->name);
		/* As in perf, there is room for a whole array, or for a number in hexadecimal. */
		key->key.width =
			MAX(key->key.width,
			    field->type == PAYLOAD_TEXT ? field->size : 2U * field->size + 2);
		key_list_add(list, &key->key);
		has_added = true;
	}
	return has_added;
}

static bool add_keys(void *context, const char *word, struct key_list *list)
{
	struct field_keys *keys = context;
	AUTO_FREE char *copy = must_strdup(word);
	struct field_request request = { .field = copy,
					 .is_raw = string_ends_with(word, RAW_SUFFIX) };
	char *dot = strrchr(copy, '.');
	bool has_added = false;

	if (request.is_raw)
		copy[strlen(copy) - strlen(RAW_SUFFIX)] = 0;
	if (dot) {
		*dot = 0;
		request.event = copy;
		request.field = dot + 1;
	}
	if (string_equals(request.field, dot ? "*" : "trace_fields"))
		request.field = NULL;
	keys->layouts = keys->layouts ?: payload_layouts_new(keys->info);
	vector_for_each(event, &keys->info->events)
		has_added |= add_keys_of_event(keys, &request, *event, list);
	return has_added;
}

struct field_keys *field_keys_new(const struct recording_info *info)
{
	struct field_keys *keys = NEW(struct field_keys);

	keys->info = info;
	keys->dimension =
		(struct dimension){ "payload fields", .text = read_values, .open = open_reader,
				    .close = close_reader, .context = keys };
	return keys;
}

void field_keys_free(struct field_keys *keys)
{
	if (!keys)
		return;
	vector_for_each(key, &keys->all)
		string_set_free(&(*key)->events);
	vector_free(&keys->all);
	payload_layouts_free(keys->layouts);
	arena_free(&keys->arena);
	free(keys);
}

struct key_maker field_keys_maker(struct field_keys *keys)
{
	return (struct key_maker){ add_keys, keys };
}
