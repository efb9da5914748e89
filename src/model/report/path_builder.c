/*
 * A location comes to a run of frames, one for each inlined function. A path is its stack's runs in
 * a row. Equal paths are found by their runs' numbers, and only then written out, on all threads.
 */
#include "model/report/path_builder.h"

#include "base/parallel.h"

#define PATHS_PER_JOB 256

struct path_step {
	uint32_t site, place;
};

/* In the call graphs' order. */
struct path_segment {
	uint32_t first_step, step_count;
};

struct expansion {
	uint32_t leaf_place;
	uint32_t run; /* 1 + its index; 0 until the location is needed. */
};

struct known_path {
	const struct stack *stack; /* The first that has it. */
	uint32_t start;
};

struct path_builder {
	struct traces *traces;
	const struct profile *profile;
	const struct histogram_settings *settings;

	struct expansion *expansions; /* By location. */
	uint32_t *places_by_function; /* 1 + a place; NULL if a function may have several. */
	uint32_t *sites_by_function;  /* The same, but a site's number is never 0. */
	uint32_t *runs_by_function;   /* Of one step. NULL unless both of those are there. */
	VECTOR(struct path_step) steps;
	VECTOR(struct path_segment) runs;
	const struct stack *wanted; /* While its path is looked for. */
	VECTOR(struct known_path *) paths;
	uint32_t *starts_by_stack;
	uint32_t next_start;

	struct table sites, known_runs, known_paths; /* The second holds 1 + an index. */
	struct arena arena;
};

struct site_entry {
	uint32_t number;
	struct key_value position; /* What tells this site from the others. */
};

static bool is_selected_function(const struct path_builder *builder,
				 const struct function *function)
{
	const struct histogram_settings *settings = builder->settings;
	/* With children, the filters pick samples, and those keep all their callers. */
	bool passes = settings->children || !function->is_filtered;

	return passes &&
	       (!settings->zoom_binary ||
		settings->zoom_binary->namesake == function->binary->namesake) &&
	       (!settings->name_part ||
		(function->name && strstr(function->name, settings->name_part)));
}

static uint32_t work_out_place(struct path_builder *builder, struct spot spot)
{
	bool is_selected = is_selected_function(builder, spot.level->function) ||
			   (key_list_needing(&builder->settings->keys, NEEDS_INLINES) &&
			    is_selected_function(builder, spot.inner->function));

	return is_selected ? facets_intern(&builder->traces->places, &builder->traces->values,
					   &(struct subject){ .spot = spot })
			   : PLACE_UNSELECTED;
}

static uint32_t find_place(struct path_builder *builder, struct spot spot)
{
	uint32_t *known;

	if (!builder->places_by_function)
		return work_out_place(builder, spot);
	known = &builder->places_by_function[spot.level->function->id];
	if (!*known)
		*known = 1 + work_out_place(builder, spot);
	return *known - 1;
}

static bool is_same_site(const void *item, const void *position)
{
	return key_value_equals(&((const struct site_entry *)item)->position, position);
}

static uint32_t add_site(struct path_builder *builder, struct spot spot)
{
	vector_push(&builder->traces->sites, spot);
	return (uint32_t)builder->traces->sites.count - 1;
}

/* By source line, all of a function's code that has no line is one site. */
static struct key_value site_position(const struct histogram_settings *settings, struct spot spot)
{
	struct key_value line;

	if (settings->site_key == SITE_ADDRESS)
		return (struct key_value){ .identity = (uintptr_t)spot.level };
	line = spot_source_line(&spot, settings->full_source_path);
	if (line.type != VALUE_SOURCE_LINE || !spot.level->function->name)
		line = value_of_text(NULL);
	line.identity = spot.level->function->id;
	return line;
}

static uint32_t find_site_within_function(struct path_builder *builder, struct spot spot)
{
	struct site_entry wanted = { .position = site_position(builder->settings, spot) };
	uint64_t hash = key_value_hash(&wanted.position);
	struct site_entry *entry =
		table_find(&builder->sites, hash, is_same_site, &wanted.position);

	if (!entry) {
		wanted.number = add_site(builder, spot);
		entry = arena_copy(&builder->arena, &wanted, sizeof(wanted));
		table_insert(&builder->sites, hash, entry);
	}
	return entry->number;
}

static uint32_t find_site(struct path_builder *builder, struct spot spot)
{
	uint32_t *known;

	if (!builder->sites_by_function)
		return find_site_within_function(builder, spot);
	known = &builder->sites_by_function[spot.level->function->id];
	if (!*known)
		*known = add_site(builder, spot);
	return *known;
}

