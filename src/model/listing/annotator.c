#include "model/listing/annotator.h"

#include "locate/binary_set.h"

/* NULL if no symbol covers the location. */
static struct sampled_function *function_at(const struct annotator *annotator, uint32_t location)
{
	const struct profile_symbol *symbol = annotator->profile->locations.items[location].symbol;

	return symbol ? &annotator->functions[symbol->id] : NULL;
}

/* The binary lacks it if the profile had the name from elsewhere, such as another host's files. */
static const struct symbol *find_symbol(struct annotator *annotator, struct binary *binary,
					const struct profile_symbol *row)
{
	const struct symbol *own = binary_function_at(binary, row->start);
	struct symbol copy = {
		.start = row->start, .end = row->end, .name = row->name, .is_thumb = row->is_thumb
	};

	return own && own->start == row->start && own->end == row->end
		       ? own
		       : arena_copy(&annotator->arena, &copy, sizeof(copy));
}

static void add_function(struct annotator *annotator, const struct profile_symbol *row)
{
	struct sampled_function *sampled = &annotator->functions[row->id];

	sampled->function = row->function;
	sampled->binary = found_binary(annotator->binaries, row->binary);
	sampled->symbol = find_symbol(annotator, sampled->binary, row);
	table_put(&annotator->by_symbol, (uintptr_t)sampled->symbol, sampled);
}

/* Each archive has a symfs of its own, with the sources of its binaries. */
static void add_binary(struct annotator *annotator, const struct binary *binary)
{
	struct source_search search = annotator->options.sources;

	search.symfs = binary->set->options.symfs;
	search.symdirs = binary->set->options.symdirs;
	if (!annotator_sources(annotator, binary))
		table_put(&annotator->sources, (uintptr_t)search.symfs,
			  source_files_new(&search, annotator->options.notes));
	table_put(&annotator->landmarks, (uintptr_t)binary,
		  ARENA_NEW(&annotator->arena, struct landmarks));
}

static void add_origin(struct annotator *annotator, const struct profile_binary *row)
{
	uintptr_t key = (uintptr_t)found_binary(annotator->binaries, row);

	if (!table_get(&annotator->origins, key))
		table_put(&annotator->origins, key, (void *)row->recording);
}

static void add_tally(struct annotator *annotator, const struct tally *tally)
{
	struct sampled_function *sampled = function_at(annotator, tally->leaf);
	struct cost cost = { tally->samples, tally->period };

	if (!sampled)
		return;
	if (!sampled->costs) {
		sampled->costs =
			arena_alloc(&annotator->arena, annotator->event_count * sizeof(cost));
		vector_push(&annotator->hottest, sampled);
	}
	cost_add(&sampled->costs[tally->event], cost);
	vector_push(&sampled->own, tally);
}

static bool is_in_kernel(const struct profile *profile, uint32_t location)
{
	return binary_kind_is_kernel(profile->locations.items[location].binary->kind);
}

/* Each function of the stack is charged once, by a copy of the tally that has its call as the leaf.
 */
static void charge_callers(struct annotator *annotator, const struct tally *tally)
{
	const struct profile *profile = annotator->profile;
	const struct stack *stack = profile->stacks.items[tally->stack];

	for (uint32_t i = 0; i <= stack->depth; i++) {
		uint32_t location = i ? stack->locations[i - 1] : tally->leaf;
		struct sampled_function *sampled = function_at(annotator, location);
		struct tally *copy;

		/* The scheduler's frames are the same for every wait. */
		if (!sampled || sampled->last_charged == tally ||
		    (is_in_kernel(profile, location) && !is_in_kernel(profile, tally->leaf)))
			continue;
		sampled->last_charged = tally;
		copy = arena_copy(&annotator->arena, tally, sizeof(*tally));
		copy->leaf = location;
		add_tally(annotator, copy);
	}
}

static double largest_share(const struct annotator *annotator, const struct cost *costs)
{
	double share = 0;

	for (size_t i = 0; i < annotator->event_count; i++) {
		if (costs[i].period)
			share = MAX(share,
				    (double)costs[i].period / (double)annotator->totals[i].period);
	}
	return share;
}

