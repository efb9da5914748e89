/* Names the functions of both sides alike, and adds their tallies up by path and by run. */
#include "model/compare/alignment.h"

#include "base/clock.h"
#include "model/compare/match_name.h"
#include "pipeline/dimension.h"
#include "profile/intern.h"

#define PERCENT 100.0
/* A timed wait has no sampling noise. It is given that of sampling at 1 kHz, as a floor. */
#define WAIT_RESOLUTION NANOSECONDS_PER_MILLISECOND

struct aligner {
	struct alignment *alignment;
	struct table names, paths;
	uint32_t *run_of_tally[SIDE_COUNT];
	VECTOR(uint32_t) wanted; /* The names of the stack whose path is being looked for. */
};

static bool is_same_name(const void *item, const void *key)
{
	const struct matched_name *a = item, *b = key;

	return a->is_kernel == b->is_kernel && string_equals(a->text, b->text);
}

static struct matched_name *add_name(struct alignment *alignment, struct matched_name name)
{
	name.id = (uint32_t)alignment->names.count;
	name.text = arena_strdup(&alignment->arena, name.text);
	vector_push(&alignment->names, arena_copy(&alignment->arena, &name, sizeof(name)));
	return *vector_last(&alignment->names);
}

/* Whether it has this build of a binary and no other, so that an address means one function. */
static bool has_build(const struct profile *profile, const struct profile_binary *wanted)
{
	bool has_it = false;

	vector_for_each(binary, &profile->binaries) {
		if (!string_equals((*binary)->name, wanted->name))
			continue;
		if ((*binary)->edition != wanted->edition ||
		    !build_id_equals(&(*binary)->build_id, &wanted->build_id))
			return false;
		has_it = true;
	}
	return has_it;
}

/* The binary plays no part, since programs and libraries are renamed from build to build. */
static void name_functions(struct aligner *aligner, enum side side)
{
	const struct profile *other = aligner->alignment->sides[!side].input.profile;
	struct aligned_side *own = &aligner->alignment->sides[side];
	AUTO_BUFFER struct buffer text = { 0 };

	own->name_of_function = must_zalloc(own->input.profile->functions.count, sizeof(uint32_t));
	vector_for_each(item, &own->input.profile->functions) {
		const struct function *function = *item;
		struct matched_name wanted = { .is_kernel = binary_kind_is_kernel(
						       function->binary->kind) },
				    *name;
		uint64_t hash;

		text.size = 0;
		if (function->is_found && has_build(other, function->binary) &&
		    has_build(own->input.profile, function->binary))
			buffer_format(&text, "%s [%s]", function->name, function->binary->name);
		else
			match_name_add(&text, function);
		wanted.text = buffer_string(&text);
		hash = hash_bytes(text.data, text.size);
		name = table_find(&aligner->names, hash, is_same_name, &wanted);
		if (!name) {
			name = add_name(aligner->alignment, wanted);
			table_insert(&aligner->names, hash, name);
		}
		if (!name->functions[side]) {
			name->functions[side] = function;
			name->is_runtime |= function_is_runtime(function);
		}
		own->name_of_function[function->id] = name->id;
	}
}

/*
 * Debug data often names an inlined template without its namespace, so only its file shows that it
 * is a library's. A function's lines can be those of code inlined into it, so all must agree.
 */
static void find_runtime_by_source(struct alignment *alignment, enum side side)
{
	enum {
		HAS_RUNTIME_LINES = 1,
		HAS_OWN_LINES = 2
	};
	const struct aligned_side *own = &alignment->sides[side];
	AUTO_FREE uint8_t *lines = must_zalloc(alignment->names.count, sizeof(*lines));

	vector_for_each(location, &own->input.profile->locations) {
		for (uint32_t i = 0; i < location->level_count; i++) {
			const struct level *level = &location->levels[i];
			uint8_t *seen = &lines[own->name_of_function[level->function->id]];

			if (level->file && !(*seen & HAS_OWN_LINES))
				*seen |= source_is_runtime(level->file) ? HAS_RUNTIME_LINES
									: HAS_OWN_LINES;
		}
	}
	vector_for_each(name, &alignment->names)
		(*name)->is_runtime |= lines[(*name)->id] == HAS_RUNTIME_LINES;
}

/* The key is the aligner. */
static bool is_same_path(const void *item, const void *key)
{
	const struct aligner *aligner = key;
	const struct aligned_path *path = &aligner->alignment->paths.items[item_as_index(item)];

	return path->recorded_depth == aligner->wanted.count &&
	       memcmp(path->recorded, aligner->wanted.items,
		      path->recorded_depth * sizeof(uint32_t)) == 0;
}

