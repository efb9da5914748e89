#include "pipeline/resolver.h"

#include "base/prefetch.h"
#include "pipeline/leaf_filter.h"

/* In entries: how far ahead their fields are prefetched. */
#define DECODE_LEAD 6

/* For one of the samples that are unwound together. */
struct lane {
	struct unwinder unwinder;
	struct steps steps;
	struct entry *entry;
};

struct resolver {
	struct session *session;
	const struct demand *demand;
	const struct stack_reader *packed_stacks; /* NULL unless the recording is in a pack. */
	struct lane lanes[MOST_UNWIND_JOBS];
	struct unwind_job jobs[MOST_UNWIND_JOBS];
	size_t waiting; /* How many of those are in use. */
	VECTOR(struct frame_key) leaf_keys;
	struct leaf_filter leaves;
	size_t last_step_count;
	uint64_t short_samples;
	struct recent_callers recent_callers;
};

struct resolver *resolver_new(struct session *session, const struct demand *demand)
{
	struct resolver *resolver = NEW(struct resolver);

	resolver->session = session;
	resolver->demand = demand;
	resolver->leaves.defers_folded = true;
	resolver->packed_stacks = session->pack ? pack_reader_stacks(session->pack) : NULL;
	for (size_t i = 0; i < MOST_UNWIND_JOBS; i++)
		resolver->lanes[i].unwinder = (struct unwinder){
			.frames = &session->frames,
			.recent_callers = &resolver->recent_callers,
			.rows = session->rows,
			.binaries = session->binaries,
			.max_depth = session->options.max_depth,
			.merges_unknown_frames = demand->merges_unknown_frames,
			.judges_chains = demand->judgements,
		};
	return resolver;
}

void resolver_retire(struct resolver *resolver)
{
	struct unwind_counts *counts = &resolver->session->census.unwinding;

	for (struct lane *lane = resolver->lanes; lane < resolver->lanes + MOST_UNWIND_JOBS;
	     lane++) {
		counts->rules_made += lane->unwinder.counts.rules_made;
		counts->general_walks += lane->unwinder.counts.general_walks;
		unwinder_free(&lane->unwinder);
		vector_free(&lane->steps.all);
	}
	resolver->session->census.short_samples += resolver->short_samples;
	vector_free(&resolver->leaf_keys);
	leaf_filter_free(&resolver->leaves);
	free(resolver);
}

/* A branch does not say in which mode either end lies. */
static struct step branch_step(struct unwinder *unwinder, uint64_t address)
{
	const struct arch *arch = unwinder->binaries->arch;
	bool is_high = address >> (arch && !arch->is_64 ? 31 : 63);
	bool is_kernel = is_high && !space_find(unwinder->view.user, address);

	return unwinder_step_at(unwinder, is_kernel ? CPU_MODE_KERNEL : CPU_MODE_USER, address,
				FRAME_EXACT);
}

static void resolve_branches(struct batch *batch, struct entry *entry, struct unwinder *unwinder)
{
	entry->first_branch = batch->branch_steps.all.count;
	for (size_t i = 0; i < entry->sample.branch_count; i++) {
		struct branch branch = sample_branch(entry->record.event, &entry->sample, i);

		vector_push(&batch->branch_steps.all, branch_step(unwinder, branch.from));
		vector_push(&batch->branch_steps.all, branch_step(unwinder, branch.to));
	}
}

static void unwind_waiting(struct resolver *resolver, struct batch *batch)
{
	struct steps *out = &batch->steps;

	unwind_all(resolver->jobs, resolver->waiting);
	for (size_t i = 0; i < resolver->waiting; i++) {
		struct lane *lane = &resolver->lanes[i];
		size_t depth = lane->steps.all.count;

		lane->entry->end = resolver->jobs[i].end;
		lane->entry->judgement = resolver->jobs[i].judgement;
		lane->entry->first_step = out->all.count;
		lane->entry->depth = depth;
		steps_append(out, lane->steps.all.items, depth);
		lane->steps.all.count = 0;
	}
	resolver->waiting = 0;
}

static void unwind(struct resolver *resolver, struct batch *batch, struct entry *entry)
{
	struct lane *lane = &resolver->lanes[resolver->waiting];
	struct unwind_job *job = &resolver->jobs[resolver->waiting];

	*job = (struct unwind_job){ .unwinder = &lane->unwinder,
				    .record = &entry->record,
				    .sample = &entry->sample,
				    .out = entry->sample.stack.size ? &lane->steps
								    : &batch->steps };
	if (entry->sample.stack.size) {
		lane->entry = entry;
		if (++resolver->waiting == MOST_UNWIND_JOBS)
			unwind_waiting(resolver, batch);
		return;
	}
	unwind_all(job, 1);
	entry->end = job->end;
	entry->judgement = job->judgement;
	entry->depth = batch->steps.all.count - entry->first_step;
}

static void look_up_in_pack(struct resolver *resolver, struct batch *batch, struct entry *entry)
{
	const struct session *session = resolver->session;

	entry->first_branch = batch->branch_steps.all.count;
	if (resolver->demand->branches)
		pack_reader_add_branches(session->pack, &entry->record, &entry->sample,
					 &batch->branch_steps);
	if (resolver->demand->stacks)
		entry->end = stack_reader_expand(
			resolver->packed_stacks, entry->record.sample.resolution,
			session->options.max_depth, &batch->steps, &entry->judgement);
	entry->depth = batch->steps.all.count - entry->first_step;
}

