#include "pipeline/profile.h"

#include "base/prefetch.h"
#include "pipeline/pipeline.h"

struct collector {
	struct profile *profile;
	struct table payloads; /* From a text to 1 + its index. */
	struct buffer payload;
	struct table tasks, stacks, tallies; /* The first and last hold 1 + an index. */
	VECTOR(uint32_t) locations;	     /* Of the stack at hand. */
	VECTOR(uint32_t) location_numbers;   /* By frame id: 1 + an index, or 0. */
};

struct stack_key {
	const uint32_t *locations;
	uint32_t depth;
	enum stack_end end;
	bool is_stitched;
};

struct tally_key {
	const struct tally *all;
	const struct tally *wanted;
};

static void *index_as_item(size_t index)
{
	return (void *)(uintptr_t)(index + 1);
}

static uint32_t item_as_index(const void *item)
{
	return (uint32_t)((uintptr_t)item - 1);
}

static uint32_t intern_task(struct collector *collector, const struct task *task)
{
	struct profile *profile = collector->profile;
	void *item = table_get(&collector->tasks, (uintptr_t)task);

	if (!item) {
		item = index_as_item(profile->tasks.count);
		table_put(&collector->tasks, (uintptr_t)task, item);
		vector_push(&profile->tasks, task);
	}
	return item_as_index(item);
}

static uint32_t intern_payload(struct collector *collector, const struct entry *entry)
{
	struct profile *profile = collector->profile;
	const char *text;
	void *item;

	collector->payload.size = 0;
	profile->options.describe_payload(profile->options.payload_context, entry,
					  &collector->payload);
	if (!collector->payload.size)
		return 0;
	text = string_set_add(&profile->payload_texts, buffer_string(&collector->payload));
	item = table_get(&collector->payloads, (uintptr_t)text);
	if (!item) {
		item = index_as_item(profile->payloads.count);
		table_put(&collector->payloads, (uintptr_t)text, item);
		vector_push(&profile->payloads, text);
	}
	return item_as_index(item) + 1;
}

static uint32_t intern_location(struct collector *collector, const struct step *step)
{
	struct profile *profile = collector->profile;
	uint32_t *number;

	while (collector->location_numbers.count <= step->frame->id)
		vector_push(&collector->location_numbers, 0);
	number = &collector->location_numbers.items[step->frame->id];
	if (!*number) {
		vector_push(&profile->locations,
			    (struct location){ .frame = step->frame,
					       .run_time_address = step->address });
		*number = (uint32_t)profile->locations.count;
	}
	return *number - 1;
}

static uint64_t hash_steps(const struct step *steps, size_t depth)
{
	uint64_t hash = depth;

	for (size_t i = 0; i < depth; i++)
		hash = hash_number(hash + (uintptr_t)steps[i].frame);
	return hash;
}

static bool is_same_stack(const void *item, const void *wanted)
{
	const struct stack *stack = item;
	const struct stack_key *key = wanted;

	return stack->depth == key->depth && stack->end == key->end &&
	       stack->is_stitched == key->is_stitched &&
	       memcmp(stack->locations, key->locations, key->depth * sizeof(uint32_t)) == 0;
}

static uint32_t intern_stack(struct collector *collector, const struct entry *entry,
			     const struct step *steps, size_t depth, uint64_t hash)
{
	struct profile *profile = collector->profile;
	struct stack_key key = { NULL, (uint32_t)depth, entry->end, entry->is_stitched };
	struct stack *stack;

	vector_reserve(&collector->locations, depth);
	for (size_t i = 0; i < depth; i++)
		collector->locations.items[i] = intern_location(collector, &steps[i]);
	key.locations = collector->locations.items;
	stack = table_find(&collector->stacks, hash, is_same_stack, &key);
	if (!stack) {
		stack = arena_alloc(&profile->arena, sizeof(*stack) + depth * sizeof(uint32_t));
		*stack = (struct stack){ (uint32_t)profile->stacks.count, key.depth, key.end,
					 key.is_stitched };
		memcpy(stack->locations, key.locations, depth * sizeof(uint32_t));
		table_insert(&collector->stacks, hash, stack);
		vector_push(&profile->stacks, stack);
	}
	return stack->id;
}

static bool is_same_tally(const void *item, const void *wanted)
{
	const struct tally_key *key = wanted;
	const struct tally *a = &key->all[item_as_index(item)], *b = key->wanted;

	return a->stack == b->stack && a->task == b->task && a->event == b->event &&
	       a->leaf == b->leaf && a->cpu == b->cpu && a->time == b->time && a->mode == b->mode &&
	       a->is_filtered == b->is_filtered && a->is_mispredicted == b->is_mispredicted &&
	       a->cycles == b->cycles && a->payload == b->payload;
}

/* It needs no ids, so that a tally can be prefetched before its stack is found. */
static uint64_t hash_tally(const struct profile_options *options, const struct entry *entry,
			   uint64_t stack_hash)
{
	const struct record *record = &entry->record;
	uint64_t hash = hash_combine(stack_hash + record->event->index, (uintptr_t)entry->task);

	if (options->by_cpu)
		hash = hash_combine(hash, record->cpu);
	return options->time_quantum ? hash_combine(hash, record->time / options->time_quantum)
				     : hash;
}