/* A side's locations as ids of names, innermost first. Those of location i start at first[i]. */
struct location_names {
	uint32_t *first;
	VECTOR(uint32_t) ids;
};

static struct location_names name_locations(const struct aligned_side *side)
{
	const struct profile *profile = side->input.profile;
	struct location_names names = { .first = must_zalloc(profile->locations.count + 1,
							     sizeof(uint32_t)) };

	vector_reserve(&names.ids, profile->locations.count + 1);
	for (size_t i = 0; i < profile->locations.count; i++) {
		const struct location *location = &profile->locations.items[i];

		for (uint32_t j = 0; j < location->level_count; j++)
			vector_push(&names.ids,
				    side->name_of_function[location->levels[j].function->id]);
		names.first[i + 1] = (uint32_t)names.ids.count;
	}
	return names;
}

/* Gives 1 + the path's index. */
static uint32_t intern_path(struct aligner *aligner, const struct location_names *names,
			    const struct stack *stack)
{
	struct alignment *alignment = aligner->alignment;
	size_t size;
	uint64_t hash;
	void *item;

	aligner->wanted.count = 0;
	for (uint32_t i = 0; i < stack->depth; i++) {
		const uint32_t *first = &names->first[stack->locations[i]];

		for (uint32_t j = first[0]; j < first[1]; j++)
			vector_push(&aligner->wanted, names->ids.items[j]);
	}
	if (!aligner->wanted.count)
		vector_push(&aligner->wanted, UNSHARED_NAME);
	size = aligner->wanted.count * sizeof(uint32_t);
	hash = hash_bytes(aligner->wanted.items, size);
	item = table_find(&aligner->paths, hash, is_same_path, aligner);
	if (item)
		return (uint32_t)(uintptr_t)item;
	vector_push(&alignment->paths,
		    (struct aligned_path){
			    .recorded = arena_copy(&alignment->arena, aligner->wanted.items, size),
			    .recorded_depth = (uint32_t)aligner->wanted.count });
	table_insert(&aligner->paths, hash, index_as_item(alignment->paths.count - 1));
	return (uint32_t)alignment->paths.count;
}

static bool has_runs(const struct profile *profile)
{
	vector_for_each(column, &profile->columns) {
		if (string_equals(column->name, DIMENSION_RUN))
			return true;
	}
	return false;
}

static double weight_of(const struct alignment *alignment, const struct tally *tally)
{
	return (double)(alignment->options.counts_samples ? tally->samples : tally->period);
}

/*
 * Numbers a side's runs from 0. A recording that has only other events is no run of this one, while
 * one without any sample is.
 */
static void number_runs(struct aligner *aligner, enum side side)
{
	struct aligned_side *own = &aligner->alignment->sides[side];
	const struct profile *profile = own->input.profile;
	struct table runs = { 0 }, sampled = { 0 };

	aligner->run_of_tally[side] = must_zalloc(profile->tallies.count, sizeof(uint32_t));
	for (size_t i = 0; i < profile->tallies.count; i++) {
		const struct tally *tally = &profile->tallies.items[i];
		uint64_t key = tally_cell(profile, tally, DIMENSION_RUN).number;

		if (!table_get(&sampled, key))
			table_put(&sampled, key, own);
		if (tally->event != own->input.event)
			continue;
		if (!table_get(&runs, key))
			table_put(&runs, key, index_as_item(runs.count));
		aligner->run_of_tally[side][i] = item_as_index(table_get(&runs, key));
	}
	if (has_runs(profile))
		own->empty_runs = profile->recordings.count - sampled.count;
	aligner->alignment->run_counts[side] = MAX(runs.count + own->empty_runs, 1);
	table_free(&runs);
	table_free(&sampled);
}

/* Finds each tally's path, and the runs' totals. */
static void place_tallies(struct aligner *aligner, enum side side)
{
	struct alignment *alignment = aligner->alignment;
	struct aligned_side *own = &alignment->sides[side];
	const struct profile *profile = own->input.profile;
	AUTO_FREE uint32_t *path_of_stack = must_zalloc(profile->stacks.count, sizeof(uint32_t));
	struct location_names names = name_locations(own);

	own->path_of_tally = must_zalloc(profile->tallies.count, sizeof(uint32_t));
	for (size_t i = 0; i < profile->tallies.count; i++) {
		const struct tally *tally = &profile->tallies.items[i];
		uint32_t run = aligner->run_of_tally[side][i] +
			       (side == SIDE_NEW ? (uint32_t)alignment->run_counts[SIDE_OLD] : 0);

		own->path_of_tally[i] = NO_PATH;
		if (tally->event != own->input.event || tally->is_filtered ||
		    !weight_of(alignment, tally))
			continue;
		if (!path_of_stack[tally->stack])
			path_of_stack[tally->stack] =
				intern_path(aligner, &names, profile->stacks.items[tally->stack]);
		own->path_of_tally[i] = path_of_stack[tally->stack] - 1;
		own->samples += tally->samples;
		aligner->run_of_tally[side][i] = run;
		alignment->run_totals[run] += weight_of(alignment, tally) * own->input.scale;
		alignment->paths.items[own->path_of_tally[i]].run_count++;
	}
	free(names.first);
	vector_free(&names.ids);
}

