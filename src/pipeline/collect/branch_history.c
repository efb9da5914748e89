#include "pipeline/collect/branch_history.h"

/* In branches. Real CPUs record fewer in all; it bounds the search in a made-up recording. */
#define LONGEST_LOOP 64
#define TYPE_CONDITIONAL 1

struct past_branch {
	struct branch branch;
	const struct step *ends;
};

static uint32_t kinds_of(const struct branch *branch)
{
	uint64_t differing = branch->from ^ branch->to;
	unsigned kind = branch->type;
	uint32_t crossing = differing >> 21   ? 1U << BRANCH_KIND_CROSSES_2M
			    : differing >> 12 ? 1U << BRANCH_KIND_CROSSES_4K
					      : 0;

	if (!branch->type)
		return 0;
	if (branch->type == TYPE_CONDITIONAL)
		kind = branch->to > branch->from ? BRANCH_KIND_FORWARD : BRANCH_KIND_BACKWARD;
	else if (branch->type == BRANCH_KIND_FIRST_EXTENDED)
		kind += branch->extended_type;
	return (kind < BRANCH_KIND_CROSSES_4K ? 1U << kind : 0) | crossing;
}

static bool is_same_branch(const struct past_branch *a, const struct past_branch *b)
{
	return a->branch.from == b->branch.from && a->branch.to == b->branch.to;
}

/*
 * The length of the shortest loop that ends the kept branches and starts again at next; 0 if there
 * is none.
 */
static size_t find_loop(const struct branch_history *history, size_t kept, size_t next)
{
	const struct past_branch *all = history->branches.items;
	size_t longest = MIN(kept, history->branches.count - next);

	for (size_t length = 1; length <= MIN(longest, LONGEST_LOOP); length++) {
		size_t same = 0;

		while (same < length &&
		       is_same_branch(&all[kept - length + same], &all[next + same]))
			same++;
		if (same == length)
			return length;
	}
	return 0;
}

/* As in perf, the repeats are noted at the branch after them. If there is none, the last has them.
 */
static void fold_loops(struct branch_history *history)
{
	struct past_branch *all = history->branches.items;
	size_t count = history->branches.count, kept = 0;
	struct branch_sums repeats = { 0 };

	for (size_t next = 0; next < count;) {
		const struct branch *branch = &all[next].branch;
		size_t length = find_loop(history, kept, next);

		if (length) {
			repeats.iterations++;
			while (length--)
				repeats.iteration_cycles += all[next++].branch.cycles;
			continue;
		}
		branch_sums_add(&repeats,
				&(struct branch_sums){ .kinds = kinds_of(branch),
						       .count = 1,
						       .predicted = branch->is_predicted,
						       .mispredicted = branch->is_mispredicted,
						       .aborts = branch->is_abort,
						       .cycles = branch->cycles });
		vector_push(&history->sums, repeats);
		repeats = (struct branch_sums){ 0 };
		all[kept++] = all[next++];
	}
	if (kept)
		branch_sums_add(vector_last(&history->sums), &repeats);
	history->branches.count = kept;
}

static void list_branches(struct branch_history *history, const struct batch *batch,
			  const struct entry *entry, bool oldest_first, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		size_t index = oldest_first ? count - 1 - i : i;
		struct branch branch = sample_branch(entry->record.event, &entry->sample, index);

		if (branch_is_filled(&branch))
			vector_push(&history->branches,
				    (struct past_branch){ branch,
							  batch_branch_ends(batch, entry, index) });
	}
}

static void add_ends(struct branch_history *history, bool backwards)
{
	size_t count = history->branches.count;

	for (size_t i = 0; i < count; i++) {
		const struct step *ends =
			history->branches.items[backwards ? count - 1 - i : i].ends;

		vector_push(&history->stack.all, ends[!backwards]);
		vector_push(&history->stack.all, ends[backwards]);
	}
}

void branch_history_make(struct branch_history *history, const struct batch *batch,
			 const struct entry *entry, bool oldest_first, size_t most_branches)
{
	const struct event *event = entry->record.event;
	bool has_callers = event->attr.sample_type & (SAMPLE_CALLCHAIN | SAMPLE_STACK_USER);

	history->sums.count = history->branches.count = 0;
	history->stack.all.count = history->frame_ids.count = 0;
	/* The branches of an LBR call stack are in the sample's stack already. */
	if (!event->has_lbr_call_stack)
		list_branches(history, batch, entry, oldest_first,
			      MIN(entry->sample.branch_count, most_branches));
	fold_loops(history);
	if (!oldest_first)
		add_ends(history, false);
	if (entry->depth && (has_callers || event->has_lbr_call_stack))
		steps_append(&history->stack, batch_stack(batch, entry), entry->depth);
	else if (!history->branches.count)
		vector_push(&history->stack.all, entry->leaf);
	if (oldest_first)
		add_ends(history, true);
	vector_for_each(step, &history->stack.all)
		vector_push(&history->frame_ids, step->frame->id);
}

void branch_history_free(struct branch_history *history)
{
	vector_free(&history->sums);
	vector_free(&history->stack.all);
	vector_free(&history->frame_ids);
	vector_free(&history->branches);
}
