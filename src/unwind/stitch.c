#include "unwind/stitch.h"

#define MAX_FRAMES_PER_THREAD (1 << 16)
#define MAX_FRAMES (1 << 19)
/* A thread seen this often in a row near a frame would also be seen coming back to it. */
#define SLOW_ENTRY_SAMPLES 3

struct known_frame {
	struct step step;
	struct known_frame *caller;
	bool is_outermost, is_contested, was_entered_quickly;
	uint32_t sightings;	/* Of the link to this caller, in consecutive samples. */
	uint64_t last_sighting; /* The number of a sample, as is the next. */
	uint64_t last_on_stack;
};

struct history {
	struct table frames;
	struct arena arena;
	uint64_t sample_number;
};

struct stitcher {
	struct table histories; /* By task. */
	size_t frame_count;
};

struct stitcher *stitcher_new(void)
{
	return NEW(struct stitcher);
}

static void forget_thread(struct stitcher *stitcher, struct history *history)
{
	stitcher->frame_count -= history->frames.count;
	table_free(&history->frames);
	arena_free(&history->arena);
}

static void forget_all(struct stitcher *stitcher)
{
	table_for_each(slot, &stitcher->histories) {
		forget_thread(stitcher, slot->item);
		free(slot->item);
	}
	table_free(&stitcher->histories);
}

void stitcher_free(struct stitcher *stitcher)
{
	if (stitcher)
		forget_all(stitcher);
	free(stitcher);
}

static struct history *history_of(struct stitcher *stitcher, const struct task *task)
{
	struct history *history;

	if (stitcher->frame_count > MAX_FRAMES)
		forget_all(stitcher);
	history = table_get(&stitcher->histories, (uintptr_t)task);
	if (!history) {
		history = NEW(struct history);
		table_put(&stitcher->histories, (uintptr_t)task, history);
	}
	if (history->frames.count > MAX_FRAMES_PER_THREAD)
		forget_thread(stitcher, history);
	return history;
}

static bool is_same_step(const void *item, const void *key)
{
	const struct step *a = &((const struct known_frame *)item)->step, *b = key;

	return a->frame == b->frame && a->address == b->address && a->sp == b->sp;
}

static struct known_frame *learn_frame(struct stitcher *stitcher, struct history *history,
				       const struct step *step)
{
	uint64_t hash = hash_combine(step->address, step->sp);
	struct known_frame *known = table_find(&history->frames, hash, is_same_step, step);

	if (!known) {
		known = ARENA_NEW(&history->arena, struct known_frame);
		known->step = *step;
		table_insert(&history->frames, hash, known);
		stitcher->frame_count++;
	}
	return known;
}

/* Returns whether the link was known. */
static bool learn_link(struct known_frame *callee, struct known_frame *caller, uint64_t now)
{
	bool was_known = callee->caller == caller;

	if (callee->caller && !was_known) {
		callee->is_contested = true;
		callee->was_entered_quickly |= callee->sightings < SLOW_ENTRY_SAMPLES;
	}
	if (!was_known || callee->last_on_stack + 1 != now)
		callee->sightings = 1;
	else if (callee->last_sighting + 1 == now)
		callee->sightings++;
	callee->caller = caller;
	callee->last_sighting = callee->last_on_stack = now;
	return was_known;
}

static bool has_sure_caller(const struct known_frame *known, uint64_t now)
{
	return known->caller && (!known->is_contested ||
				 (known->last_on_stack + 1 == now && !known->was_entered_quickly &&
				  known->sightings >= SLOW_ENTRY_SAMPLES));
}

static bool append_callers(struct known_frame *last, uint64_t now, struct steps *out, size_t room)
{
	struct known_frame *known = last;

	for (; !known->is_outermost; known = known->caller) {
		if (!room-- || !has_sure_caller(known, now))
			return false;
	}
	for (known = last; !known->is_outermost; known = known->caller) {
		known->last_on_stack = now;
		vector_push(&out->all, known->caller->step);
	}
	return known != last;
}

bool stitcher_complete(struct stitcher *stitcher, const struct task *task, struct steps *out,
		       size_t first, enum stack_end end, size_t max_depth)
{
	struct known_frame *last = NULL;
	struct history *history = NULL;
	bool overlaps = false;

	for (size_t i = first; i < out->all.count; i++) {
		const struct step *step = &out->all.items[i];
		struct known_frame *known;

		if (!step->sp || (!history && step->frame->kind == FRAME_EXACT))
			continue;
		if (!history) {
			history = history_of(stitcher, task);
			history->sample_number++;
		}
		known = learn_frame(stitcher, history, step);
		overlaps = last && learn_link(last, known, history->sample_number);
		last = known;
	}
	if (last && end == STACK_WHOLE)
		last->is_outermost = true;
	return overlaps && end == STACK_COPY_TOO_SMALL &&
	       append_callers(last, history->sample_number, out,
			      max_depth - (out->all.count - first));
}
