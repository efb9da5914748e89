#include "model/report/path_table.h"

#include "base/sparse.h"
#include "model/report/path_builder.h"

/* Tallies are merged a group at a time, so that their cache misses overlap. */
#define GROUP_SIZE 32
/* Latency is only ever a share. It is kept in parts of a period, so that a period of 1 divides. */
#define LATENCY_PARTS 60

enum parent_verdict {
	PARENT_UNTESTED,
	PARENT_YES,
	PARENT_NO
};

struct pending_path_tally {
	struct path_tally path_tally;
	const struct stack *stack;
	uint64_t path_hash;
	const struct tally *tally;
};

struct path_table_builder {
	struct path_table *paths;
	const struct profile *profile;
	const struct histogram_settings *settings;
	struct path_builder *path_builder;
	uint8_t *parent_verdicts; /* By function. */
	/* 1 + the number of each task's tuple; NULL unless the task alone decides it. */
	uint32_t *sample_tuples_by_task;
	struct table merged;
	struct pending_path_tally group[GROUP_SIZE];
	size_t group_size;
};

static bool is_parent(struct path_table_builder *builder, const struct function *function)
{
	uint8_t *verdict = &builder->parent_verdicts[function->id];

	if (*verdict == PARENT_UNTESTED)
		*verdict = function->name && regexec(builder->settings->parent, function->name, 0,
						     NULL, 0) == 0
				   ? PARENT_YES
				   : PARENT_NO;
	return *verdict == PARENT_YES;
}

static const struct function *find_parent(struct path_table_builder *builder,
					  const struct stack *stack)
{
	for (uint32_t i = 0; builder->settings->parent && i < stack->depth; i++) {
		const struct location *location =
			&builder->profile->locations.items[stack->locations[i]];
		uint32_t count = location->level_count;

		for (uint32_t j = builder->settings->inlines ? 0 : count - 1; j < count; j++) {
			if (is_parent(builder, location->levels[j].function))
				return location->levels[j].function;
		}
	}
	return NULL;
}

static bool is_same_path_tally(const void *item, const void *key)
{
	const struct path_tally *a = item, *b = key;

	return a->path == b->path && a->sample_tuple == b->sample_tuple &&
	       a->leaf_tuple == b->leaf_tuple && a->event == b->event && a->mode == b->mode;
}

static uint64_t hash_path_tally(const struct path_tally *path_tally)
{
	return hash_combine((uint64_t)path_tally->path << 32 | path_tally->leaf_tuple,
			    (uint64_t)path_tally->event << 32 | path_tally->sample_tuple);
}

static struct path_tally *merge_path_tally(struct path_table_builder *builder,
					   const struct path_tally *wanted)
{
	uint64_t hash = hash_path_tally(wanted);
	struct path_tally *path_tally =
		table_find(&builder->merged, hash, is_same_path_tally, wanted);

	if (path_tally) {
		path_tally->samples += wanted->samples;
		path_tally->period += wanted->period;
		path_tally->latency += wanted->latency;
		if (builder->paths->earlier_tallies)
			builder->paths->earlier_tallies[wanted->last_tally - 1] =
				path_tally->last_tally;
		path_tally->last_tally = wanted->last_tally;
		return path_tally;
	}
	path_tally = arena_copy(&builder->paths->arena, wanted, sizeof(*wanted));
	table_insert(&builder->merged, hash, path_tally);
	vector_push(&builder->paths->tallies, path_tally);
	return path_tally;
}

static void add_parts(struct path_table *paths, struct path_tally *path_tally,
		      const struct tally *tally)
{
	const struct key_list *keys = &paths->values.settings->keys;
	uint64_t *parts;

	if (!path_tally->parts)
		path_tally->parts = arena_alloc(&paths->arena, paths->part_count * sizeof(*parts));
	parts = path_tally->parts;
	for (size_t i = 0; i < keys->count; i++) {
		const struct sort_key *key = keys->items[i];

		if (!key->parts)
			continue;
		key->parts->add(&(struct key_input){ key, &paths->values, .tally = tally }, parts);
		parts += key->parts->count;
	}
}

static void merge_group(struct path_table_builder *builder)
{
	struct pending_path_tally *end = builder->group + builder->group_size;

	for (struct pending_path_tally *next = builder->group; next < end; next++) {
		next->path_tally.path =
			path_builder_add(builder->path_builder, next->stack, next->path_hash);
		table_prefetch(&builder->merged, hash_path_tally(&next->path_tally));
	}
	for (const struct pending_path_tally *next = builder->group; next < end; next++) {
		struct path_tally *merged = merge_path_tally(builder, &next->path_tally);

		if (builder->paths->part_count)
			add_parts(builder->paths, merged, next->tally);
	}
	builder->group_size = 0;
}

static bool is_selected_sample(const struct path_table_builder *builder,
			       const struct key_input *input)
{
	const struct histogram_settings *settings = builder->settings;
	const struct profile_task *task = builder->profile->tasks.items[input->tally->task];

	return (!input->tally->is_filtered || (!settings->children && !task->is_filtered)) &&
	       (!settings->zoom_thread || is_same_thread(settings->zoom_thread, task)) &&
	       (!settings->needs_parent || input->parent);
}

