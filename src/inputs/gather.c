#include "inputs/gather.h"

#include "inputs/side_by_side.h"

struct gatherer {
	const struct gather_plan *plan;
	struct gathered *out;
	atomic_size_t
		runs_started; /* Threads race for these numbers, which only tell runs apart. */
};

/* What one recording gives is itself a struct gathered, without binaries. */
static void *collect_part(void *context, struct session *session, struct error *err)
{
	struct gatherer *gatherer = context;
	const struct gather_plan *plan = gatherer->plan;
	struct profile_options options = plan->profile;
	struct gathered *part;

	if (plan->prepare && !plan->prepare(plan->context, session, &options, err))
		return NULL;
	part = NEW(struct gathered);
	if (plan->numbers_runs)
		profile_options_add(&options, dimension_run(gatherer->runs_started++));
	options.checks_callers |= plan->wants_verdict;
	part->profile = profile_collect(session, &options);
	if (plan->wants_verdict)
		part->verdict = verdict_make(session, part->profile);
	return part;
}

static bool add_part(void *context, const struct session *session, void *result)
{
	const struct gatherer *gatherer = context;
	const struct gather_plan *plan = gatherer->plan;
	struct gathered *out = gatherer->out, *part = result;

	if (out->profile) {
		profile_merge(out->profile, part->profile);
	} else {
		out->profile = part->profile;
		part->profile = NULL;
	}
	verdict_merge(&out->verdict, &part->verdict);
	if (plan->finish)
		plan->finish(plan->context, session);
	return plan->keeps_binaries && found_binaries_add(&out->binaries, out->profile, session);
}

static void free_gathered_part(void *part)
{
	gathered_free(part);
	free(part);
}

bool gather(struct input_reader *reader, const struct gather_plan *plan, struct gathered *out,
	    struct error *err)
{
	struct gatherer gatherer = { .plan = plan, .out = out };
	struct input_work work = { &gatherer, collect_part, add_part, free_gathered_part };

	*out = (struct gathered){ 0 };
	if (!input_reader_work_side_by_side(reader, &work, err))
		return false;
	profile_end_merging(out->profile);
	profile_mark_kernel_strays(out->profile);
	out->profile->name = profile_string(out->profile, reader->list->name);
	return true;
}

void gathered_free(struct gathered *gathered)
{
	verdict_free(&gathered->verdict);
	found_binaries_free(&gathered->binaries);
	profile_free(gathered->profile);
	gathered->profile = NULL;
}
