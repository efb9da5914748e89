#include "model/listing/annotator.h"

#include "locate/binary_set.h"

/* NULL if no symbol covers the location. */
static struct sampled_function *function_at(const struct annotator *annotator, uint32_t location)
{
	const struct function *function =
		location_real_level(&annotator->profile->locations.items[location])->function;

	return function->symbol ? &annotator->functions[function->id] : NULL;
}

static void add_tally(struct annotator *annotator, const struct tally *tally)
{
	struct sampled_function *sampled = function_at(annotator, tally->leaf);
	struct cost cost = { tally->samples, tally->period };

	cost_add(&annotator->totals[tally->event], cost);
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

	return a->share != b->share ? COMPARE(b->share, a->share)
				    : COMPARE(a->function->id, b->function->id);
}

struct annotator *annotator_new(const struct profile *profile,
				const struct annotator_options *options)
{
	struct annotator *annotator = NEW(struct annotator);

	annotator->profile = profile;
	annotator->options = *options;
	annotator->event_count = profile->session->info->events.count;
	annotator->totals = must_zalloc(annotator->event_count, sizeof(struct cost));
	annotator->objdump = objdump_new(&options->objdump);
	annotator->sources = source_files_new(&options->sources);
	annotator->binary_count = profile->session->binaries->binaries.count;
	annotator->landmarks = must_zalloc(annotator->binary_count, sizeof(struct landmarks));
	annotator->functions =
		must_zalloc(profile->functions.count, sizeof(struct sampled_function));

	vector_for_each(function, &profile->functions) {
		struct sampled_function *sampled = &annotator->functions[(*function)->id];

		sampled->function = *function;
		if ((*function)->symbol)
			table_put(&annotator->by_symbol, (uintptr_t)(*function)->symbol, sampled);
	}
	vector_for_each(tally, &profile->tallies) {
		if (!tally->is_filtered)
			add_tally(annotator, tally);
	}
	vector_for_each(sampled, &annotator->hottest)
		(*sampled)->share = largest_share(annotator, (*sampled)->costs);
	vector_sort(&annotator->hottest, compare_hottest_first);
	return annotator;
}

void annotator_free(struct annotator *annotator)
{
	if (!annotator)
		return;
	for (size_t i = 0; i < annotator->profile->functions.count; i++) {
		vector_free(&annotator->functions[i].own);
		vector_free(&annotator->functions[i].calling);
	}
	for (size_t i = 0; i < annotator->binary_count; i++)
		landmarks_free(&annotator->landmarks[i]);
	objdump_free(annotator->objdump);
	source_files_free(annotator->sources);
	table_free(&annotator->by_symbol);
	vector_free(&annotator->hottest);
	arena_free(&annotator->arena);
	free(annotator->landmarks);
	free(annotator->functions);
	free(annotator->totals);
	free(annotator);
}

const struct sampled_function *annotator_function(const struct annotator *annotator,
						  const struct symbol *symbol)
{
	return table_get(&annotator->by_symbol, (uintptr_t)symbol);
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
