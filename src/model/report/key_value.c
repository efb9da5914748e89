#include "model/report/key_value.h"

#include <inttypes.h>

#include "base/clock.h"

struct spot spot_of_location(const struct location *location)
{
	return (struct spot){ location, location_real_level(location), location->levels };
}

static void add_source_file(struct buffer *label, const struct level *level, bool full_path)
{
	if (level->file)
		buffer_add_text(label, full_path ? level->file : path_base_name(level->file));
}

void spot_add_source_line(struct buffer *label, const struct spot *spot, bool full_path)
{
	const char *function = location_real_level(spot->location)->function->name;

	if (spot->inner->file) {
		add_source_file(label, spot->inner, full_path);
		buffer_add_char(label, ':');
		buffer_add_unsigned(label, spot->inner->line, 0, ' ');
	} else if (function) {
		buffer_add_text(label, function);
		buffer_add_char(label, '+');
		buffer_add_unsigned(label, spot->location->symbol_offset, 0, ' ');
	} else {
		buffer_add_text(label, "??:0");
	}
}

static void add_function(struct buffer *label, const struct function *function)
{
	bool is_stray_kernel_address =
		function->binary->identity.kind == BINARY_NO_FILE && (int64_t)function->offset < 0;

	buffer_add_text(label, binary_is_kernel(function->binary) || is_stray_kernel_address
				       ? "[k] "
				       : "[.] ");
	if (function->name)
		buffer_add_text(label, function->name);
	else if (function->offset)
		buffer_format(label, "0x%016" PRIx64, function->offset);
	else
		buffer_add_text(label, "0000000000000000");
}

static void add_symbol_offset(struct buffer *label, const struct location *location)
{
	const struct function *function = location_real_level(location)->function;

	add_function(label, function);
	if (function->symbol) {
		buffer_add_text(label, "+0x");
		buffer_add_hex(label, location->symbol_offset, 0);
	}
}

static uint64_t symbol_size(const struct location *location)
{
	const struct symbol *symbol = location_real_level(location)->function->symbol;

	return symbol ? symbol->end - symbol->start : 0;
}

/* A thread goes by the last name that it had in a sample. */
static void add_thread(struct key_values *values, int32_t id, const struct task *otherwise)
{
	const struct profile *profile = values->profile;
	const struct task *last;

	for (size_t i = values->last_tasks.count ? 0 : profile->tasks.count; i--;) {
		const struct task *task = profile->tasks.items[i];

		if (!table_get(&values->last_tasks, (uint32_t)task->tid))
			table_put(&values->last_tasks, (uint32_t)task->tid, (void *)task);
	}
	last = table_get(&values->last_tasks, (uint32_t)id);
	buffer_format(&values->label, "%7d:%s", id, (last ? last : otherwise)->comm);
}

static void add_time(struct buffer *label, uint64_t time, bool nanoseconds)
{
	uint64_t fraction = time % NANOSECONDS_PER_SECOND;

	buffer_format(label, "%" PRIu64 ".%0*" PRIu64, time / NANOSECONDS_PER_SECOND,
		      nanoseconds ? 9 : 6,
		      nanoseconds ? fraction : fraction / NANOSECONDS_PER_MICROSECOND);
}

static void add_place_label(struct key_values *values, enum sort_key key, const struct spot *spot)
{
	struct buffer *label = &values->label;
	bool full_path = values->settings->full_source_path;

	switch (key) {
	case KEY_DSO:
		buffer_add_text(label, spot->location->frame->binary->name);
		break;
	case KEY_SYMBOL:
		add_function(label, spot->level->function);
		if (spot->level->function->is_inlined)
			buffer_add_text(label, INLINED_MARK);
		break;
	case KEY_SYMBOL_OFFSET:
		add_symbol_offset(label, spot->location);
		break;
	case KEY_SYMBOL_SIZE:
		if (symbol_size(spot->location))
			buffer_format(label, "%11" PRIu64, symbol_size(spot->location));
		else
			buffer_format(label, "%11s", "unknown");
		break;
	case KEY_INLINE:
		add_function(label, spot->inner->function);
		break;
	case KEY_SOURCE_LINE:
		spot_add_source_line(label, spot, full_path);
		break;
	case KEY_SOURCE_FILE:
		add_source_file(label, spot->inner, full_path);
		break;
	default:
		buffer_format(label, "%-#18" PRIx64, spot->location->run_time_address);
	}
}

static void add_sample_label(struct key_values *values, enum sort_key key,
			     const struct subject *subject)
{
	const struct tally *tally = subject->tally;
	const struct task *task = values->profile->tasks.items[tally->task];
	const struct stack *stack = values->profile->stacks.items[tally->stack];
	struct buffer *label = &values->label;

	switch (key) {
	case KEY_COMM:
		buffer_add_text(label, task->comm);
		break;
	case KEY_PID:
	case KEY_TID:
	case KEY_TGID:
		add_thread(values, key == KEY_TGID ? task->pid : task->tid, task);
		break;
	case KEY_CPU:
		buffer_format(label, "%.3d", (int)tally->cpu);
		break;
	case KEY_PARENT:
		buffer_add_text(label, subject->parent ? subject->parent->name : "[other]");
		break;
	case KEY_TIME:
		add_time(label, tally->time, values->settings->nanoseconds);
		break;
	case KEY_UNWIND:
		buffer_add_text(label, stack_end_name(stack->end));
		break;
	case KEY_TRACE:
		buffer_add_text(label, tally->payload
					       ? values->profile->payloads.items[tally->payload - 1]
					       : "N/A");
		break;
	case KEY_MISPREDICT:
		buffer_add_char(label, tally->is_mispredicted ? 'Y' : 'N');
		break;
	default:
		if (tally->cycles)
			buffer_add_unsigned(label, tally->cycles, 0, ' ');
		else
			buffer_add_char(label, '-');
	}
}

