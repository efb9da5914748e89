#include "model/report/key_value.h"

#include "model/report/histogram_settings.h"

struct site site_of_location(const struct location *location)
{
	return (struct site){ location, location_real_level(location), location->levels };
}

struct key_value site_source_line(const struct site *site, bool full_path)
{
	const char *file = site->inner->file;
	const char *function = location_real_level(site->location)->function->name;

	if (file)
		return (struct key_value){ .type = VALUE_SOURCE_LINE,
					   .number = site->inner->line,
					   .text = full_path ? file : path_base_name(file) };
	if (function)
		return (struct key_value){ .type = VALUE_UNKNOWN_LINE,
					   .number = site->location->symbol_offset,
					   .text = function };
	return (struct key_value){ .type = VALUE_NONE };
}

const struct profile_task *key_values_last_task(struct key_values *values, uint64_t number)
{
	const struct profile *profile = values->profile;

	for (size_t i = values->last_tasks.count ? 0 : profile->tasks.count; i--;) {
		const struct profile_task *task = profile->tasks.items[i];

		if (!table_get(&values->last_tasks, thread_number(task)))
			table_put(&values->last_tasks, thread_number(task), (void *)task);
	}
	return table_get(&values->last_tasks, number);
}

uint64_t key_value_hash(const struct key_value *value)
{
	uint64_t hash =
		hash_combine(hash_combine((uintptr_t)value->key, value->number), value->identity);

	return value->text ? hash ^ hash_string(value->text) : hash;
}

bool key_value_equals(const struct key_value *a, const struct key_value *b)
{
	return a->key == b->key && a->type == b->type && a->number == b->number &&
	       a->identity == b->identity &&
	       (a->text && b->text ? string_equals(a->text, b->text) : a->text == b->text);
}

static bool is_same_value(const void *item, const void *wanted)
{
	return key_value_equals(item, wanted);
}

/* A branch is kept as a stack of two locations: its source, then its target. */
static struct site site_of_branch_end(const struct profile *profile, const struct tally *tally,
				      enum branch_end end)
{
	const struct stack *ends = profile->stacks.items[tally->stack];

	return site_of_location(
		&profile->locations.items
			 [ends->locations[end == BRANCH_SOURCE ? 0 : MIN(1, ends->depth - 1)]]);
}

static struct key_value *keep_value(struct key_values *values, const struct key_value *wanted)
{
	struct key_value *value = arena_copy(&values->arena, wanted, sizeof(*wanted));

	if (value->text)
		value->text = arena_strdup(&values->arena, value->text);
	values->label.size = 0;
	values->settings->spell(&values->label, value, values->settings);
	value->label = arena_strdup(&values->arena, buffer_string(&values->label));
	return value;
}

const struct key_value *key_values_get(struct key_values *values, const struct sort_key *key,
				       const struct key_input *input)
{
	struct key_input asked = *input;
	struct key_value wanted, *value;
	uint64_t hash;

	asked.key = key;
	asked.values = values;
	if (key->end != NO_BRANCH_END)
		asked.site = site_of_branch_end(values->profile, asked.tally, key->end);
	wanted = key->read(&asked);
	wanted.key = key;
	hash = key_value_hash(&wanted);
	value = table_find(&values->values, hash, is_same_value, &wanted);
	if (!value) {
		value = keep_value(values, &wanted);
		table_insert(&values->values, hash, value);
	}
	return value;
}

const struct key_value *key_values_total(struct key_values *values, const struct key_value *value,
					 uint64_t samples)
{
	struct key_value total = *value, *kept;

	total.number *= samples;
	kept = keep_value(values, &total);
	kept->number = value->number;
	return kept;
}

void key_values_free(struct key_values *values)
{
	table_free(&values->values);
	table_free(&values->last_tasks);
	block_table_free(&values->blocks);
	arena_free(&values->arena);
	buffer_free(&values->label);
	string_set_free(&values->texts);
}

int key_value_compare(const struct key_value *a, const struct key_value *b)
{
	if (a == b)
		return 0;
	if (a->rank != b->rank)
		return COMPARE(a->rank, b->rank);
	switch (a->key->type) {
	case VALUE_NUMBER:
	case VALUE_ADDRESS:
	case VALUE_CPU:
	case VALUE_TIME:
		return COMPARE(a->number, b->number);
	case VALUE_SIGNED:
		return COMPARE((int64_t)a->number, (int64_t)b->number);
	default:
		return strcmp(a->label, b->label);
	}
}
