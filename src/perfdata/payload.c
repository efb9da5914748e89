#include "perfdata/payload.h"

#include "base/strings.h"
#include "perfdata/tracing_data.h"

#define PRINT_LABEL "\nprint fmt: "

struct payload_layouts {
	const struct payload_layout **by_event;
	size_t event_count;
	struct arena arena;
};

/* Steps past the word if the text starts with it. */
static bool take_word(char **text, const char *word)
{
	if (!string_starts_with(*text, word))
		return false;
	*text += strlen(word);
	return true;
}

static uint64_t number_after(const char *text, const char *label)
{
	const char *found = strstr(text, label);

	return found ? strtoull(found + strlen(label), NULL, 10) : 0;
}

static bool is_number_size(uint64_t size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

/* 0 for a type that only the kernel knows. */
static uint8_t size_of_type(const char *type, uint8_t long_size)
{
	/* The first that ends the type's name counts. */
	static const struct {
		const char *ending;
		uint8_t size; /* 0 for that of a long. */
	} types[] = { { "long long", 8 }, { "long", 0 },  { "*", 0 },	    { "cpumask_t", 0 },
		      { "size_t", 0 },	  { "char", 1 },  { "bool", 1 },    { "short", 2 },
		      { "int", 4 },	  { "8", 1 },	  { "16", 2 },	    { "32", 4 },
		      { "64", 8 },	  { "8_t", 1 },	  { "16_t", 2 },    { "32_t", 4 },
		      { "64_t", 8 },	  { "pid_t", 4 }, { "unsigned", 4 } };

	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		if (string_ends_with(type, types[i].ending))
			return types[i].size ?: long_size;
	}
	return 0;
}

/* length is what stood between an array's brackets, which may be an expression or nothing. */
static void classify(struct payload_field *field, const char *length, uint8_t long_size)
{
	const char *type = field->declared_type;
	uint64_t count;

	field->is_pointer = strchr(type, '*');
	if (!length && field->place == PAYLOAD_FIXED && is_number_size(field->size)) {
		field->type = PAYLOAD_NUMBER;
		field->element_size = (uint8_t)field->size;
		return;
	}
	field->type = string_equals(type, "char") || string_equals(type, "const char")
			      ? PAYLOAD_TEXT
			      : PAYLOAD_ARRAY;
	if (length && string_to_number(length, &count) && count && field->size % count == 0 &&
	    is_number_size(field->size / count))
		field->element_size = (uint8_t)(field->size / count);
	else
		field->element_size = size_of_type(type, long_size) ?: 1;
}

/* Cuts "char comm[16]" or "char[] name" into its parts. False if it has no name. */
static bool split_declaration(char *text, struct payload_field *field, const char **length)
{
	char *bracket = strrchr(text, '['), *name;

	*length = NULL;
	if (bracket && string_ends_with(text, "]")) {
		text[strlen(text) - 1] = 0;
		*bracket = 0;
		*length = bracket + 1;
	}
	name = strrchr(text, ' ');
	if (!name)
		return false;
	*name = 0;
	field->name = name + 1;
	text[strcspn(text, "[")] = 0;
	field->declared_type = string_trim(text);
	return true;
}

/* A line such as "\tfield:pid_t pid;\toffset:8;\tsize:4;\tsigned:1;". The field points into it. */
static bool read_field(char *line, uint8_t long_size, struct payload_field *field)
{
	char *declaration = strsep(&line, ";");
	uint64_t offset, size;
	const char *length;

	if (!line || !take_word(&declaration, "\tfield:"))
		return false;
	offset = number_after(line, "offset:");
	size = number_after(line, "size:");
	*field = (struct payload_field){ .offset = (uint16_t)MIN(offset, UINT16_MAX),
					 .size = (uint16_t)MIN(size, UINT16_MAX),
					 .is_signed = number_after(line, "signed:") };
	if (take_word(&declaration, "__data_loc "))
		field->place = PAYLOAD_DATA_LOC;
	else if (take_word(&declaration, "__rel_loc "))
		field->place = PAYLOAD_REL_LOC;
	else if (!size)
		field->place = PAYLOAD_REST;
	if (!split_declaration(declaration, field, &length))
		return false;
	classify(field, length, long_size);
	return true;
}

static const struct payload_layout *read_layout(const struct tracing_data *data,
						const struct tracepoint_format *format,
						struct arena *arena)
{
	struct payload_layout *layout = ARENA_NEW(arena, struct payload_layout);
	char *rest = arena_strndup(arena, (const char *)format->text.data, format->text.size);
	char *print_format = strstr(rest, PRINT_LABEL);
	VECTOR(struct payload_field) fields = { 0 };

	*layout = (struct payload_layout){ arena_strdup(arena, format->system),
					   "",
					   format->id,
					   needs_swap(data->big_endian),
					   data->long_size == 4 ? 4 : 8,
					   .print_format = "" };
	if (print_format) {
		*print_format = 0;
		layout->print_format = print_format + strlen(PRINT_LABEL);
	}
	for (char *line; (line = strsep(&rest, "\n"));) {
		struct payload_field field;

		if (take_word(&line, "name: ")) {
			layout->name = line;
		} else if (read_field(line, layout->long_size, &field)) {
			layout->common_count += layout->common_count == fields.count &&
						string_starts_with(field.name, "common_");
			vector_push(&fields, field);
		}
	}
	if (fields.count)
		layout->fields =
			arena_copy(arena, fields.items, fields.count * sizeof(*fields.items));
	layout->field_count = fields.count;
	vector_free(&fields);
	return layout;
}

struct payload_layouts *payload_layouts_new(const struct recording_info *info)
{
	struct payload_layouts *layouts = NEW(struct payload_layouts);
	struct table by_id = { 0 };
	struct tracing_data data;

	layouts->event_count = info->events.count;
	layouts->by_event = must_zalloc(info->events.count, sizeof(void *));
	tracing_data_parse(info->tracing_data, &data);
	vector_for_each(event, &info->events) {
		const struct tracepoint_format *format =
			tracing_data_find(&data, (*event)->attr.config);

		if ((*event)->attr.type != EVENT_TRACEPOINT || !format)
			continue;
		if (!table_get(&by_id, format->id))
			table_put(&by_id, format->id,
				  (void *)read_layout(&data, format, &layouts->arena));
		layouts->by_event[(*event)->index] = table_get(&by_id, format->id);
	}
	table_free(&by_id);
	tracing_data_free(&data);
	return layouts;
}

void payload_layouts_free(struct payload_layouts *layouts)
{
	if (!layouts)
		return;
	arena_free(&layouts->arena);
	free(layouts->by_event);
	free(layouts);
}

const struct payload_layout *payload_layout_of(const struct payload_layouts *layouts,
					       const struct event *event)
{
	return event->index < layouts->event_count && event->attr.type == EVENT_TRACEPOINT
		       ? layouts->by_event[event->index]
		       : NULL;
}

const struct payload_field *payload_find_field(const struct payload_layout *layout,
					       const char *name)
{
	for (size_t i = 0; i < layout->field_count; i++) {
		if (string_equals(layout->fields[i].name, name))
			return &layout->fields[i];
	}
	return NULL;
}

char *payload_copy_text(struct cursor *payload, const struct payload_field *field)
{
	struct bytes text = payload_text(payload, field);

	return must_strndup(text.size ? (const char *)text.data : "", text.size);
}

bool payload_is_whole(const struct payload_layout *layout, struct cursor payload)
{
	for (size_t i = 0; i < layout->field_count; i++)
		payload_bytes(&payload, &layout->fields[i]);
	return !payload.overrun;
}