/* The key is the builder, whose last run is the wanted one. */
static bool is_same_run(const void *item, const void *key)
{
	const struct path_builder *builder = key;
	const struct path_segment *a = &builder->runs.items[(uintptr_t)item - 1],
				  *b = vector_last(&builder->runs);

	return a->step_count == b->step_count &&
	       memcmp(builder->steps.items + a->first_step, builder->steps.items + b->first_step,
		      a->step_count * sizeof(struct path_step)) == 0;
}

/* For the last run, which may be that one itself. */
static uint32_t find_first_equal_run(struct path_builder *builder, struct path_segment run)
{
	uint64_t hash = hash_bytes(builder->steps.items + run.first_step,
				   run.step_count * sizeof(struct path_step));
	void *item = table_find(&builder->known_runs, hash, is_same_run, builder);

	if (item)
		return (uint32_t)(uintptr_t)item;
	table_insert(&builder->known_runs, hash, (void *)builder->runs.count);
	return (uint32_t)builder->runs.count;
}

/* Takes the steps from first on back if they are no new run. Gives 1 + the run's index. */
static uint32_t intern_run(struct path_builder *builder, size_t first,
			   const struct function *function)
{
	struct path_segment run = { (uint32_t)first, (uint32_t)(builder->steps.count - first) };
	uint32_t number;

	vector_push(&builder->runs, run);
	if (run.step_count == 1 && builder->runs_by_function) {
		if (!builder->runs_by_function[function->id])
			builder->runs_by_function[function->id] = (uint32_t)builder->runs.count;
		number = builder->runs_by_function[function->id];
	} else {
		number = find_first_equal_run(builder, run);
	}
	if (number < builder->runs.count) {
		builder->runs.count--;
		builder->steps.count = first;
	}
	return number;
}

static bool wants_paths(const struct histogram_settings *settings)
{
	return settings->children || settings->call_graphs;
}

static struct expansion expand(struct path_builder *builder, const struct location *location)
{
	const struct histogram_settings *settings = builder->settings;
	struct spot whole = spot_of_location(location);
	uint32_t count = settings->inlines ? location->level_count : 1;
	uint32_t leaf_place = find_place(builder, whole);
	size_t first = builder->steps.count;

	if (!wants_paths(settings) || (settings->hides_unnamed && !whole.level->function->name))
		count = 0;
	for (uint32_t i = 0; i < count; i++) {
		const struct level *level =
			&location->levels[settings->callers_first ? count - 1 - i : i];
		struct spot spot = count > 1 ? (struct spot){ location, level, level } : whole;
		struct path_step step = { .site = find_site(builder, spot) };

		if (settings->children)
			step.place = count > 1 ? find_place(builder, spot) : leaf_place;
		vector_push(&builder->steps, step);
	}
	return (struct expansion){ leaf_place, intern_run(builder, first, whole.level->function) };
}

static inline struct expansion expansion_of(struct path_builder *builder, uint32_t location)
{
	if (!builder->expansions[location].run)
		builder->expansions[location] =
			expand(builder, &builder->profile->locations.items[location]);
	return builder->expansions[location];
}

uint32_t path_builder_leaf_place(struct path_builder *builder, uint32_t location)
{
	return expansion_of(builder, location).leaf_place;
}

/* In the call graphs' order. */
static inline uint32_t location_at(const struct path_builder *builder, const struct stack *stack,
				   uint32_t position)
{
	return stack->locations[builder->settings->callers_first ? stack->depth - 1 - position
								 : position];
}

static inline uint32_t run_at(const struct path_builder *builder, const struct stack *stack,
			      uint32_t position)
{
	return builder->expansions[location_at(builder, stack, position)].run;
}

static bool needs_path(const struct path_builder *builder, const struct stack *stack)
{
	return wants_paths(builder->settings) && !builder->starts_by_stack[stack->id];
}

uint64_t path_builder_prepare(struct path_builder *builder, const struct stack *stack)
{
	uint64_t hash = stack->depth;

	if (!needs_path(builder, stack))
		return 0;
	for (uint32_t i = 0; i < stack->depth; i++)
		hash = hash_number(hash +
				   expansion_of(builder, location_at(builder, stack, i)).run);
	table_prefetch(&builder->known_paths, hash);
	return hash;
}

