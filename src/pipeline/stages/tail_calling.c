/* With --tail-calls, puts back the functions that left the stack by a jump. */
#include "pipeline/stages/stage.h"

/* What a frame is as a callee, and what it has called. Most calls are settled by these alone. */
struct call_facts {
	const struct symbol *function; /* NULL if no tail call can be shown to lead there. */
	const struct symbol *called;   /* NULL unless it is a function of the same binary. */
	bool knows_function, knows_call;
	bool may_miss_frames; /* As a caller. */
};

struct restorer {
	VECTOR(struct call_facts) by_frame;
	struct table answers; /* By a hash of the question. */
	const struct space *space;
	uint64_t libraries; /* Of that space. Both hold for one batch. */
	struct steps stack;
	char own_cache_line[CACHE_LINE];
};

struct tail_calling {
	struct session *session;
	struct restorer *by_worker;
};

static struct call_facts *facts_of(struct restorer *restorer, const struct frame *frame)
{
	while (restorer->by_frame.count <= frame->id)
		vector_add(&restorer->by_frame);
	return &restorer->by_frame.items[frame->id];
}

static const struct symbol *function_of(struct restorer *restorer, const struct frame *frame)
{
	struct call_facts *facts = facts_of(restorer, frame);

	if (!facts->knows_function)
		facts->function = function_of_frame(frame).symbol;
	facts->knows_function = true;
	return facts->function;
}

static struct call_facts call_of(const struct session *session, struct restorer *restorer,
				 const struct frame *frame)
{
	struct call_facts *facts = facts_of(restorer, frame);
	struct destination called = { 0 };

	if (!facts->knows_call) {
		facts->may_miss_frames = session->pack || destination_of_call(frame, &called);
		facts->called = called.function;
		facts->knows_call = true;
	}
	return *facts;
}

static const struct tail_call_answer *ask(struct session *session, struct restorer *restorer,
					  struct tail_call_question question, uint64_t libraries)
{
	const struct frame *caller = question.caller;
	uint64_t hash = hash_combine(
		hash_combine((uint64_t)caller->id << 32 | question.callee.binary->index,
			     question.callee.symbol->start),
		libraries);
	const struct tail_call_answer *answer = table_find(&restorer->answers, hash, NULL, NULL);

	if (answer)
		return answer;
	question.caller =
		frame_table_get(&session->frames, caller->binary, caller->offset, caller->kind);
	answer = tail_call_answer(&session->tail_calls, &question, libraries, &session->frames);
	table_insert(&restorer->answers, hash, (void *)answer);
	return answer;
}

/* NULL if there are none. */
static const struct tail_frames *frames_between(struct session *session, struct restorer *restorer,
						const struct space *space,
						const struct frame *caller,
						const struct frame *callee)
{
	struct call_facts call = call_of(session, restorer, caller);
	struct tail_call_question question = { caller, { callee->binary, NULL }, space };
	const struct tail_call_answer *answer;

	if (!call.may_miss_frames)
		return NULL;
	question.callee.symbol = function_of(restorer, callee);
	if (!question.callee.symbol || question.callee.symbol == call.called)
		return NULL;
	answer = ask(session, restorer, question, 0);
	if (answer->depends_on_process) {
		if (!restorer->libraries || restorer->space != space)
			restorer->libraries = tail_call_libraries(restorer->space = space);
		answer = ask(session, restorer, question, restorer->libraries);
	}
	return answer->frames.all.count ? &answer->frames : NULL;
}

/* neighbours are the callee's step and then the caller's. */
static struct step place_in_process(struct frame *frame, const struct step *neighbours,
				    const struct space *space)
{
	for (const struct step *near = neighbours; near <= neighbours + 1; near++) {
		if (near->frame->binary == frame->binary)
			return (struct step){ frame,
					      near->address - near->frame->offset + frame->offset,
					      0 };
	}
	for (const struct mapping *mapping = space_find_from(space, 0); mapping;
	     mapping = space_find_from(space, mapping->end)) {
		uint64_t address = frame->offset - mapping->offset + mapping->start;

		if (mapping->binary == frame->binary && mapping->is_executable &&
		    mapping_holds(mapping, address))
			return (struct step){ frame, address, 0 };
	}
	return (struct step){ frame, frame->offset, 0 };
}

static void restore_stack(struct session *session, struct restorer *restorer, struct batch *batch,
			  struct entry *entry)
{
	const struct step *steps = batch_stack(batch, entry);
	const struct space *space = entry->view.user;
	struct steps *out = &restorer->stack;
	size_t copied = 0;

	out->all.count = 0;
	for (size_t i = 1; i < entry->depth; i++) {
		const struct tail_frames *missing = frames_between(
			session, restorer, space, steps[i].frame, steps[i - 1].frame);

		if (!missing || session->keeps_tail_calls_apart)
			continue;
		steps_append(out, steps + copied, i - copied);
		copied = i;
		for (size_t n = missing->all.count; n--;)
			vector_push(&out->all,
				    place_in_process(missing->all.items[n], &steps[i - 1], space));
	}
	if (!copied)
		return;
	steps_append(out, steps + copied, entry->depth - copied);
	if (out->all.count > session->options.max_depth)
		entry->end = entry->judgement.end = STACK_DEPTH_LIMIT;
	entry->first_step = batch->steps.all.count;
	entry->depth = MIN(out->all.count, session->options.max_depth);
	steps_append(&batch->steps, out->all.items, entry->depth);
}

static void restore_batch(void *context, struct batch *batch, unsigned worker)
{
	const struct tail_calling *stage = context;
	struct restorer *restorer = &stage->by_worker[worker];

	restorer->libraries = 0;
	vector_for_each(entry, &batch->entries) {
		if (entry->record.kind == RECORD_SAMPLE && entry->depth > 1)
			restore_stack(stage->session, restorer, batch, entry);
	}
}

static void finish_restoring(void *context)
{
	struct tail_calling *stage = context;

	for (unsigned i = 0; i < stage->session->options.threads; i++) {
		vector_free(&stage->by_worker[i].by_frame);
		vector_free(&stage->by_worker[i].stack.all);
		table_free(&stage->by_worker[i].answers);
	}
	free(stage->by_worker);
	free(stage);
}

bool tail_calling_start(struct session *session, struct demand *demand, struct stage *out)
{
	struct tail_calling *stage;

	if (!demand->stacks ||
	    !(session->options.restores_tail_calls || session->keeps_tail_calls_apart))
		return false;
	stage = NEW(struct tail_calling);
	stage->session = session;
	stage->by_worker = must_zalloc(session->options.threads, sizeof(struct restorer));
	*out = (struct stage){ .accepts_sums = true,
			       .context = stage,
			       .run = restore_batch,
			       .finish = finish_restoring };
	return true;
}
