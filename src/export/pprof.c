/* pprof's profile.proto. An id there is an index here plus one, as 0 means none. */
#include "export/format.h"
#include "export/protobuf.h"
#include "export/string_table.h"
#include "present/origin.h"

#define PAGE_SIZE_MASK 0xfffULL
#define VALUES_PER_EVENT 2
#define NO_COLUMN SIZE_MAX

/* clang-format off */
enum { PROFILE_SAMPLE_TYPE = 1, PROFILE_SAMPLE, PROFILE_MAPPING, PROFILE_LOCATION, PROFILE_FUNCTION,
       PROFILE_STRING, PROFILE_DURATION = 10, PROFILE_COMMENT = 13, PROFILE_DEFAULT_SAMPLE_TYPE = 14 };
enum { VALUE_TYPE_NAME = 1, VALUE_TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_STRING };
enum { MAPPING_ID = 1, MAPPING_START, MAPPING_LIMIT, MAPPING_OFFSET, MAPPING_PATH, MAPPING_BUILD_ID,
       MAPPING_HAS_FUNCTIONS, MAPPING_HAS_FILES, MAPPING_HAS_LINES, MAPPING_HAS_INLINES };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_SYSTEM_NAME, FUNCTION_FILE };
/* clang-format on */

/* One for each binary, placed where its first sample had it, whichever processes shared it. */
struct pprof_mapping {
	const struct profile_binary *binary;
	uint64_t id, bias, first_offset, last_offset;
	bool has_functions, has_lines;
};

struct pprof {
	const struct profile *profile;
	struct sink *sink;
	struct buffer message, part; /* At hand, and inside it. */
	struct string_table strings;
	size_t *first_column; /* By event. */
	size_t column_count;
	struct table function_ids, mappings_by_binary;
	VECTOR(struct pprof_mapping *) mappings;
};

static void finish_message(struct pprof *pprof, unsigned field)
{
	protobuf_move(&pprof->sink->text, field, &pprof->message);
	sink_drain(pprof->sink);
}

static void add_string(struct pprof *pprof, struct buffer *message, unsigned field,
		       const char *text)
{
	if (text)
		protobuf_number(message, field, string_table_add(&pprof->strings, text));
}

static void write_sample_type(struct pprof *pprof, const char *name, const char *unit)
{
	add_string(pprof, &pprof->message, VALUE_TYPE_NAME, name);
	add_string(pprof, &pprof->message, VALUE_TYPE_UNIT, unit);
	finish_message(pprof, PROFILE_SAMPLE_TYPE);
	pprof->column_count++;
}

/* Each event that has samples gets two values: its period, and its count of samples. */
static void write_sample_types(struct pprof *pprof, const struct profile_event *only)
{
	const struct profile *profile = pprof->profile;
	AUTO_FREE bool *has_samples = must_zalloc(profile->events.count, sizeof(bool));

	vector_for_each(tally, &pprof->profile->tallies)
		has_samples[tally->event] = true;
	has_samples[0] |= !pprof->profile->tallies.count;
	for (size_t i = 0; i < profile->events.count; i++) {
		const struct profile_event *event = profile->events.items[i];
		AUTO_FREE char *count_name = must_format("%s_samples", event->name);
		bool is_wanted = only ? event == only : has_samples[i];

		pprof->first_column[i] = is_wanted ? pprof->column_count : NO_COLUMN;
		if (!is_wanted)
			continue;
		if (!pprof->column_count)
			add_string(pprof, &pprof->sink->text, PROFILE_DEFAULT_SAMPLE_TYPE,
				   event->name);
		write_sample_type(pprof, event->name, event->counts_time ? "nanoseconds" : "count");
		write_sample_type(pprof, count_name, "count");
	}
}

static void add_label(struct pprof *pprof, const char *key, const char *value)
{
	add_string(pprof, &pprof->part, LABEL_KEY, key);
	add_string(pprof, &pprof->part, LABEL_STRING, value);
	protobuf_move(&pprof->message, SAMPLE_LABEL, &pprof->part);
}