/* The key is the builder. */
static bool is_same_path(const void *item, const void *key)
{
	const struct path_builder *builder = key;
	const struct stack *stack = ((const struct known_path *)item)->stack;
	bool is_same = stack->depth == builder->wanted->depth;

	for (uint32_t i = 0; is_same && i < stack->depth; i++)
		is_same = run_at(builder, stack, i) == run_at(builder, builder->wanted, i);
	return is_same;
}

static const struct known_path *intern_path(struct path_builder *builder, const struct stack *stack,
					    uint64_t hash)
{
	struct known_path *path;

	builder->wanted = stack;
	path = table_find(&builder->known_paths, hash, is_same_path, builder);
	if (path)
		return path;
	path = arena_copy(&builder->arena, &(struct known_path){ stack, builder->next_start },
			  sizeof(*path));
	table_insert(&builder->known_paths, hash, path);
	vector_push(&builder->paths, path);
	for (uint32_t i = 0; i < stack->depth; i++)
		builder->next_start +=
			builder->runs.items[run_at(builder, stack, i) - 1].step_count;
	builder->next_start++;
	return path;
}

uint32_t path_builder_add(struct path_builder *builder, const struct stack *stack, uint64_t hash)
{
	if (needs_path(builder, stack))
		builder->starts_by_stack[stack->id] = intern_path(builder, stack, hash)->start;
	return builder->starts_by_stack[stack->id];
}

struct path_builder *path_builder_new(struct traces *traces)
{
	const struct profile *profile = traces->values.profile;
	struct path_builder *builder = NEW(struct path_builder);

	*builder = (struct path_builder){
		.traces = traces,
		.profile = profile,
		.settings = traces->values.settings,
		.expansions = must_zalloc(profile->locations.count, sizeof(struct expansion)),
		.starts_by_stack = must_zalloc(profile->stacks.count, sizeof(uint32_t)),
		.next_start = 1, /* Path 0 is the empty one. */
	};
	vector_reserve(&builder->steps, 1);
	if (key_list_is_all(&traces->places.keys, SCOPE_FUNCTION))
		builder->places_by_function =
			must_zalloc(profile->functions.count, sizeof(uint32_t));
	if (builder->settings->site_key == SITE_FUNCTION)
		builder->sites_by_function =
			must_zalloc(profile->functions.count, sizeof(uint32_t));
	if (builder->places_by_function && builder->sites_by_function)
		builder->runs_by_function = must_zalloc(profile->functions.count, sizeof(uint32_t));
	if (wants_paths(builder->settings))
		table_reserve(&builder->known_paths, profile->stacks.count);
	/* These take the numbers PLACE_UNSELECTED and PATH_END. */
	vector_push(&traces->places.all, NULL);
	vector_push(&traces->sites, (struct spot){ 0 });
	return builder;
}

static void write_path(const struct path_builder *builder, const struct known_path *path)
{
	uint32_t *sites = builder->traces->path_sites + path->start;
	uint32_t *places = builder->traces->path_places + path->start;

	for (uint32_t i = 0; i < path->stack->depth; i++) {
		struct path_segment run = builder->runs.items[run_at(builder, path->stack, i) - 1];
		const struct path_step *steps = builder->steps.items + run.first_step;

		for (uint32_t j = 0; j < run.step_count; j++) {
			*sites++ = steps[j].site;
			*places++ = steps[j].place;
		}
	}
}

static void write_paths(void *context, size_t job, unsigned worker __attribute__((unused)))
{
	const struct path_builder *builder = context;

	for (size_t i = job * PATHS_PER_JOB;
	     i < MIN((job + 1) * PATHS_PER_JOB, builder->paths.count); i++)
		write_path(builder, builder->paths.items[i]);
}

void path_builder_finish(struct path_builder *builder)
{
	size_t size = (size_t)builder->next_start + PATH_BLOCK;

	/* What is not written stays PATH_END. */
	builder->traces->path_sites = must_zalloc(size, sizeof(uint32_t));
	builder->traces->path_places = must_zalloc(size, sizeof(uint32_t));
	parallel_for(builder->settings->threads,
		     (builder->paths.count + PATHS_PER_JOB - 1) / PATHS_PER_JOB, write_paths,
		     builder);

	free(builder->expansions);
	free(builder->places_by_function);
	free(builder->sites_by_function);
	free(builder->runs_by_function);
	free(builder->starts_by_stack);
	vector_free(&builder->steps);
	vector_free(&builder->runs);
	vector_free(&builder->paths);
	table_free(&builder->sites);
	table_free(&builder->known_runs);
	table_free(&builder->known_paths);
	arena_free(&builder->arena);
	free(builder);
}