static bool leaf_passes(struct resolver *resolver, const struct step *leaf)
{
	const struct filter *filter = &resolver->session->filter;

	return leaf_filter_passes(&resolver->leaves, filter, leaf->frame) ||
	       (filter->addresses.ranges.count &&
		number_ranges_have(&filter->addresses, leaf->address) &&
		filter_passes_binary(filter, leaf->frame->binary));
}

static void resolve_sample(struct resolver *resolver, struct batch *batch, struct entry *entry)
{
	struct unwinder *unwinder = &resolver->lanes[resolver->waiting].unwinder;
	const struct demand *demand = resolver->demand;

	unwinder_set_view(unwinder, &entry->view);
	entry->is_filtered |= !leaf_passes(resolver, &entry->leaf);
	entry->first_step = batch->steps.all.count;
	entry->depth = 0;
	entry->end = STACK_AS_RECORDED;
	entry->judgement = (struct stack_judgement){ STACK_AS_RECORDED, NULL };
	entry->is_stitched = false;
	if ((entry->is_filtered && !demand->filtered_samples) ||
	    demand_of_event(demand, entry->record.event) == USE_WITHOUT_STACKS)
		return;
	if (resolver->packed_stacks) {
		look_up_in_pack(resolver, batch, entry);
		return;
	}
	if (demand->branches)
		resolve_branches(batch, entry, unwinder);
	if (demand->stacks)
		unwind(resolver, batch, entry);
}

static bool needs_resolving(const struct entry *entry)
{
	return entry->record.kind == RECORD_SAMPLE && !entry->is_undecoded;
}

static bool is_sample(const struct batch *batch, size_t index)
{
	return index < batch->entries.count && needs_resolving(&batch->entries.items[index]);
}

/* Its fields lie before and after the stack copy. */
static void prefetch_fields(struct bytes body)
{
	for (size_t offset = 0; offset < MIN(body.size, (size_t)5 * CACHE_LINE);
	     offset += CACHE_LINE)
		prefetch(body.data + offset);
	if (body.size > CACHE_LINE)
		prefetch(body.data + body.size - 16);
}

/* Leaves vary most, so they miss the cache most. In loops of their own, the misses overlap. */
static void find_leaves(struct resolver *resolver, struct batch *batch)
{
	struct unwinder *unwinder = &resolver->lanes[0].unwinder;
	struct frame_table *frames = unwinder->frames;
	const struct frame_key *next;

	resolver->leaf_keys.count = 0;
	vector_reserve(&resolver->leaf_keys, batch->entries.count);
	vector_for_each(entry, &batch->entries) {
		struct frame_key *key = &resolver->leaf_keys.items[resolver->leaf_keys.count];

		if (!needs_resolving(entry))
			continue;
		resolver->leaf_keys.count++;
		unwinder_set_view(unwinder, &entry->view);
		unwinder_find_key(unwinder, entry->record.mode, entry->sample.ip, key);
		prefetch(frame_table_first_slot(frames, key->binary, key->offset));
	}
	vector_for_each(key, &resolver->leaf_keys)
		frame_table_prefetch(frames, key->binary, key->offset);
	next = resolver->leaf_keys.items;
	vector_for_each(entry, &batch->entries) {
		if (!needs_resolving(entry))
			continue;
		entry->leaf = (struct step){ frame_table_get(frames, next->binary, next->offset,
							     next->kind),
					     entry->sample.ip, 0 };
		next++;
	}
}

static void find_packed_leaves(const struct stack_reader *stacks, struct batch *batch)
{
	vector_for_each(entry, &batch->entries) {
		if (needs_resolving(entry))
			stack_reader_prefetch(stacks, entry->record.sample.resolution);
	}
	vector_for_each(entry, &batch->entries) {
		if (!needs_resolving(entry))
			continue;
		entry->leaf = stack_reader_leaf(stacks, entry->record.sample.resolution);
		entry->sample.ip = entry->leaf.address;
	}
}

void resolver_run(struct resolver *resolver, struct batch *batch)
{
	struct entry *entries = batch->entries.items;

	/* Doubling would waste much of the memory of the many batches that wait for names. */
	if (!batch->steps.all.capacity)
		vector_reserve(&batch->steps.all, resolver->last_step_count / 8 * 9);
	for (size_t i = 0; i < batch->entries.count; i++) {
		if (is_sample(batch, i + DECODE_LEAD))
			prefetch_fields(entries[i + DECODE_LEAD].record.sample.body);
		if (is_sample(batch, i) &&
		    !sample_decode(entries[i].record.event, &entries[i].record.sample,
				   &entries[i].sample))
			resolver->short_samples += entry_samples(&entries[i]);
	}
	if (resolver->packed_stacks)
		find_packed_leaves(resolver->packed_stacks, batch);
	else
		find_leaves(resolver, batch);
	for (size_t i = 0; i < batch->entries.count; i++) {
		if (is_sample(batch, i))
			resolve_sample(resolver, batch, &entries[i]);
	}
	unwind_waiting(resolver, batch);
	resolver->last_step_count = batch->steps.all.count;
	for (size_t i = 0; i < MOST_UNWIND_JOBS; i++)
		unwinder_set_view(&resolver->lanes[i].unwinder, &(struct address_view){ 0 });
}
