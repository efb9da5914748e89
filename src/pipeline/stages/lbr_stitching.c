/*
 * With --stitch-lbr, lengthens LBR call stacks. The CPU keeps the newest calls in a ring of
 * registers, so a deep stack loses its outer ones. If a sample's outermost call is in the register
 * that held the same call in the thread's previous sample, it takes that sample's callers from
 * there.
 */
#include "perfdata/branch_stack.h"
#include "pipeline/stages/stage.h"

struct lbr_call {
	struct branch branch;
	struct step source;
};

/* A thread's previous sample. */
struct lbr_thread {
	VECTOR(struct lbr_call)
	calls; /* Newest first: its own, then those that were stitched on. */
	size_t own_count;
	uint64_t newest_register;
};

struct lbr_stitching {
	uint64_t register_count;
	size_t max_depth;
	struct table threads;
	struct lbr_thread spare;
};

static struct lbr_thread *find_thread(struct lbr_stitching *stitching, const struct task *task)
{
	uint64_t key = (uint64_t)task->tid_reuses << 32 | (uint32_t)task->tid;
	struct lbr_thread *thread = table_get(&stitching->threads, key);

	if (!thread) {
		thread = NEW(struct lbr_thread);
		table_put(&stitching->threads, key, thread);
	}
	return thread;
}

static bool is_same_call(const struct lbr_call *a, const struct lbr_call *b)
{
	return a->source.frame == b->source.frame && a->branch.from == b->branch.from &&
	       a->branch.to == b->branch.to && a->branch.cycles == b->branch.cycles &&
	       a->branch.is_mispredicted == b->branch.is_mispredicted;
}

/* Adds to now the calls that only before has. */
static void inherit_calls(const struct lbr_stitching *stitching, struct lbr_thread *now,
			  const struct lbr_thread *before)
{
	uint64_t size = stitching->register_count;
	uint64_t oldest_register =
		(now->newest_register + size - (now->own_count - 1) % size) % size;
	uint64_t shared = (before->newest_register + size - oldest_register) % size;

	if (shared >= before->own_count ||
	    !is_same_call(&before->calls.items[shared], vector_last(&now->calls)))
		return;
	for (size_t i = shared + 1;
	     i < before->calls.count && now->calls.count < stitching->max_depth; i++)
		vector_push(&now->calls, before->calls.items[i]);
}

static void lengthen_stack(const struct lbr_stitching *stitching, struct batch *batch,
			   struct entry *entry, const struct lbr_thread *now)
{
	size_t first = batch->steps.all.count, depth = entry->depth;

	/* With room made first, the old stack stays where it is while it is copied. */
	vector_reserve(&batch->steps.all, depth);
	steps_append(&batch->steps, batch_stack(batch, entry), depth);
	for (size_t i = now->own_count; i < now->calls.count && depth < stitching->max_depth; i++) {
		if (now->calls.items[i].branch.from) {
			vector_push(&batch->steps.all, now->calls.items[i].source);
			depth++;
		}
	}
	entry->is_stitched = depth > entry->depth;
	entry->first_step = first;
	entry->depth = depth;
}

static void stitch_sample(struct lbr_stitching *stitching, struct batch *batch, struct entry *entry)
{
	struct lbr_thread *thread = find_thread(stitching, entry->task), now = stitching->spare;

	now.calls.count = 0;
	now.own_count = entry->sample.branch_count;
	now.newest_register = entry->sample.newest_branch_register % stitching->register_count;
	for (size_t i = 0; i < now.own_count; i++)
		vector_push(&now.calls, (struct lbr_call){ sample_branch(entry->record.event,
									 &entry->sample, i),
							   batch_branch_ends(batch, entry, i)[0] });
	if (now.own_count)
		inherit_calls(stitching, &now, thread);
	if (now.calls.count > now.own_count)
		lengthen_stack(stitching, batch, entry, &now);
	stitching->spare = *thread;
	*thread = now;
}

static void stitch_batch(void *context, struct batch *batch,
			 unsigned worker __attribute__((unused)))
{
	vector_for_each(entry, &batch->entries) {
		if (entry->record.kind == RECORD_SAMPLE && !entry->is_undecoded && entry->depth &&
		    entry->record.event->has_lbr_call_stack &&
		    (entry->record.event->attr.branch_sample_type & BRANCH_HARDWARE_INDEX) &&
		    entry->sample.newest_branch_register != NO_BRANCH_REGISTER)
			stitch_sample(context, batch, entry);
	}
}

static void finish_stitching(void *context)
{
	struct lbr_stitching *stitching = context;

	table_for_each(slot, &stitching->threads) {
		vector_free(&((struct lbr_thread *)slot->item)->calls);
		free(slot->item);
	}
	table_free(&stitching->threads);
	vector_free(&stitching->spare.calls);
	free(stitching);
}

/* NULL if it can be stitched. */
static const char *find_obstacle(const struct recording_info *info, uint64_t register_count)
{
	if (!events_record_branches_with(info, BRANCH_CALL_STACK))
		return "has no LBR call stacks; record with `perf record --call-graph lbr`";
	if (!events_record_branches_with(info, BRANCH_HARDWARE_INDEX) || !register_count)
		return "does not say which registers held its calls; record with perf and Linux 5.8 or later";
	return NULL;
}

bool lbr_stitching_start(struct session *session, struct demand *demand, struct stage *out)
{
	struct lbr_stitching *stitching;
	uint64_t register_count;
	const char *obstacle;

	if (!session->options.stitches_lbr || !demand->stacks)
		return false;
	register_count = recording_cpu_capability(session->info, "branches");
	obstacle = find_obstacle(session->info, register_count);
	if (obstacle) {
		notes_add(session->notes, "--stitch-lbr has no effect: %s %s", session->info->path,
			  obstacle);
		return false;
	}
	stitching = NEW(struct lbr_stitching);
	stitching->register_count = register_count;
	stitching->max_depth = session->options.max_depth;
	demand->branches = true;
	*out = (struct stage){ .in_order = true,
			       .context = stitching,
			       .run = stitch_batch,
			       .finish = finish_stitching };
	return true;
}