static int compare_hottest_first(const void *left, const void *right)
{
	const struct sampled_function *a = *(struct sampled_function *const *)left;
	const struct sampled_function *b = *(struct sampled_function *const *)right;

	return a->share != b->share ? COMPARE(b->share, a->share) : COMPARE(a, b);
}

struct annotator *annotator_new(const struct profile *profile,
				const struct found_binaries *binaries,
				const struct annotator_options *options)
{
	struct annotator *annotator = NEW(struct annotator);

	annotator->profile = profile;
	annotator->binaries = binaries;
	annotator->options = *options;
	annotator->event_count = profile->events.count;
	annotator->totals = must_zalloc(annotator->event_count, sizeof(struct cost));
	annotator->objdump = objdump_new(&options->objdump);
	annotator->functions = must_zalloc(profile->symbols.count, sizeof(struct sampled_function));

	vector_for_each(binary, &binaries->by_id)
		add_binary(annotator, *binary);
	vector_for_each(row, &profile->binaries) {
		if ((*row)->namesake != *row) {
			add_origin(annotator, *row);
			add_origin(annotator, (*row)->namesake);
		}
	}
	vector_for_each(symbol, &profile->symbols)
		add_function(annotator, *symbol);
	vector_for_each(tally, &profile->tallies) {
		if (tally->is_filtered)
			continue;
		cost_add(&annotator->totals[tally->event],
			 (struct cost){ tally->samples, tally->period });
		(options->charges_callers ? charge_callers : add_tally)(annotator, tally);
	}
	block_table_build(profile, 0, (uint32_t)annotator->event_count, &annotator->blocks);
	vector_for_each(sampled, &annotator->hottest)
		(*sampled)->share = largest_share(annotator, (*sampled)->costs);
	vector_sort(&annotator->hottest, compare_hottest_first);
	return annotator;
}

void annotator_free(struct annotator *annotator)
{
	if (!annotator)
		return;
	for (size_t i = 0; i < annotator->profile->symbols.count; i++) {
		vector_free(&annotator->functions[i].own);
		vector_free(&annotator->functions[i].calling);
	}
	table_for_each(slot, &annotator->landmarks)
		landmarks_free(slot->item);
	objdump_free(annotator->objdump);
	table_for_each(slot, &annotator->sources)
		source_files_free(slot->item);
	table_free(&annotator->sources);
	table_free(&annotator->by_symbol);
	table_free(&annotator->landmarks);
	table_free(&annotator->origins);
	block_table_free(&annotator->blocks);
	vector_free(&annotator->hottest);
	arena_free(&annotator->arena);
	free(annotator->functions);
	free(annotator->totals);
	free(annotator);
}

/* Binaries that share an image share its symbols too. */
static bool is_in_binary(const void *item, const void *binary)
{
	return ((const struct sampled_function *)item)->binary == binary;
}

const struct sampled_function *annotator_function(const struct annotator *annotator,
						  const struct binary *binary,
						  const struct symbol *symbol)
{
	return table_find(&annotator->by_symbol, hash_number((uintptr_t)symbol), is_in_binary,
			  binary);
}

struct landmarks *annotator_landmarks(const struct annotator *annotator,
				      const struct binary *binary)
{
	return table_get(&annotator->landmarks, (uintptr_t)binary);
}

struct source_files *annotator_sources(const struct annotator *annotator,
				       const struct binary *binary)
{
	return table_get(&annotator->sources, (uintptr_t)binary->set->options.symfs);
}

const struct profile_recording *annotator_origin(const struct annotator *annotator,
						 const struct binary *binary)
{
	return table_get(&annotator->origins, (uintptr_t)binary);
}

void annotator_find_calls(struct annotator *annotator)
{
	const struct profile *profile = annotator->profile;

	if (!once_begin(&annotator->finding_calls))
		return;
	vector_for_each(tally, &profile->tallies) {
		const struct stack *stack = profile->stacks.items[tally->stack];

		for (uint32_t i = 1; !tally->is_filtered && i < stack->depth; i++) {
			struct sampled_function *caller =
				function_at(annotator, stack->locations[i]);

			if (caller &&
			    (!caller->calling.count || *vector_last(&caller->calling) != tally))
				vector_push(&caller->calling, tally);
		}
	}
	once_end(&annotator->finding_calls);
}
