/*
 * Each step of a walk waits for the stack's word, and if the caller is not a recent one, for the
 * table's slot and then the frame. So several walks go in step, and each prefetches while the
 * others have their turn.
 */
#include "base/prefetch.h"
#include "unwind/walk.h"

struct short_walk {
	struct unwind_job *job;
	size_t with_leaf; /* The count of steps. */
	bool is_at_leaf;

	/* What short rules track. An unknown value is 0. */
	uint64_t bases[3]; /* The stack pointer, then the frame pointers. */
	uint64_t link;

	/* Of the step that is under way. */
	struct short_rule rule;
	uint64_t cfa, address, offset;
	struct binary *binary;
	struct recent_caller *caller; /* Where it is, if it is a recent one. */

	struct walk walk;
};

/* The functions that give a bool say whether the walk goes on. */
static bool end_at(struct short_walk *w, enum stack_end end)
{
	w->job->end = end;
	return false;
}

static bool end_with_general_walk(struct short_walk *w)
{
	struct unwinder *unwinder = w->walk.unwinder;

	unwinder->out->all.count = w->with_leaf;
	unwinder->counts.general_walks++;
	w->job->end = walk_general(&w->walk);
	if (w->walk.skipping && w->job->end == STACK_WHOLE)
		w->job->end = STACK_MAY_SKIP_FRAMES;
	/* A stack that outgrew its copy may yet be completed. */
	if (w->job->end == STACK_MAY_SKIP_FRAMES || w->job->end == STACK_COPY_TOO_SMALL)
		w->job->judgement.culprit = w->walk.skipping;
	/* Here it is some code that needs more registers, not the sample that has none. */
	if (w->job->end == STACK_NO_USER_REGISTERS)
		w->job->judgement.culprit = vector_last(&unwinder->out->all)->frame->binary;
	return false;
}

static inline uint64_t slot_address(const struct short_walk *w, int64_t slot)
{
	return w->cfa + (uint64_t)(slot * SLOT_UNIT);
}

ALWAYS_INLINE bool begin_step(struct short_walk *w, struct short_rule rule)
{
	const struct stack_copy *stack = &w->walk.stack;

	if (rule.kind != RULE_SHORT)
		return rule.kind == RULE_OUTERMOST ? end_at(w, STACK_WHOLE)
						   : end_with_general_walk(w);
	w->rule = rule;
	w->cfa = w->bases[rule.base] + (uint64_t)rule.cfa_offset;
	if (!w->bases[rule.base] || w->cfa - w->walk.arch->cfa_bias < w->bases[0] + !w->is_at_leaf)
		return end_with_general_walk(w);
	prefetch_at(stack->bytes.data,
		    (uintptr_t)(slot_address(w, rule.return_slot) - stack->start));
	prefetch_at(stack->bytes.data,
		    (uintptr_t)(slot_address(w, rule.first_fp_slot) - stack->start));
	return true;
}

static inline void restore_slot(const struct short_walk *w, int64_t slot, uint64_t *value)
{
	uint64_t address = slot_address(w, slot);

	if (slot == SLOT_LOST)
		*value = 0;
	/* Below the copy, an epilogue has popped the slot into the register already. */
	else if (slot != SLOT_NOT_SAVED && address >= w->walk.stack.start)
		stack_read(&w->walk.stack, address, value);
}

