/* Makes samples of charges, and applies the filters that depend on the result. */
#pragma once

#include "pipeline/leaf_filter.h"
#include "pipeline/waits/charges.h"

struct wait_output {
	const struct session *session;
	struct demand demand;		    /* Of the stages that follow. */
	const struct event *off_cpu, *wall; /* Either may be NULL. */
	struct leaf_filter leaves;
	struct batch made; /* Only its entries and steps are used. */
};

/* Whether anything but the sum for each thread and stack will be looked at. */
static inline bool wait_output_is_detailed(const struct wait_output *output)
{
	const struct wait_options *options = &output->session->options.waits;

	return output->demand.timeline || output->demand.dimensions || options->follows ||
	       options->states;
}

void wait_output_add(struct wait_output *output, const struct charge *charge);
/* Keeps one of a batch's own entries, if the stages that follow want it. */
void wait_output_pass(struct wait_output *output, const struct batch *batch,
		      const struct entry *entry);
/* What was added since the last call replaces the batch's entries. */
void wait_output_flush(struct wait_output *output, struct batch *batch);
void wait_output_free(struct wait_output *output);
