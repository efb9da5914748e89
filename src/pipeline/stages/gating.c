/* --switch-on and --switch-off: a sample of one event lets samples through, and one of another
 * stops them. */
#include "pipeline/stages/stage.h"

struct gate {
	const struct filter *filter;
	bool is_open;
};

static bool passes(struct gate *gate, const struct event *event)
{
	if (event != (gate->is_open ? gate->filter->closing_event : gate->filter->opening_event))
		return gate->is_open;
	gate->is_open = !gate->is_open;
	return gate->filter->shows_gate_samples;
}

static void gate_batch(void *context, struct batch *batch, unsigned worker __attribute__((unused)))
{
	size_t kept = 0;

	vector_for_each(entry, &batch->entries) {
		if (entry->record.kind != RECORD_SAMPLE || passes(context, entry->record.event))
			batch->entries.items[kept++] = *entry;
	}
	batch->entries.count = kept;
}

bool gating_start(struct session *session, struct demand *demand, struct stage *out)
{
	const struct filter *filter = &session->filter;
	struct gate *gate;

	if (!filter->opening_event && !filter->closing_event)
		return false;
	gate = NEW(struct gate);
	*gate = (struct gate){ filter, .is_open = !filter->opening_event };
	/* Any thread's sample moves the gate. */
	demand->filtered_samples = true;
	*out = (struct stage){
		.in_order = true, .context = gate, .run = gate_batch, .finish = free
	};
	return true;
}
