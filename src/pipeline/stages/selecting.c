/* The filters that look at a whole stack: --focus and --ignore choose samples, --drop-frames edits
 * them. */
#include "pipeline/stages/stage.h"
#include "unwind/frame_name.h"

/* What the patterns say about a frame. These are bits. */
enum frame_verdict {
	FRAME_IS_JUDGED = 1 << 0,
	FRAME_IS_IN_FOCUS = 1 << 1,
	FRAME_IS_IGNORED = 1 << 2,
	FRAME_IS_DROPPED = 1 << 3, /* Wholly. frame_name_find() drops single inlined functions. */
};

struct frame_verdicts {
	VECTOR(uint8_t) by_frame;
	char own_cache_line[CACHE_LINE];
};

struct selecting {
	const struct session *session;
	bool drops_frames, passes_stacks_on;
	struct frame_verdicts *by_worker;
};

static uint8_t judge_frame(const struct filter *filter, const struct frame *frame)
{
	uint8_t verdict = FRAME_IS_JUDGED | FRAME_IS_DROPPED;
	struct frame_name name;

	frame_name_find_mangled(frame, NAME_FUNCTIONS, &name);
	for (size_t i = 0; i < name.chain.count; i++) {
		const char *mangled = name.chain.frames[i].function;
		const char *function = mangled ? binary_display_name(frame->binary, mangled) : NULL;
		bool is_shown = !filter->hides_inlined || i + 1 == name.chain.count;

		if (patterns_match(&filter->focus, function))
			verdict |= FRAME_IS_IN_FOCUS;
		if (patterns_match(&filter->ignored, function))
			verdict |= FRAME_IS_IGNORED;
		if (is_shown && !patterns_match(&filter->dropped, function))
			verdict &= ~FRAME_IS_DROPPED;
	}
	return verdict;
}

static uint8_t verdict_of(const struct filter *filter, struct frame_verdicts *known,
			  const struct frame *frame)
{
	while (known->by_frame.count <= frame->id)
		vector_push(&known->by_frame, 0);
	if (!known->by_frame.items[frame->id])
		known->by_frame.items[frame->id] = judge_frame(filter, frame);
	return known->by_frame.items[frame->id];
}

static bool is_selected(const struct filter *filter, struct frame_verdicts *known,
			const struct batch *batch, const struct entry *entry)
{
	unsigned verdicts = verdict_of(filter, known, entry->leaf.frame);

	for (size_t i = 0; i < entry->depth; i++)
		verdicts |= verdict_of(filter, known, batch_stack(batch, entry)[i].frame);
	return !(verdicts & FRAME_IS_IGNORED) &&
	       (!filter->focus.all.count || (verdicts & FRAME_IS_IN_FOCUS));
}

/* The new stack is appended, since entries may share one. The outermost frame stays if no other
 * does. */
static void drop_frames(const struct filter *filter, struct frame_verdicts *known,
			struct batch *batch, struct entry *entry)
{
	size_t first = batch->steps.all.count;

	for (size_t i = 0; i < entry->depth; i++) {
		struct step step = batch_stack(batch, entry)[i];

		if (!(verdict_of(filter, known, step.frame) & FRAME_IS_DROPPED) ||
		    (i + 1 == entry->depth && batch->steps.all.count == first))
			vector_push(&batch->steps.all, step);
	}
	entry->first_step = first;
	entry->depth = batch->steps.all.count - first;
	if (entry->depth && (verdict_of(filter, known, entry->leaf.frame) & FRAME_IS_DROPPED))
		entry->leaf = *batch_stack(batch, entry);
}

static void select_in_batch(void *context, struct batch *batch, unsigned worker)
{
	const struct selecting *selecting = context;
	const struct filter *filter = &selecting->session->filter;
	struct frame_verdicts *known = &selecting->by_worker[worker];
	size_t kept = 0;

	vector_for_each(entry, &batch->entries) {
		if (entry->record.kind == RECORD_SAMPLE) {
			if (!is_selected(filter, known, batch, entry))
				continue;
			if (selecting->drops_frames)
				drop_frames(filter, known, batch, entry);
			if (!selecting->passes_stacks_on)
				entry->depth = 0;
		}
		batch->entries.items[kept++] = *entry;
	}
	batch->entries.count = kept;
}

static void finish_selecting(void *context)
{
	struct selecting *selecting = context;

	for (unsigned i = 0; i < selecting->session->options.threads; i++)
		vector_free(&selecting->by_worker[i].by_frame);
	free(selecting->by_worker);
	free(selecting);
}

static bool start(struct session *session, struct demand *demand, bool drops_frames,
		  struct stage *out)
{
	struct selecting *selecting;

	if (!drops_frames && !filter_selects_by_stack(&session->filter))
		return false;
	selecting = NEW(struct selecting);
	*selecting = (struct selecting){
		.session = session,
		.drops_frames = drops_frames,
		.passes_stacks_on = demand->stacks,
		.by_worker = must_zalloc(session->options.threads, sizeof(struct frame_verdicts)),
	};
	demand->stacks = true;
	*out = (struct stage){ .accepts_sums = true,
			       .context = selecting,
			       .run = select_in_batch,
			       .finish = finish_selecting };
	return true;
}

bool selecting_start(struct session *session, struct demand *demand, struct stage *out)
{
	bool drops_frames = session->filter.dropped.all.count;

	if (drops_frames)
		session->binaries->dropped_functions = &session->filter.dropped;
	return start(session, demand, drops_frames, out);
}

/*
 * Choosing before the census makes that, and `doctor`, speak of the chosen samples. It is not done
 * if a later stage follows other records, as that one may need every sample to make sense of them.
 */
bool preselecting_start(struct session *session, struct demand *demand, struct stage *out)
{
	return !demand->record_kinds && start(session, demand, false, out);
}