static inline bool read_caller(struct short_walk *w)
{
	struct short_rule rule = w->rule;
	const struct mapping *mapping;
	uint64_t pc = w->link;

	if (rule.return_slot == SLOT_NOT_SAVED) {
		if (!pc)
			return end_with_general_walk(w);
	} else if (!stack_read(&w->walk.stack, slot_address(w, rule.return_slot), &pc)) {
		return w->is_at_leaf
			       ? end_with_general_walk(w)
			       : end_at(w, walk_end_outside_copy(
						   &w->walk, slot_address(w, rule.return_slot)));
	}
	restore_slot(w, rule.first_fp_slot, &w->bases[1]);
	restore_slot(w, rule.second_fp_slot, &w->bases[2]);
	w->bases[0] = w->cfa - w->walk.arch->cfa_bias;
	w->link = 0;
	pc &= w->walk.code_bits;
	w->address = pc - 1;
	mapping = unwinder_user_mapping(w->walk.unwinder, w->address);
	if (!mapping || !mapping->is_executable)
		return pc || rule.is_guess || w->is_at_leaf ? end_with_general_walk(w)
							    : end_at(w, STACK_WHOLE);
	w->binary = mapping->binary;
	w->offset = w->address - mapping->start + mapping->offset;
	w->caller = &w->walk.unwinder->recent_callers
			     ->walked[frame_hash(w->binary, w->offset) % RECENT_CALLERS];
	prefetch(w->caller);
	return true;
}

static const struct recent_caller *look_up_caller(const struct short_walk *w)
{
	struct unwinder *unwinder = w->walk.unwinder;
	struct frame *frame = frame_table_get(unwinder->frames, w->binary, w->offset, FRAME_CALLER);

	*w->caller = (struct recent_caller){ w->binary, w->offset, frame,
					     unwinder_rule(unwinder, w->walk.arch, frame) };
	return w->caller;
}

ALWAYS_INLINE bool push_caller(struct short_walk *w, const struct recent_caller *caller)
{
	if (!unwinder_push(w->walk.unwinder,
			   (struct step){ caller->frame, w->address, w->bases[0] }))
		return end_at(w, STACK_DEPTH_LIMIT);
	if (w->rule.is_guess && !walk_caller_follows_call(&w->walk))
		return end_with_general_walk(w);
	w->is_at_leaf = false;
	return begin_step(w, caller->rule);
}

static bool start(struct short_walk *w, struct unwind_job *job)
{
	const struct walk *walk = &w->walk;

	if (!walk_start(&w->walk, job))
		return false;
	w->job = job;
	w->with_leaf = job->out->all.count;
	w->is_at_leaf = true;
	w->bases[0] = walk->stack.start;
	w->bases[1] = walk_leaf_value(walk, walk->arch->frame_pointers[0]);
	w->bases[2] = walk_leaf_value(walk, walk->arch->frame_pointers[1]);
	w->link = walk_leaf_value(walk, walk->arch->link);
	return begin_step(
		w, unwinder_rule(walk->unwinder, walk->arch, vector_last(&job->out->all)->frame));
}

void walk_short(struct unwind_job *const *jobs, size_t count)
{
	struct short_walk walks[MOST_UNWIND_JOBS], *going[MOST_UNWIND_JOBS],
		*missing[MOST_UNWIND_JOBS];
	size_t left = 0;

	for (size_t i = 0; i < count; i++) {
		if (start(&walks[i], jobs[i]))
			going[left++] = &walks[i];
	}
	while (left) {
		size_t turns = 0, missed = 0;

		for (size_t i = 0; i < left; i++) {
			going[turns] = going[i];
			turns += read_caller(going[i]);
		}
		left = 0;
		for (size_t i = 0; i < turns; i++) {
			struct short_walk *w = going[i];

			if (w->caller->offset != w->offset || w->caller->binary != w->binary) {
				prefetch(frame_table_first_slot(w->walk.unwinder->frames, w->binary,
								w->offset));
				missing[missed++] = w;
			} else if (push_caller(w, w->caller)) {
				going[left++] = w;
			}
		}
		for (size_t i = 0; i < missed; i++)
			frame_table_prefetch(missing[i]->walk.unwinder->frames, missing[i]->binary,
					     missing[i]->offset);
		for (size_t i = 0; i < missed; i++) {
			if (push_caller(missing[i], look_up_caller(missing[i])))
				going[left++] = missing[i];
		}
	}
}
