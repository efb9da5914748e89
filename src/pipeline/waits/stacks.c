#include "pipeline/waits/stacks.h"

struct stack_view stack_view_of(const struct batch *batch, const struct entry *sample)
{
	return (struct stack_view){
		.steps = batch_stack_or_leaf(batch, sample),
		.depth = MAX(sample->depth, 1),
		.leaf = sample->leaf,
		.mode = sample->record.mode,
		.end = sample->end,
		.is_stitched = sample->is_stitched,
	};
}

struct stack_view stack_view_of_wait(const struct batch *batch, const struct entry *sample)
{
	struct stack_view view = stack_view_of(batch, sample);

	for (size_t i = 0; i < view.depth; i++) {
		const struct binary *binary = view.steps[i].frame->binary;

		if (!binary_is_kernel(binary) && binary->identity.kind != BINARY_NO_FILE) {
			view.leaf = view.steps[i];
			view.mode = CPU_MODE_USER;
			break;
		}
	}
	return view;
}

void stack_keeper_init(struct stack_keeper *keeper, struct session *session)
{
	struct binary_identity identity = { .kind = BINARY_NO_FILE, .path = "[waits]" };

	*keeper = (struct stack_keeper){ .frames = &session->frames,
					 .label_binary =
						 binary_set_get(session->binaries, identity) };
}

void stack_keeper_free(struct stack_keeper *keeper)
{
	table_free(&keeper->stacks);
	table_free(&keeper->piles);
	arena_free(&keeper->arena);
}

static bool is_same_view(const void *item, const void *key)
{
	const struct stack_view *a = item, *b = key;

	if (a->depth != b->depth || a->leaf.frame != b->leaf.frame || a->mode != b->mode ||
	    a->end != b->end || a->is_stitched != b->is_stitched)
		return false;
	for (size_t i = 0; i < a->depth; i++) {
		if (a->steps[i].frame != b->steps[i].frame ||
		    a->steps[i].address != b->steps[i].address)
			return false;
	}
	return true;
}

const struct stack_view *keep_stack(struct stack_keeper *keeper, const struct stack_view *stack)
{
	uint64_t hash = (uintptr_t)stack->leaf.frame;
	struct stack_view *kept;

	if (stack->is_kept)
		return stack;
	for (size_t i = 0; i < stack->depth; i++)
		hash = hash_number(hash + stack->steps[i].address + stack->steps[i].frame->id);
	kept = table_find(&keeper->stacks, hash, is_same_view, stack);
	if (!kept) {
		kept = arena_copy(&keeper->arena, stack, sizeof(*stack));
		kept->steps = arena_copy(&keeper->arena, stack->steps,
					 stack->depth * sizeof(struct step));
		kept->is_kept = true;
		table_insert(&keeper->stacks, hash, kept);
	}
	return kept;
}

const struct stack_view *keep_label(struct stack_keeper *keeper, const char *text,
				    bool takes_self_time)
{
	struct step step = { .frame = frame_table_label(keeper->frames, keeper->label_binary,
							text) };
	struct stack_view view = {
		.steps = &step, .depth = 1, .mode = CPU_MODE_USER, .end = STACK_AS_RECORDED
	};

	if (takes_self_time)
		view.leaf = step;
	return keep_stack(keeper, &view);
}

static bool is_same_pile(const void *item, const void *key)
{
	const struct stack_pile *a = item, *b = key;

	return a->top == b->top && a->rest == b->rest;
}

const struct stack_pile *keep_pile(struct stack_keeper *keeper, const struct stack_view *top,
				   const struct stack_pile *rest)
{
	struct stack_pile wanted = { top, rest };
	uint64_t hash = hash_combine((uintptr_t)top, (uintptr_t)rest);
	struct stack_pile *kept = table_find(&keeper->piles, hash, is_same_pile, &wanted);

	if (!kept) {
		kept = arena_copy(&keeper->arena, &wanted, sizeof(wanted));
		table_insert(&keeper->piles, hash, kept);
	}
	return kept;
}
