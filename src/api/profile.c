#include "api/profile.h"

#include "api/call.h"
#include "api/frame.h"
#include "cli/analysis.h"
#include "cli/options/wait_options.h"
#include "model/labels.h"

static bool collect(struct call *call, struct profile **out)
{
	struct gather_plan plan = {
		.profile = { .stacks = true,
			     .detail = arguments_flag(&call->args, "inline", true) ? NAME_INLINES
										   : NAME_SYMBOL },
	};
	struct analysis analysis;
	bool ok;

	if (waits_are_asked(&call->args))
		profile_options_add(&plan.profile, dimension_state);
	ok = analysis_open(&analysis, &call->args, NULL, &call->notes, &call->error) &&
	     analysis_gather(&analysis, &plan, &call->error);
	*out = analysis.gathered.profile;
	analysis.gathered.profile = NULL;
	return analysis_close(&analysis, ok, &call->error);
}

enum reperf_code reperf_collect(struct reperf_job *job, const struct reperf_input *input,
				struct reperf_profile **out)
{
	struct reperf_profile *profile = NEW(struct reperf_profile);
	struct call call;
	bool ok =
		call_start(&call, job, &reading_command, input) && collect(&call, &profile->tables);
	enum reperf_code code = call_finish(&call, ok);

	*out = code ? NULL : profile;
	if (code)
		reperf_profile_free(profile);
	return code;
}

void reperf_profile_free(struct reperf_profile *profile)
{
	if (profile)
		profile_free(profile->tables);
	free(profile);
}

void reperf_profile_merge(struct reperf_profile *into, const struct reperf_profile *part)
{
	profile_merge(into->tables, part->tables);
}

struct function_cost {
	const struct label *label;
	const struct tally *last; /* That was counted, so that recursion counts once. */
	struct reperf_function sums;
};

static void add_tally(struct function_cost *costs, const struct label_path *path,
		      const struct tally *tally)
{
	vector_for_each(id, &path->ids) {
		struct function_cost *cost = &costs[*id];

		if (id == vector_last(&path->ids)) {
			cost->sums.self_samples += tally->samples;
			cost->sums.self_period += tally->period;
		}
		if (cost->last == tally)
			continue;
		cost->last = tally;
		cost->sums.total_samples += tally->samples;
		cost->sums.total_period += tally->period;
	}
}

static int compare_costs(const void *first, const void *second)
{
	const struct function_cost *a = first, *b = second;

	return COMPARE(b->sums.self_period, a->sums.self_period) ?:
	       COMPARE(b->sums.total_period, a->sums.total_period) ?: COMPARE(a->label->id, b->label->id);
}

/* One for each label, the highest first. The caller frees the result. */
static struct function_cost *add_up_event(const struct labels *labels, uint32_t event)
{
	struct function_cost *costs = must_zalloc(labels->all.count, sizeof(*costs));
	struct label_path path = { 0 };

	vector_for_each(label, &labels->all)
		costs[(*label)->id].label = *label;
	vector_for_each(tally, &labels->profile->tallies) {
		if (tally->event != event)
			continue;
		labels_of_stack(labels, tally->stack, &path);
		add_tally(costs, &path, tally);
	}
	vector_free(&path.ids);
	qsort(costs, labels->all.count, sizeof(*costs), compare_costs);
	return costs;
}

void reperf_profile_functions(const struct reperf_profile *profile,
			      void (*visit)(void *context, const struct reperf_function *function),
			      void *context)
{
	struct arena texts = { 0 };
	struct labels labels;

	labels_init(&labels, profile->tables, MATCH_NAME_AND_PLACE);
	vector_for_each(event, &profile->tables->events) {
		AUTO_FREE struct function_cost *costs = add_up_event(&labels, (*event)->id);
		const char *event_name = printable_copy(&texts, (*event)->name);

		for (struct function_cost *cost = costs; cost < costs + labels.all.count; cost++) {
			if (!cost->last)
				continue;
			cost->sums.event = event_name;
			cost->sums.label = printable_copy(&texts, cost->label->name);
			cost->sums.binary =
				printable_copy(&texts, cost->label->function->binary->path);
			cost->sums.is_inlined = cost->label->kind == LABEL_INLINED;
			visit(context, &cost->sums);
		}
	}
	labels_free(&labels);
	arena_free(&texts);
}
