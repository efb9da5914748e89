#include "pipeline/collect/stack_rows.h"

#include "base/parallel.h"
#include "pipeline/collect/stack_set.h"

#define STACKS_PER_JOB 4096

/* The stacks of one batch while a worker looks them up. */
struct stack_lookups {
	VECTOR(uint32_t) frame_ids;
	VECTOR(uint64_t) hashes; /* By entry. */
	char own_cache_line[CACHE_LINE];
};

struct stack_rows {
	struct profile *profile;
	unsigned threads;
	bool keeps_filtered;
	struct stack_set *set;
	struct stack_lookups *lookups;	     /* By worker. */
	VECTOR(uint32_t) location_numbers;   /* By frame id: 1 + a location, or 0. */
	VECTOR(const struct frame *) frames; /* By location. */
};

struct stack_rows *stack_rows_new(struct profile *profile, unsigned threads, bool keeps_filtered)
{
	struct stack_rows *rows = NEW(struct stack_rows);

	*rows = (struct stack_rows){ profile, threads, keeps_filtered, stack_set_new(),
				     .lookups =
					     must_zalloc(threads, sizeof(struct stack_lookups)) };
	return rows;
}

uint32_t stack_rows_location(struct stack_rows *rows, const struct step *step)
{
	struct profile *profile = rows->profile;
	uint32_t *number;

	while (rows->location_numbers.count <= step->frame->id)
		vector_push(&rows->location_numbers, 0);
	number = &rows->location_numbers.items[step->frame->id];
	if (!*number) {
		vector_push(&profile->locations,
			    (struct location){ .run_time_address = step->address });
		vector_push(&rows->frames, step->frame);
		*number = (uint32_t)profile->locations.count;
	}
	return *number - 1;
}

static uint64_t hash_frame_ids(const uint32_t *ids, size_t depth)
{
	return hash_bytes(ids, depth * sizeof(*ids));
}

static struct stack *find_stack(struct stack_rows *rows, const struct entry *entry,
				const uint32_t *frame_ids, size_t depth, uint64_t hash)
{
	return stack_set_intern(
		rows->set, hash,
		&(struct stack_key){ frame_ids, (uint32_t)depth, entry->end, entry->is_stitched });
}

struct stack *stack_rows_find(struct stack_rows *rows, const struct entry *entry,
			      const uint32_t *frame_ids, size_t depth)
{
	return find_stack(rows, entry, frame_ids, depth, hash_frame_ids(frame_ids, depth));
}

uint32_t stack_rows_number(struct stack_rows *rows, struct stack *stack, const struct step *steps)
{
	if (stack->id != UNNUMBERED_STACK)
		return stack->id;
	for (uint32_t i = 0; i < stack->depth; i++) {
		uint32_t frame_id = stack->locations[i];

		if (frame_id >= rows->location_numbers.count ||
		    !rows->location_numbers.items[frame_id])
			stack_rows_location(rows, &steps[i]);
	}
	stack->id = (uint32_t)rows->profile->stacks.count;
	vector_push(&rows->profile->stacks, stack);
	return stack->id;
}

static void turn_frames_into_locations(void *context, size_t job,
				       unsigned worker __attribute__((unused)))
{
	const struct stack_rows *rows = context;
	size_t end = MIN((job + 1) * STACKS_PER_JOB, rows->profile->stacks.count);

	for (size_t i = job * STACKS_PER_JOB; i < end; i++) {
		struct stack *stack = rows->profile->stacks.items[i];

		for (uint32_t j = 0; j < stack->depth; j++)
			stack->locations[j] = rows->location_numbers.items[stack->locations[j]] - 1;
	}
}

static void hash_stacks(struct stack_rows *rows, const struct batch *batch,
			struct stack_lookups *lookups)
{
	lookups->frame_ids.count = lookups->hashes.count = 0;
	vector_for_each(entry, &batch->entries) {
		size_t depth = MAX(entry->depth, 1);
		const struct step *steps;
		uint32_t *ids;

		if (!entry_is_collected(entry, rows->keeps_filtered))
			continue;
		steps = batch_stack_or_leaf(batch, entry);
		vector_reserve(&lookups->frame_ids, depth);
		ids = lookups->frame_ids.items + lookups->frame_ids.count;
		for (size_t i = 0; i < depth; i++)
			ids[i] = steps[i].frame->id;
		lookups->frame_ids.count += depth;
		vector_push(&lookups->hashes, hash_frame_ids(ids, depth));
		stack_set_prefetch_slot(rows->set, *vector_last(&lookups->hashes));
	}
}

void stack_rows_find_all(struct stack_rows *rows, struct batch *batch, unsigned worker)
{
	struct stack_lookups *lookups = &rows->lookups[worker];
	size_t next_id = 0, next_hash = 0;

	hash_stacks(rows, batch, lookups);
	vector_for_each(hash, &lookups->hashes)
		stack_set_prefetch_stack(rows->set, *hash);
	vector_for_each(entry, &batch->entries) {
		size_t depth = MAX(entry->depth, 1);

		if (entry->is_undecoded)
			continue;
		entry->prepared = NULL;
		if (!entry_is_collected(entry, rows->keeps_filtered))
			continue;
		entry->prepared = find_stack(rows, entry, lookups->frame_ids.items + next_id, depth,
					     lookups->hashes.items[next_hash++]);
		next_id += depth;
	}
}

const struct frame **stack_rows_finish(struct stack_rows *rows)
{
	const struct frame **frames = rows->frames.items;

	parallel_for(rows->threads,
		     (rows->profile->stacks.count + STACKS_PER_JOB - 1) / STACKS_PER_JOB,
		     turn_frames_into_locations, rows);
	stack_set_free(rows->set, &rows->profile->arena);
	for (unsigned i = 0; i < rows->threads; i++) {
		vector_free(&rows->lookups[i].frame_ids);
		vector_free(&rows->lookups[i].hashes);
	}
	free(rows->lookups);
	vector_free(&rows->location_numbers);
	free(rows);
	return frames;
}