/* As text: pprof drops a numeric label of 0, and scales others as if they had a unit. */
static void add_id_label(struct pprof *pprof, const char *key, int32_t id)
{
	AUTO_FREE char *text = must_format("%d", id);

	add_label(pprof, key, text);
}

static void write_sample(struct pprof *pprof, const struct tally *tally)
{
	const struct stack *stack = pprof->profile->stacks.items[tally->stack];
	const struct profile_task *task = pprof->profile->tasks.items[tally->task];

	for (uint32_t i = 0; i < stack->depth; i++)
		buffer_add_uleb(&pprof->part, stack->locations[i] + 1);
	protobuf_move(&pprof->message, SAMPLE_LOCATIONS, &pprof->part);
	for (size_t i = 0; i < pprof->column_count; i += VALUES_PER_EVENT) {
		bool is_its_event = i == pprof->first_column[tally->event];

		buffer_add_uleb(&pprof->part, is_its_event ? tally->period : 0);
		buffer_add_uleb(&pprof->part, is_its_event ? tally->samples : 0);
	}
	protobuf_move(&pprof->message, SAMPLE_VALUES, &pprof->part);
	add_label(pprof, "thread", task->comm);
	add_id_label(pprof, "pid", task->pid);
	add_id_label(pprof, "tid", task->tid);
	if (task->cgroup)
		add_label(pprof, "cgroup", task->cgroup);
	if (tally_state(pprof->profile, tally))
		add_label(pprof, "state", thread_state_name(tally_state(pprof->profile, tally)));
	if (pprof->profile->recordings.count > 1)
		add_label(pprof, "host", host_name(task->host));
	finish_message(pprof, PROFILE_SAMPLE);
}

/* pprof keeps the file with the function, so one whose lines are in two files becomes two. */
static uint64_t intern_function(struct pprof *pprof, const struct level *level, bool is_tail_call)
{
	const struct function *function = level->function;
	uint32_t file = string_table_add(&pprof->strings, level->file ?: "");
	uint64_t key = (uint64_t)function->id << 33 | (uint64_t)is_tail_call << 32 | file;
	AUTO_FREE char *name = NULL;
	uintptr_t id = (uintptr_t)table_get(&pprof->function_ids, key);

	if (id)
		return id;
	id = pprof->function_ids.count + 1;
	table_put(&pprof->function_ids, key, (void *)id);
	protobuf_number(&pprof->part, FUNCTION_ID, id);
	name = must_format("%s%s", function->name, is_tail_call ? TAIL_CALL_MARK : "");
	add_string(pprof, &pprof->part, FUNCTION_NAME, name);
	/* pprof shortens a name that equals its system name, such as a JIT's "run(int)". */
	if (function->symbol && !is_tail_call &&
	    !string_equals(function->symbol->name, function->name))
		add_string(pprof, &pprof->part, FUNCTION_SYSTEM_NAME, function->symbol->name);
	protobuf_number(&pprof->part, FUNCTION_FILE, file);
	protobuf_move(&pprof->sink->text, PROFILE_FUNCTION, &pprof->part);
	return id;
}

static struct pprof_mapping *map_location(struct pprof *pprof, const struct location *location)
{
	struct pprof_mapping *mapping = table_get(&pprof->mappings_by_binary, location->binary->id);

	if (!mapping) {
		mapping = NEW(struct pprof_mapping);
		*mapping = (struct pprof_mapping){ .binary = location->binary,
						   .id = pprof->mappings.count + 1,
						   .bias = location->run_time_address -
							   location->offset,
						   .first_offset = location->offset };
		table_put(&pprof->mappings_by_binary, location->binary->id, mapping);
		vector_push(&pprof->mappings, mapping);
	}
	mapping->first_offset = MIN(mapping->first_offset, location->offset);
	mapping->last_offset = MAX(mapping->last_offset, location->offset);
	return mapping;
}