static uint32_t find_sample_tuple(struct path_table_builder *builder, const struct key_input *input)
{
	struct path_table *paths = builder->paths;
	uint32_t *known;

	if (!builder->sample_tuples_by_task)
		return tuples_intern(&paths->sample_tuples, &paths->values, input);
	known = &builder->sample_tuples_by_task[input->tally->task];
	if (!*known)
		*known = 1 + tuples_intern(&paths->sample_tuples, &paths->values, input);
	return *known - 1;
}

static void add_tally(struct path_table_builder *builder, const struct tally *tally)
{
	const struct histogram_settings *settings = builder->settings;
	const struct stack *stack = builder->profile->stacks.items[tally->stack];
	struct key_input input = { .tally = tally, .parent = find_parent(builder, stack) };
	uint64_t parallelism =
		tally_cell(builder->profile, tally, dimension_parallelism.name).number;
	struct path_tally path_tally = {
		.event = tally->event - settings->first_event,
		.mode = tally->mode,
		.last_tally = (uint32_t)(tally - builder->profile->tallies.items) + 1,
		.samples = tally->samples,
		.period = tally->period,
		.latency = parallelism ? tally->period * LATENCY_PARTS / parallelism : 0
	};
	struct total *total = &builder->paths->totals[path_tally.event];

	if (is_selected_sample(builder, &input) &&
	    number_ranges_have(&settings->parallelism, parallelism)) {
		path_tally.sample_tuple = find_sample_tuple(builder, &input);
		path_tally.leaf_tuple = path_builder_leaf_tuple(builder->path_builder, tally->leaf);
		builder->group[builder->group_size++] = (struct pending_path_tally){
			path_tally, stack, path_builder_prepare(builder->path_builder, stack), tally
		};
		if (builder->group_size == GROUP_SIZE)
			merge_group(builder);
	}
	if (!settings->is_relative || path_tally.leaf_tuple != TUPLE_UNSELECTED) {
		total->samples += tally->samples;
		total->period += tally->period;
		total->latency += path_tally.latency;
	}
}

static bool counts(const struct path_table_builder *builder, const struct tally *tally)
{
	const struct histogram_settings *settings = builder->settings;
	const struct location *leaf = &builder->profile->locations.items[tally->leaf];

	return tally->event - settings->first_event < settings->event_count &&
	       (!settings->hides_unnamed || location_real_level(leaf)->function->name);
}

static void start_table(struct path_table *paths, const struct profile *profile,
			const struct histogram_settings *settings)
{
	*paths = (struct path_table){ .values = { .profile = profile, .settings = settings } };
	paths->part_count = key_list_first_part(&settings->keys, NULL);
	paths->totals = arena_alloc(&paths->arena, settings->event_count * sizeof(struct total));
	if (profile->holds_history)
		paths->earlier_tallies = sparse_alloc(profile->tallies.count, sizeof(uint32_t));
	if (key_list_needing(&settings->keys, NEEDS_BLOCKS))
		block_table_build(profile, settings->first_event, settings->event_count,
				  &paths->values.blocks);
	for (size_t i = 0; i < settings->keys.count; i++) {
		const struct sort_key *key = settings->keys.items[i];

		if (!key_is_sum(key))
			key_list_add(key_is_of_code(key) ? &paths->code_tuples.keys
							 : &paths->sample_tuples.keys,
				     key);
	}
}

/* Among thousands of events, each has only a few of the profile's. */
static size_t expected_stacks(const struct profile *profile,
			      const struct histogram_settings *settings)
{
	uint64_t samples = 0;

	for (size_t i = 0; i < settings->event_count; i++)
		samples += profile->events.items[settings->first_event + i]->recorded_samples;
	return (size_t)MIN(samples, profile->stacks.count);
}

void path_table_build(struct path_table *paths, const struct profile *profile,
		      const struct histogram_settings *settings)
{
	struct path_table_builder builder = {
		.paths = paths,
		.profile = profile,
		.settings = settings,
		.parent_verdicts = sparse_alloc(profile->functions.count, sizeof(uint8_t)),
	};
	size_t stack_count = expected_stacks(profile, settings);
	size_t tally_count =
		settings->section ? settings->section->tallies.count : profile->tallies.count;

	start_table(paths, profile, settings);
	if (key_list_is_all(&paths->sample_tuples.keys, SCOPE_THREAD))
		builder.sample_tuples_by_task =
			sparse_alloc(profile->tasks.count, sizeof(uint32_t));
	table_reserve(&builder.merged, stack_count);
	builder.path_builder = path_builder_new(paths, stack_count);
	for (size_t i = 0; i < tally_count; i++) {
		const struct tally *tally =
			&profile->tallies
				 .items[settings->section ? settings->section->tallies.items[i]
							  : i];

		if (counts(&builder, tally))
			add_tally(&builder, tally);
	}
	merge_group(&builder);
	path_builder_finish(builder.path_builder);
	sparse_free(builder.parent_verdicts);
	sparse_free(builder.sample_tuples_by_task);
	table_free(&builder.merged);
}

void path_table_free(struct path_table *paths)
{
	key_values_free(&paths->values);
	tuples_free(&paths->sample_tuples);
	tuples_free(&paths->code_tuples);
	vector_free(&paths->sites);
	free(paths->path_sites);
	free(paths->path_tuples);
	if (paths->earlier_tallies)
		sparse_free(paths->earlier_tallies);
	vector_free(&paths->tallies);
	arena_free(&paths->arena);
}
