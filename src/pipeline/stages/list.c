#include "pipeline/stages/list.h"

/* The census is of the samples as recorded, so counting precedes all that adds or drops any. */
/* clang-format off */
static stage_start_fn *const starts[] = {
	early_unfolding_start,
	stitching_start,
	lbr_stitching_start,
	tail_calling_start,
	preselecting_start,
	counting_start,
	unfolding_start,
	art_frames_start,
	parallelism_start,
	gating_start,
	waiting_start,
	selecting_start,
	cutting_start,
};
/* clang-format on */

void stage_list_start(struct stage_list *list, struct session *session,
		      const struct demand *of_consumer)
{
	struct stage stages[ARRAY_SIZE(starts)] = { 0 };
	size_t first = ARRAY_SIZE(starts);

	*list = (struct stage_list){ .demand = *of_consumer };
	/* Demand flows against the batches, so the last stage starts first. */
	for (size_t i = ARRAY_SIZE(starts); i--;)
		first -= starts[i](session, &list->demand, &stages[first - 1]);
	for (size_t i = first; i < ARRAY_SIZE(starts); i++) {
		vector_push(&list->all, stages[i]);
		list->demand.accepts_sums &= stages[i].accepts_sums;
	}
	while (list->first_in_order < list->all.count &&
	       !list->all.items[list->first_in_order].in_order)
		list->first_in_order++;
}

void stage_list_run(const struct stage_list *list, size_t first, size_t end, struct batch *batch,
		    unsigned worker)
{
	for (size_t i = first; i < end; i++)
		list->all.items[i].run(list->all.items[i].context, batch, worker);
}

void stage_list_finish(struct stage_list *list)
{
	vector_for_each(stage, &list->all)
		stage->finish(stage->context);
	vector_free(&list->all);
}
