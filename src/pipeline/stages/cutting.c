/* Cuts stacks at a function: --stop-bt leaves out its callers, and --ignore-callees its callees. */
#include "pipeline/stages/stage.h"
#include "unwind/frame_cache.h"
#include "unwind/frame_name.h"

struct cut {
	bool loses_callers, loses_callees;
};

struct cutting {
	const struct filter *filter;
	bool passes_stacks_on;
	struct frame_cache cuts;
};

static const struct cut *cut_at(struct cutting *cutting, const struct frame *frame)
{
	static const struct cut cuts[2][2] = { { { false, false }, { false, true } },
					       { { true, false }, { true, true } } };
	const struct cut *cut = frame_cache_get(&cutting->cuts, frame);
	bool loses_callers = false, loses_callees = false;
	struct frame_name name;

	if (cut)
		return cut;
	frame_name_find(frame, cutting->filter->hides_inlined ? NAME_SYMBOL : NAME_FUNCTIONS,
			&name);
	for (size_t i = 0; i < name.chain.count; i++) {
		const char *function = name.chain.frames[i].function;

		if (!function)
			continue;
		loses_callers |= string_set_has(&cutting->filter->outermost, function);
		loses_callees |= patterns_match(&cutting->filter->innermost, function);
	}
	cut = &cuts[loses_callers][loses_callees];
	frame_cache_put(&cutting->cuts, frame, cut);
	return cut;
}

static void cut_stack(struct cutting *cutting, const struct batch *batch, struct entry *entry)
{
	const struct step *stack = batch_stack(batch, entry);
	size_t first = 0, end = 0;

	for (bool is_cut = false; end < entry->depth && !is_cut; end++) {
		const struct cut *cut = cut_at(cutting, stack[end].frame);

		first = cut->loses_callees ? end : first;
		is_cut = cut->loses_callers;
	}
	if (first)
		entry->leaf = stack[first];
	entry->first_step += first;
	entry->depth = cutting->passes_stacks_on ? end - first : 0;
}

static void cut_batch(void *context, struct batch *batch, unsigned worker __attribute__((unused)))
{
	vector_for_each(entry, &batch->entries) {
		if (entry->record.kind == RECORD_SAMPLE && entry->depth)
			cut_stack(context, batch, entry);
	}
}

static void finish_cutting(void *context)
{
	struct cutting *cutting = context;

	frame_cache_free(&cutting->cuts);
	free(cutting);
}

bool cutting_start(struct session *session, struct demand *demand, struct stage *out)
{
	struct cutting *cutting;

	if (!session->filter.outermost.table.count && !session->filter.innermost.all.count)
		return false;
	cutting = NEW(struct cutting);
	cutting->filter = &session->filter;
	cutting->passes_stacks_on = demand->stacks;
	frame_cache_init(&cutting->cuts);
	demand->stacks = true;
	*out = (struct stage){
		.accepts_sums = true, .context = cutting, .run = cut_batch, .finish = finish_cutting
	};
	return true;
}
