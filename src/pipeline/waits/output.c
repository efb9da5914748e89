#include "pipeline/waits/output.h"

/* The stack's end is that of the part nearest to the root. */
static void add_stack(struct wait_output *output, const struct charge *charge, struct entry *entry)
{
	struct steps *steps = &output->made.steps;
	const struct stack_pile whole = { charge->stack, charge->above };

	entry->first_step = steps->all.count;
	for (const struct stack_pile *pile = &whole; pile; pile = pile->rest) {
		steps_append(steps, pile->top->steps, pile->top->depth);
		entry->end = entry->judgement.end = pile->top->end;
		entry->is_stitched |= pile->top->is_stitched;
	}
	entry->depth = steps->all.count - entry->first_step;
}

void wait_output_add(struct wait_output *output, const struct charge *charge)
{
	const struct session *session = output->session;
	const struct stack_view *self =
		charge->stack->leaf.frame ? charge->stack : charge->above->top;
	const struct event *off_cpu = charge->is_off_cpu ? output->off_cpu : NULL;
	unsigned states = session->options.waits.states;
	struct entry *entry;
	bool is_filtered;

	if ((states && !(states >> charge->state & 1)) || !(off_cpu || output->wall))
		return;
	is_filtered = !filter_passes_task(&session->filter, charge->task) ||
		      !leaf_filter_passes(&output->leaves, &session->filter, self->leaf.frame);
	if (is_filtered && !output->demand.filtered_samples)
		return;
	entry = vector_add(&output->made.entries);
	entry->record.kind = RECORD_SAMPLE;
	entry->record.event = off_cpu ? off_cpu : output->wall;
	entry->record.mode = self->mode;
	entry->record.time = charge->time;
	entry->record.pid = charge->task->pid;
	entry->record.tid = charge->task->tid;
	entry->record.cpu = charge->cpu;
	entry->record.sample.period = charge->duration;
	entry->sample.ip = self->leaf.address;
	entry->task = charge->task;
	entry->leaf = self->leaf;
	entry->is_filtered = is_filtered;
	entry->wait = (struct wait_facts){ charge->waker, charge->state, charge->has_no_time };
	entry->end = STACK_AS_RECORDED;
	entry->judgement = (struct stack_judgement){ STACK_AS_RECORDED, NULL };
	if (output->demand.stacks)
		add_stack(output, charge, entry);
	if (off_cpu && output->wall) {
		vector_push(&output->made.entries, *entry);
		vector_last(&output->made.entries)->record.event = output->wall;
	}
}

void wait_output_pass(struct wait_output *output, const struct batch *batch,
		      const struct entry *entry)
{
	const struct demand *demand = &output->demand;
	struct entry *kept;

	if (entry->record.kind != RECORD_SAMPLE) {
		if (demand->record_kinds >> entry->record.kind & 1)
			vector_push(&output->made.entries, *entry);
		return;
	}
	if (output->session->options.waits.view != WAITS_UNASKED ||
	    (entry->is_filtered &&
	     (!demand->filtered_samples ||
	      !filter_passes_record(&output->session->filter, &entry->record))))
		return;
	vector_push(&output->made.entries, *entry);
	kept = vector_last(&output->made.entries);
	kept->first_step = output->made.steps.all.count;
	kept->depth = demand->stacks ? entry->depth : 0;
	if (kept->depth)
		steps_append(&output->made.steps, batch_stack(batch, entry), kept->depth);
}

void wait_output_flush(struct wait_output *output, struct batch *batch)
{
	struct batch made = output->made;

	output->made.entries = batch->entries;
	output->made.steps = batch->steps;
	output->made.entries.count = output->made.steps.all.count = 0;
	batch->entries = made.entries;
	batch->steps = made.steps;
}

void wait_output_free(struct wait_output *output)
{
	vector_free(&output->made.entries);
	vector_free(&output->made.steps.all);
	leaf_filter_free(&output->leaves);
}