static void write_location(struct pprof *pprof, size_t index)
{
	const struct location *location = &pprof->profile->locations.items[index];
	struct pprof_mapping *mapping = map_location(pprof, location);

	protobuf_number(&pprof->message, LOCATION_ID, index + 1);
	protobuf_number(&pprof->message, LOCATION_MAPPING, mapping->id);
	protobuf_number(&pprof->message, LOCATION_ADDRESS, mapping->bias + location->offset);
	for (uint32_t i = 0; i < location->level_count; i++) {
		const struct level *level = &location->levels[i];

		if (!level->function->name)
			continue;
		mapping->has_functions = true;
		mapping->has_lines |= level->line != 0;
		protobuf_number(&pprof->part, LINE_FUNCTION,
				intern_function(pprof, level, level_is_tail_call(location, level)));
		protobuf_number(&pprof->part, LINE_NUMBER, level->line);
		protobuf_move(&pprof->message, LOCATION_LINE, &pprof->part);
	}
	finish_message(pprof, PROFILE_LOCATION);
}

static void write_mapping(struct pprof *pprof, const struct pprof_mapping *mapping)
{
	const struct profile_binary *binary = mapping->binary;
	uint64_t offset = mapping->first_offset & ~PAGE_SIZE_MASK;
	struct buffer *message = &pprof->message;

	protobuf_number(message, MAPPING_ID, mapping->id);
	protobuf_number(message, MAPPING_START, mapping->bias + offset);
	protobuf_number(message, MAPPING_LIMIT, mapping->bias + mapping->last_offset + 1);
	protobuf_number(message, MAPPING_OFFSET, offset);
	add_string(pprof, message, MAPPING_PATH, binary->path);
	add_string(pprof, message, MAPPING_BUILD_ID, build_id_format(&binary->build_id).hex);
	protobuf_number(message, MAPPING_HAS_FUNCTIONS, mapping->has_functions);
	protobuf_number(message, MAPPING_HAS_FILES, mapping->has_lines);
	protobuf_number(message, MAPPING_HAS_LINES, mapping->has_lines);
	protobuf_number(message, MAPPING_HAS_INLINES, mapping->has_lines);
	finish_message(pprof, PROFILE_MAPPING);
}

/* pprof takes the first mapping for the program. */
static void write_mappings(struct pprof *pprof)
{
	const struct pprof_mapping *program = NULL;

	vector_for_each(mapping, &pprof->mappings) {
		const struct profile_binary *binary = (*mapping)->binary;

		if (binary->kind == BINARY_FILE && !strstr(binary->name, ".so") &&
		    (!program || binary->mapped_index < program->binary->mapped_index))
			program = *mapping;
	}
	if (program)
		write_mapping(pprof, program);
	vector_for_each(mapping, &pprof->mappings) {
		if (*mapping != program)
			write_mapping(pprof, *mapping);
	}
}

static void pprof_free(struct pprof *pprof)
{
	vector_for_each(mapping, &pprof->mappings)
		free(*mapping);
	vector_free(&pprof->mappings);
	table_free(&pprof->mappings_by_binary);
	table_free(&pprof->function_ids);
	string_table_free(&pprof->strings);
	buffer_free(&pprof->message);
	buffer_free(&pprof->part);
	free(pprof->first_column);
}

void pprof_write(const struct export_job *job)
{
	const struct profile *profile = job->source.profile;
	AUTO_FREE char *device = origin_device_line(profile);
	struct pprof pprof = {
		.profile = profile,
		.sink = job->sink,
		.first_column = must_zalloc(profile->events.count, sizeof(size_t)),
	};

	string_table_add(&pprof.strings, ""); /* Must come first. */
	write_sample_types(&pprof, job->source.event);
	vector_for_each(tally, &profile->tallies) {
		if (pprof.first_column[tally->event] != NO_COLUMN)
			write_sample(&pprof, tally);
	}
	for (size_t i = 0; i < profile->locations.count; i++)
		write_location(&pprof, i);
	write_mappings(&pprof);
	add_string(&pprof, &job->sink->text, PROFILE_COMMENT, device);
	protobuf_number(&job->sink->text, PROFILE_DURATION, profile_duration(profile));
	vector_for_each(string, &pprof.strings.strings) {
		buffer_add_name(&pprof.message, *string);
		finish_message(&pprof, PROFILE_STRING);
	}
	pprof_free(&pprof);
}