/* For these keys the identity is the whole value, so a label is made only for a new one. */
static bool is_told_by_identity(enum sort_key key)
{
	return key != KEY_DSO && key != KEY_INLINE && key != KEY_SYMBOL_OFFSET &&
	       key != KEY_SOURCE_LINE && key != KEY_SOURCE_FILE && key != KEY_PARENT;
}

static uint64_t place_identity(enum sort_key key, const struct spot *spot)
{
	switch (key) {
	case KEY_SYMBOL:
		return spot->level->function->id;
	case KEY_SYMBOL_OFFSET:
		return location_real_level(spot->location)->function->id;
	case KEY_SYMBOL_SIZE:
		return symbol_size(spot->location);
	case KEY_INLINE:
		return spot->location->frame->binary->index;
	case KEY_ADDRESS:
		return spot->location->run_time_address;
	default:
		return 0;
	}
}

static uint64_t sample_identity(const struct profile *profile, enum sort_key key,
				const struct tally *tally)
{
	const struct task *task = profile->tasks.items[tally->task];

	switch (key) {
	case KEY_COMM:
		return (uintptr_t)task->comm;
	case KEY_PID:
	case KEY_TID:
		return (uint32_t)task->tid;
	case KEY_TGID:
		return (uint32_t)task->pid;
	case KEY_CPU:
		return tally->cpu;
	case KEY_TIME:
		return tally->time;
	case KEY_UNWIND:
		return profile->stacks.items[tally->stack]->end;
	case KEY_TRACE:
		return tally->payload;
	case KEY_MISPREDICT:
		return tally->is_mispredicted;
	case KEY_CYCLES:
		return tally->cycles;
	default:
		return 0;
	}
}

/* A key of a branch's end is a key of a place, asked about that end. Others stay as they are. */
static enum sort_key turn_to_branch_end(const struct profile *profile, enum sort_key key,
					struct subject *subject)
{
	static const enum sort_key of_place[] = { KEY_DSO, KEY_SYMBOL, KEY_SOURCE_LINE,
						  KEY_SYMBOL_OFFSET };
	const struct stack *ends;
	size_t position;

	if (key < KEY_DSO_FROM || key > KEY_ADDRESS_TO)
		return key;
	position = key - KEY_DSO_FROM;
	ends = profile->stacks.items[subject->tally->stack];
	subject->spot = spot_of_location(
		&profile->locations.items[ends->locations[MIN(position % 2, ends->depth - 1)]]);
	return of_place[position / 2];
}

static const char *make_label(struct key_values *values, enum sort_key key,
			      const struct subject *subject)
{
	values->label.size = 0;
	if (key_is_of_place(key))
		add_place_label(values, key, &subject->spot);
	else
		add_sample_label(values, key, subject);
	return buffer_string(&values->label);
}

static bool is_same_value(const void *item, const void *key)
{
	const struct key_value *value = item, *wanted = key;

	return value->key == wanted->key && value->identity == wanted->identity &&
	       (!wanted->label || string_equals(value->label, wanted->label));
}

const struct key_value *key_values_get(struct key_values *values, enum sort_key key,
				       const struct subject *subject)
{
	struct subject asked = *subject;
	struct key_value wanted = { .key = key }, *value;
	uint64_t hash;

	key = turn_to_branch_end(values->profile, key, &asked);
	wanted.identity = key_is_of_place(key) ? place_identity(key, &asked.spot)
					       : sample_identity(values->profile, key, asked.tally);
	hash = hash_combine(wanted.identity, wanted.key);
	if (!is_told_by_identity(key)) {
		wanted.label = make_label(values, key, &asked);
		hash ^= hash_bytes(wanted.label, values->label.size);
	}
	value = table_find(&values->values, hash, is_same_value, &wanted);
	if (value)
		return value;
	wanted.label = arena_strdup(&values->arena,
				    wanted.label ? wanted.label : make_label(values, key, &asked));
	if (key == KEY_SYMBOL || key == KEY_SYMBOL_OFFSET || key == KEY_INLINE)
		wanted.function =
			(key == KEY_INLINE ? asked.spot.inner : asked.spot.level)->function;
	value = arena_copy(&values->arena, &wanted, sizeof(wanted));
	table_insert(&values->values, hash, value);
	return value;
}

void key_values_free(struct key_values *values)
{
	table_free(&values->values);
	table_free(&values->last_tasks);
	arena_free(&values->arena);
	buffer_free(&values->label);
}

int key_value_compare(const struct key_value *a, const struct key_value *b)
{
	if (a == b)
		return 0;
	if (a->key == KEY_TIME || a->key == KEY_CPU || a->key == KEY_CYCLES ||
	    a->key == KEY_ADDRESS)
		return COMPARE(a->identity, b->identity);
	return strcmp(a->label, b->label);
}