static void add_to_tally(struct collector *collector, const struct entry *entry,
			 const struct tally *wanted, uint64_t stack_hash, uint64_t period)
{
	struct profile *profile = collector->profile;
	struct tally_key key = { profile->tallies.items, wanted };
	uint64_t hash = hash_tally(&profile->options, entry, stack_hash + wanted->payload);
	void *item = table_find(&collector->tallies, hash, is_same_tally, &key);

	if (!item) {
		item = index_as_item(profile->tallies.count);
		table_insert(&collector->tallies, hash, item);
		vector_push(&profile->tallies, *wanted);
	}
	profile->tallies.items[item_as_index(item)].samples++;
	profile->tallies.items[item_as_index(item)].period += period;
	if (profile->options.timeline && !entry->is_filtered)
		vector_push(&profile->timeline,
			    (struct moment){ entry->record.time, period, item_as_index(item),
					     entry->record.cpu });
}

static void add_branches(struct collector *collector, const struct batch *batch,
			 const struct entry *entry, struct tally tally)
{
	for (size_t i = 0; i < entry->sample.branch_count; i++) {
		const struct step *ends =
			&batch->branch_steps.all.items[entry->first_branch + 2 * i];
		struct branch branch = sample_branch(entry->record.event, &entry->sample, i);

		tally.leaf = intern_location(collector, &ends[1]);
		tally.stack = intern_stack(collector, entry, ends, 2, hash_steps(ends, 2));
		tally.is_mispredicted = branch.is_mispredicted;
		tally.cycles = branch.cycles;
		add_to_tally(collector, entry, &tally, hash_steps(ends, 2) + branch.cycles, 1);
	}
}

static const struct step *steps_of(const struct batch *batch, const struct entry *entry)
{
	return entry->depth ? batch_stack(batch, entry) : &entry->leaf;
}

static void add_sample(struct collector *collector, const struct batch *batch,
		       const struct entry *entry)
{
	struct profile *profile = collector->profile;
	const struct record *record = &entry->record;
	uint64_t quantum = profile->options.time_quantum;
	struct tally tally = {
		.event = (uint32_t)record->event->index,
		.task = intern_task(collector, entry->task),
		.cpu = profile->options.by_cpu ? record->cpu : NO_CPU,
		.mode = record->mode,
		.is_filtered = entry->is_filtered,
		.payload = profile->options.describe_payload ? intern_payload(collector, entry) : 0,
		.time = quantum ? record->time - record->time % quantum : 0,
	};

	profile->first_time =
		profile->tallies.count ? MIN(profile->first_time, record->time) : record->time;
	profile->last_time = MAX(profile->last_time, record->time);
	if (profile->options.branches) {
		add_branches(collector, batch, entry, tally);
		return;
	}
	tally.leaf = intern_location(collector, &entry->leaf);
	tally.stack = intern_stack(collector, entry, steps_of(batch, entry), MAX(entry->depth, 1),
				   entry->hash);
	add_to_tally(collector, entry, &tally, entry->hash, record->sample.period);
}

static void hash_stacks(void *context __attribute__((unused)), struct batch *batch,
			unsigned worker __attribute__((unused)))
{
	vector_for_each(entry, &batch->entries)
		entry->hash = hash_steps(steps_of(batch, entry), MAX(entry->depth, 1));
}

/* A sample's stack and tally cost four cache misses in a row. Across a batch they overlap. */
static void prefetch_batch(const struct collector *collector, const struct batch *batch)
{
	const struct profile *profile = collector->profile;

	vector_for_each(entry, &batch->entries) {
		table_prefetch(&collector->stacks, entry->hash);
		table_prefetch(&collector->tallies,
			       hash_tally(&profile->options, entry, entry->hash));
	}
	vector_for_each(entry, &batch->entries) {
		const struct stack *stack = table_find(&collector->stacks, entry->hash, NULL, NULL);
		const void *tally =
			table_find(&collector->tallies,
				   hash_tally(&profile->options, entry, entry->hash), NULL, NULL);

		if (stack) {
			prefetch(stack);
			prefetch(stack->locations + entry->depth);
		}
		if (tally) {
			prefetch(&profile->tallies.items[item_as_index(tally)]);
			prefetch(&profile->tallies.items[item_as_index(tally)].period);
		}
	}
}

static bool add_batch(void *context, struct batch *batch)
{
	struct collector *collector = context;

	prefetch_batch(collector, batch);

	vector_for_each(entry, &batch->entries) {
		if (!entry->is_filtered || collector->profile->options.filtered_samples)
			add_sample(collector, batch, entry);
	}
	return true;
}

struct profile *profile_collect(struct session *session, const struct profile_options *options)
{
	struct profile *profile = NEW(struct profile);
	struct collector collector = { .profile = profile };
	struct consumer consumer = {
		.demand = { .stacks = options->stacks && !options->branches,
			    .branches = options->branches,
			    .symbols = true,
			    .lines = options->detail != NAME_SYMBOL,
			    .filtered_samples = options->filtered_samples },
		.context = &collector,
		.prepare = hash_stacks,
		.emit = add_batch,
	};
	uint64_t since;

	profile->session = session;
	profile->options = *options;
	pipeline_run(session, &consumer);
	table_free(&collector.tasks);
	table_free(&collector.payloads);
	buffer_free(&collector.payload);
	table_free(&collector.stacks);
	table_free(&collector.tallies);
	vector_free(&collector.locations);
	vector_free(&collector.location_numbers);
	since = session->timing.end;
	profile_name_locations(profile);
	timing_charge(&session->timing, PHASE_NAME, &since);
	session->timing.peak_after_naming = timing_peak_memory();
	return profile;
}

void profile_free(struct profile *profile)
{
	if (!profile)
		return;
	vector_free(&profile->tasks);
	vector_free(&profile->locations);
	vector_free(&profile->functions);
	vector_free(&profile->stacks);
	vector_free(&profile->tallies);
	vector_free(&profile->payloads);
	string_set_free(&profile->payload_texts);
	vector_free(&profile->timeline);
	arena_free(&profile->arena);
	free(profile);
}
