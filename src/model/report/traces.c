#include "model/report/traces.h"

#include "model/report/path_builder.h"

/* Tallies pass through each step in groups, so that their cache misses overlap. */
#define GROUP_SIZE 32

enum parent_verdict {
	PARENT_UNTESTED,
	PARENT_YES,
	PARENT_NO
};

struct pending_trace {
	struct trace trace;
	const struct stack *stack;
	uint64_t path_hash;
};

struct trace_builder {
	struct traces *traces;
	const struct profile *profile;
	const struct histogram_settings *settings;
	struct path_builder *paths;
	uint8_t *parent_verdicts;   /* By function. */
	uint32_t *contexts_by_task; /* 1 + a context; NULL if the task alone does not decide it. */
	struct table merged;
	struct pending_trace group[GROUP_SIZE];
	size_t group_size;
};

static bool is_parent(struct trace_builder *builder, const struct function *function)
{
	uint8_t *verdict = &builder->parent_verdicts[function->id];

	if (*verdict == PARENT_UNTESTED)
		*verdict = function->name && regexec(builder->settings->parent, function->name, 0,
						     NULL, 0) == 0
				   ? PARENT_YES
				   : PARENT_NO;
	return *verdict == PARENT_YES;
}

static const struct function *find_parent(struct trace_builder *builder, const struct stack *stack)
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

static bool is_same_trace(const void *item, const void *key)
{
	const struct trace *a = item, *b = key;

	return a->path == b->path && a->context == b->context && a->leaf_place == b->leaf_place &&
	       a->event == b->event && a->mode == b->mode;
}

static uint64_t hash_trace(const struct trace *trace)
{
	return hash_combine((uint64_t)trace->path << 32 | trace->leaf_place,
			    (uint64_t)trace->event << 32 | trace->context);
}

static void merge_trace(struct trace_builder *builder, const struct trace *wanted)
{
	uint64_t hash = hash_trace(wanted);
	struct trace *trace = table_find(&builder->merged, hash, is_same_trace, wanted);

	if (trace) {
		trace->samples += wanted->samples;
		trace->period += wanted->period;
		return;
	}
	trace = arena_copy(&builder->traces->arena, wanted, sizeof(*wanted));
	table_insert(&builder->merged, hash, trace);
	vector_push(&builder->traces->all, trace);
}

static void merge_group(struct trace_builder *builder)
{
	struct pending_trace *end = builder->group + builder->group_size;

	for (struct pending_trace *next = builder->group; next < end; next++) {
		next->trace.path = path_builder_add(builder->paths, next->stack, next->path_hash);
		table_prefetch(&builder->merged, hash_trace(&next->trace));
	}
	for (const struct pending_trace *next = builder->group; next < end; next++)
		merge_trace(builder, &next->trace);
	builder->group_size = 0;
}

static bool is_selected_sample(const struct trace_builder *builder, const struct subject *subject)
{
	const struct histogram_settings *settings = builder->settings;
	const struct profile_task *task = builder->profile->tasks.items[subject->tally->task];

	return (!subject->tally->is_filtered || (!settings->children && !task->is_filtered)) &&
	       (!settings->zoom_thread || is_same_thread(settings->zoom_thread, task)) &&
	       (!settings->needs_parent || subject->parent);
}

static uint32_t find_context(struct trace_builder *builder, const struct subject *subject)
{
	struct traces *traces = builder->traces;
	uint32_t *known;

	if (!builder->contexts_by_task)
		return facets_intern(&traces->contexts, &traces->values, subject);
	known = &builder->contexts_by_task[subject->tally->task];
	if (!*known)
		*known = 1 + facets_intern(&traces->contexts, &traces->values, subject);
	return *known - 1;
}

static void add_tally(struct trace_builder *builder, const struct tally *tally)
{
	const struct histogram_settings *settings = builder->settings;
	const struct stack *stack = builder->profile->stacks.items[tally->stack];
	struct subject subject = { .tally = tally, .parent = find_parent(builder, stack) };
	struct trace trace = { .event = tally->event - settings->first_event,
			       .mode = tally->mode,
			       .samples = tally->samples,
			       .period = tally->period };
	struct total *total = &builder->traces->totals[trace.event];

	if (is_selected_sample(builder, &subject)) {
		trace.context = find_context(builder, &subject);
		trace.leaf_place = path_builder_leaf_place(builder->paths, tally->leaf);
		builder->group[builder->group_size++] =
			(struct pending_trace){ trace, stack,
						path_builder_prepare(builder->paths, stack) };
		if (builder->group_size == GROUP_SIZE)
			merge_group(builder);
	}
	if (!settings->is_relative || trace.leaf_place != PLACE_UNSELECTED) {
		total->samples += tally->samples;
		total->period += tally->period;
	}
}

static bool counts(const struct trace_builder *builder, const struct tally *tally)
{
	const struct histogram_settings *settings = builder->settings;
	const struct location *leaf = &builder->profile->locations.items[tally->leaf];

	return tally->event - settings->first_event < settings->event_count &&
	       (!settings->hides_unnamed || location_real_level(leaf)->function->name);
}

static void start_traces(struct traces *traces, const struct profile *profile,
			 const struct histogram_settings *settings)
{
	*traces = (struct traces){ .values = { .profile = profile, .settings = settings } };
	traces->totals = arena_alloc(&traces->arena, settings->event_count * sizeof(struct total));
	for (size_t i = 0; i < settings->keys.count; i++) {
		const struct sort_key *key = settings->keys.items[i];

		if (!key_is_sum(key))
			key_list_add(key_is_of_code(key) ? &traces->places.keys
							 : &traces->contexts.keys,
				     key);
	}
}

void traces_build(struct traces *traces, const struct profile *profile,
		  const struct histogram_settings *settings)
{
	struct trace_builder builder = {
		.traces = traces,
		.profile = profile,
		.settings = settings,
		.parent_verdicts = must_zalloc(profile->functions.count, sizeof(uint8_t)),
	};

	start_traces(traces, profile, settings);
	if (key_list_is_all(&traces->contexts.keys, SCOPE_THREAD))
		builder.contexts_by_task = must_zalloc(profile->tasks.count, sizeof(uint32_t));
	table_reserve(&builder.merged, profile->stacks.count);
	builder.paths = path_builder_new(traces);
	vector_for_each(tally, &profile->tallies) {
		if (counts(&builder, tally))
			add_tally(&builder, tally);
	}
	merge_group(&builder);
	path_builder_finish(builder.paths);
	free(builder.parent_verdicts);
	free(builder.contexts_by_task);
	table_free(&builder.merged);
}

void traces_free(struct traces *traces)
{
	key_values_free(&traces->values);
	facets_free(&traces->contexts);
	facets_free(&traces->places);
	vector_free(&traces->sites);
	free(traces->path_sites);
	free(traces->path_places);
	vector_free(&traces->all);
	arena_free(&traces->arena);
}