static void weigh_tallies(struct aligner *aligner, enum side side)
{
	struct alignment *alignment = aligner->alignment;
	struct aligned_side *own = &alignment->sides[side];
	const struct profile *profile = own->input.profile;
	double runs = (double)alignment->run_counts[side];

	own->weight_of_tally = must_zalloc(profile->tallies.count, sizeof(double));
	for (size_t i = 0; i < profile->tallies.count; i++) {
		const struct tally *tally = &profile->tallies.items[i];
		uint32_t run = aligner->run_of_tally[side][i];
		double weight = weight_of(alignment, tally), each, scale;
		struct aligned_path *path;

		if (own->path_of_tally[i] == NO_PATH)
			continue;
		path = &alignment->paths.items[own->path_of_tally[i]];
		scale = own->input.scale *
			(alignment->options.is_relative ? PERCENT / alignment->run_totals[run] : 1);
		each = weight / (double)MAX(tally->samples, 1);
		if (profile->events.items[tally->event]->is_thread_time &&
		    !alignment->options.counts_samples)
			each = MIN(each, WAIT_RESOLUTION);
		own->weight_of_tally[i] = weight * scale / runs;
		path->amount.mean[side] += own->weight_of_tally[i];
		path->amount.variance[side] += own->weight_of_tally[i] * each * scale / runs;
		path->runs[path->run_count++] = (struct run_weight){ run, weight * scale };
	}
}

static void add_up_totals(struct alignment *alignment)
{
	const struct amount *total = &alignment->total;
	double *grain = alignment->grain.of;

	vector_for_each(path, &alignment->paths)
		amount_add(&alignment->total, &path->amount, 1);
	for (size_t i = 0; alignment->options.is_relative && i < alignment_run_count(alignment);
	     i++)
		alignment->run_totals[i] = alignment->run_totals[i] > 0 ? PERCENT : 0;
	for (enum side side = 0; side < SIDE_COUNT; side++)
		grain[side] = total->mean[side] > 0 ? total->variance[side] / total->mean[side] : 0;
	/* A side without samples is taken to have been sampled like the other. */
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		if (grain[side] == 0)
			grain[side] = grain[!side] > 0 ? grain[!side] : 1;
	}
}

struct alignment *alignment_make(const struct compared_input inputs[SIDE_COUNT],
				 const struct alignment_options *options)
{
	struct alignment *alignment = NEW(struct alignment);
	struct aligner aligner = { .alignment = alignment };

	alignment->options = *options;
	add_name(alignment, (struct matched_name){ .text = "[all]", .is_runtime = true });
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		alignment->sides[side].input = inputs[side];
		alignment->sides[side].input.scale =
			inputs[side].scale > 0 ? inputs[side].scale : 1;
	}
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		number_runs(&aligner, side);
		name_functions(&aligner, side);
		find_runtime_by_source(alignment, side);
	}
	alignment->run_totals =
		arena_alloc(&alignment->arena, alignment_run_count(alignment) * sizeof(double));
	place_tallies(&aligner, SIDE_OLD);
	place_tallies(&aligner, SIDE_NEW);
	vector_for_each(path, &alignment->paths) {
		path->runs =
			arena_alloc(&alignment->arena, path->run_count * sizeof(struct run_weight));
		path->run_count = 0;
	}
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		weigh_tallies(&aligner, side);
		free(aligner.run_of_tally[side]);
	}
	add_up_totals(alignment);
	alignment_find_shared(alignment);
	table_free(&aligner.names);
	table_free(&aligner.paths);
	vector_free(&aligner.wanted);
	return alignment;
}

void alignment_free(struct alignment *alignment)
{
	if (!alignment)
		return;
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		free(alignment->sides[side].name_of_function);
		free(alignment->sides[side].path_of_tally);
		free(alignment->sides[side].weight_of_tally);
	}
	vector_free(&alignment->names);
	vector_free(&alignment->paths);
	arena_free(&alignment->arena);
	free(alignment);
}
