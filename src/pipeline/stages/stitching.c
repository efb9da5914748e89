/* With --stitch, completes the stacks that outgrew their copy. */
#include "pipeline/stages/stage.h"
#include "unwind/stitch.h"

struct stitching {
	struct stitcher *stitcher;
	size_t max_depth;
	struct steps spare; /* The new stacks are written here, then swapped with the batch's. */
};

static void stitch_batch(void *context, struct batch *batch,
			 unsigned worker __attribute__((unused)))
{
	struct stitching *stitching = context;
	struct steps *out = &stitching->spare, unstitched = batch->steps;

	out->all.count = 0;
	vector_for_each(entry, &batch->entries) {
		size_t first = out->all.count;

		if (entry->record.kind != RECORD_SAMPLE || !entry->depth)
			continue;
		steps_append(out, batch_stack(batch, entry), entry->depth);
		if (stitcher_complete(stitching->stitcher, entry->task, out, first, entry->end,
				      stitching->max_depth)) {
			entry->is_stitched = true;
			entry->end = entry->judgement.culprit ? STACK_MAY_SKIP_FRAMES : STACK_WHOLE;
			entry->judgement.end = entry->end;
		}
		entry->first_step = first;
		entry->depth = out->all.count - first;
	}
	batch->steps = *out;
	*out = unstitched;
}

static void finish_stitching(void *context)
{
	struct stitching *stitching = context;

	stitcher_free(stitching->stitcher);
	vector_free(&stitching->spare.all);
	free(stitching);
}

bool stitching_start(struct session *session, struct demand *demand, struct stage *out)
{
	struct stitching *stitching;

	if (!session->options.stitches || !demand->stacks)
		return false;
	stitching = NEW(struct stitching);
	stitching->stitcher = stitcher_new();
	stitching->max_depth = session->options.max_depth;
	*out = (struct stage){ .in_order = true,
			       .context = stitching,
			       .run = stitch_batch,
			       .finish = finish_stitching };
	return true;
}
