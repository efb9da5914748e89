/*
 * A step between unwinding and the consumer. It gets each batch, and may change stacks, drop
 * entries and add them. To add a stage, write its start function and give it a row in list.c.
 *
 * A stack is a range of the batch's steps. To shorten one, edit it in place; to lengthen it,
 * append the new stack to the steps and point the entry there.
 */
#pragma once

#include "pipeline/batch.h"

struct stage {
	/*
	 * It needs the batches one at a time and in the recording's order. All that comes after
	 * such a stage is serial too. Otherwise run is called on all threads at once.
	 */
	bool in_order;
	/* It judges a sample by its thread and stack alone, and counts it by entry_samples(). */
	bool accepts_sums;
	void *context;

	/* worker is below the session's thread count. */
	void (*run)(void *context, struct batch *batch, unsigned worker);
	/*
	 * After the last batch: adds to an empty one what the stage has held back, for the stages
	 * after it. It is called again for as long as it returns true. Only a stage that runs in
	 * order may have one.
	 */
	bool (*drain)(void *context, struct batch *batch);
	/* Leaves its counts and notes with the session, and frees the context. */
	void (*finish)(void *context);
};

/*
 * Fills *out, or returns false if the session has no use for the stage. demand is what the later
 * stages and the consumer want. A stage may ask for more there, and then takes out of each batch
 * the entries that only it wanted.
 */
typedef bool stage_start_fn(struct session *session, struct demand *demand, struct stage *out);

stage_start_fn stitching_start, preselecting_start, selecting_start, counting_start, waiting_start;
stage_start_fn early_unfolding_start, unfolding_start, parallelism_start;
stage_start_fn tail_calling_start;
stage_start_fn gating_start, cutting_start;
stage_start_fn art_frames_start, lbr_stitching_start;
