#include "pipeline/collector.h"

#include "base/fatal.h"
#include "base/parallel.h"
#include "base/prefetch.h"
#include "base/sort.h"
#include "pipeline/block_counter.h"
#include "pipeline/branch_history.h"
#include "pipeline/pipeline.h"
#include "pipeline/stack_set.h"

#define STACKS_PER_JOB 4096

/* The stacks of one batch while a worker looks them up. */
struct stack_lookups {
	VECTOR(uint32_t) frame_ids;
	VECTOR(uint64_t) hashes; /* By entry. */
	char own_cache_line[CACHE_LINE];
};

struct collector {
	struct profile *profile;
	struct session *session;
	const struct profile_options *options;
	struct stack_set *stacks;
	struct stack_lookups *lookups; /* By worker. */
	struct table tasks, tallies;
	VECTOR(uint32_t) location_numbers;   /* By frame id: 1 + a location, or 0. */
	VECTOR(const struct frame *) frames; /* By location. */
	void *dimension_states[MAX_DIMENSIONS];
	struct block_counter blocks;

	/* Of the sample at hand. */
	union tally_cell cells[MAX_DIMENSIONS];
	struct branch_history history;
	struct buffer text;
};

void profile_options_add(struct profile_options *options, struct dimension dimension)
{
	for (size_t i = 0; i < options->dimension_count; i++) {
		if (string_equals(options->dimensions[i].name, dimension.name))
			return;
	}
	if (options->dimension_count == MAX_DIMENSIONS)
		BUG("a profile has too many dimensions");
	options->dimensions[options->dimension_count++] = dimension;
}

static const struct profile_task *intern_task(struct collector *collector, const struct task *task)
{
	struct profile *profile = collector->profile;
	struct profile_task *row = table_get(&collector->tasks, (uintptr_t)task);

	if (!row) {
		row = profile_add_row(profile, tasks,
				      (struct profile_task){
					      .host = profile->hosts.items[0],
					      .pid = task->pid,
					      .tid = task->tid,
					      .pid_reuses = task->pid_reuses,
					      .tid_reuses = task->tid_reuses,
					      .cgroup = profile_string(profile, task->cgroup),
					      .comm = profile_string(profile, task->comm),
					      .is_filtered = !filter_passes_task(
						      &collector->session->filter, task),
				      });
		table_put(&collector->tasks, (uintptr_t)task, row);
	}
	return row;
}

static uint32_t intern_frame(struct collector *collector, const struct step *step)
{
	struct profile *profile = collector->profile;
	uint32_t *number;

	while (collector->location_numbers.count <= step->frame->id)
		vector_push(&collector->location_numbers, 0);
	number = &collector->location_numbers.items[step->frame->id];
	if (!*number) {
		vector_push(&profile->locations,
			    (struct location){ .run_time_address = step->address });
		vector_push(&collector->frames, step->frame);
		*number = (uint32_t)profile->locations.count;
	}
	return *number - 1;
}

static uint64_t hash_frame_ids(const uint32_t *ids, size_t depth)
{
	return hash_bytes(ids, depth * sizeof(*ids));
}

static struct stack *find_stack(struct collector *collector, const struct entry *entry,
				const uint32_t *frame_ids, size_t depth, uint64_t hash)
{
	return stack_set_intern(
		collector->stacks, hash,
		&(struct stack_key){ frame_ids, (uint32_t)depth, entry->end, entry->is_stitched });
}

/* steps are those of the sample at hand, which has this stack. */
static uint32_t number_stack(struct collector *collector, struct stack *stack,
			     const struct step *steps)
{
	if (stack->id != UNNUMBERED_STACK)
		return stack->id;
	for (uint32_t i = 0; i < stack->depth; i++) {
		uint32_t frame_id = stack->locations[i];

		if (frame_id >= collector->location_numbers.count ||
		    !collector->location_numbers.items[frame_id])
			intern_frame(collector, &steps[i]);
	}
	stack->id = (uint32_t)collector->profile->stacks.count;
	vector_push(&collector->profile->stacks, stack);
	return stack->id;
}

static void turn_frames_into_locations(void *context, size_t job,
				       unsigned worker __attribute__((unused)))
{
	const struct collector *collector = context;
	size_t end = MIN((job + 1) * STACKS_PER_JOB, collector->profile->stacks.count);

	for (size_t i = job * STACKS_PER_JOB; i < end; i++) {
		struct stack *stack = collector->profile->stacks.items[i];

		for (uint32_t j = 0; j < stack->depth; j++)
			stack->locations[j] =
				collector->location_numbers.items[stack->locations[j]] - 1;
	}
}

static union tally_cell read_cell(struct collector *collector,
				  const struct sample_question *question)
{
	const struct dimension *dimension = question->dimension;
	union tally_cell cell = { 0 };

	if (dimension->number) {
		cell.number = dimension->number(question);
	} else if (dimension->text) {
		collector->text.size = 0;
		dimension->text(question, &collector->text);
		if (collector->text.size)
			cell.text =
				profile_string(collector->profile, buffer_string(&collector->text));
	} else {
		const struct task *task = dimension->task(question);

		cell.task = task ? intern_task(collector, task) : NULL;
	}
	return cell;
}

static void read_cells(struct collector *collector, const struct entry *entry,
		       const struct branch *branch)
{
	const struct profile_options *options = collector->options;

	for (size_t i = 0; i < options->dimension_count; i++)
		collector->cells[i] = read_cell(
			collector, &(struct sample_question){ collector->session, entry, branch,
							      &options->dimensions[i],
							      collector->dimension_states[i],
							      collector->history.sums.count });
}

/* It needs no ids, so that a tally can be prefetched before its stack is read. */
static uint64_t hash_sample(const struct entry *entry, const struct stack *stack)
{
	return hash_combine((uintptr_t)stack + entry->record.event->index, (uintptr_t)entry->task);
}

static void add_to_timeline(struct profile *profile, const struct record *record, uint64_t period,
			    uint32_t tally)
{
	vector_push(&profile->timeline,
		    (struct timed_sample){ record->time, period, tally, record->cpu });
}

/* Gives the index of its tally. */
static uint32_t count_sample(struct collector *collector, const struct entry *entry,
			     const struct tally *tally, const struct stack *stack)
{
	struct profile *profile = collector->profile;
	uint32_t index = add_to_tally(&collector->tallies, hash_sample(entry, stack),
				      &(struct tally_key){ profile, tally, collector->cells });

	if (entry->tally_number)
		*entry->tally_number = index + 1;
	if (collector->options->timeline && !entry->wait.has_no_time && !entry->repeats)
		add_to_timeline(profile, &entry->record, tally->period, index);
	return index;
}

static void add_branches(struct collector *collector, const struct batch *batch,
			 const struct entry *entry, struct tally tally)
{
	tally.period = 1;
	for (size_t i = 0; i < entry->sample.branch_count; i++) {
		const struct step *ends = batch_branch_ends(batch, entry, i);
		struct branch branch = sample_branch(entry->record.event, &entry->sample, i);
		uint32_t ids[] = { ends[0].frame->id, ends[1].frame->id };
		struct stack *stack = find_stack(collector, entry, ids, 2, hash_frame_ids(ids, 2));

		tally.leaf = intern_frame(collector, &ends[1]);
		tally.stack = number_stack(collector, stack, ends);
		read_cells(collector, entry, &branch);
		count_sample(collector, entry, &tally, stack);
	}
}

static void add_history(struct collector *collector, const struct batch *batch,
			const struct entry *entry, struct tally tally)
{
	struct branch_history *history = &collector->history;
	struct stack *stack;

	branch_history_make(history, batch, entry,
			    collector->options->history == HISTORY_OLDEST_FIRST,
			    collector->session->options.max_depth);
	stack = find_stack(collector, entry, history->frame_ids.items, history->frame_ids.count,
			   hash_frame_ids(history->frame_ids.items, history->frame_ids.count));
	tally.leaf = intern_frame(collector, &entry->leaf);
	tally.stack = number_stack(collector, stack, history->stack.all.items);
	read_cells(collector, entry, NULL);
	profile_add_history(collector->profile, count_sample(collector, entry, &tally, stack),
			    history->sums.items, history->sums.count);
}

static uint32_t find_block_end(void *collector, const struct step *step)
{
	return intern_frame(collector, step);
}

static const struct step *steps_of(const struct batch *batch, const struct entry *entry)
{
	return entry->depth ? batch_stack(batch, entry) : &entry->leaf;
}

static void add_sample(struct collector *collector, const struct batch *batch,
		       const struct entry *entry)
{
	struct profile_host *host = collector->profile->hosts.items[0];
	const struct record *record = &entry->record;
	struct tally tally = {
		.event = (uint32_t)record->event->index,
		.task = intern_task(collector, entry->task)->id,
		.mode = record->mode,
		.is_filtered = entry->is_filtered,
		.samples = entry_samples(entry),
		.period = collector->options->by_weight ? MAX(entry->sample.weight, 1)
							: record->sample.period,
	};

	if (!entry->wait.has_no_time) {
		host->first_time = MIN(host->first_time, record->time);
		host->last_time =
			MAX(host->last_time, record->time + (entry->wait.state ? tally.period : 0));
	}
	if (collector->options->blocks && !collector->profile->tasks.items[tally.task]->is_filtered)
		block_counter_add(&collector->blocks, batch, entry);
	if (collector->options->history) {
		add_history(collector, batch, entry, tally);
		return;
	}
	if (collector->options->branches) {
		add_branches(collector, batch, entry, tally);
		return;
	}
	tally.leaf = intern_frame(collector, &entry->leaf);
	tally.stack = number_stack(collector, entry->prepared, steps_of(batch, entry));
	read_cells(collector, entry, NULL);
	count_sample(collector, entry, &tally, entry->prepared);
}

static bool is_collected(const struct collector *collector, const struct entry *entry)
{
	return !entry->is_filtered ||
	       (collector->options->filtered_samples && !entry->is_undecoded);
}

static void hash_stacks(struct collector *collector, const struct batch *batch,
			struct stack_lookups *lookups)
{
	lookups->frame_ids.count = lookups->hashes.count = 0;
	vector_for_each(entry, &batch->entries) {
		size_t depth = MAX(entry->depth, 1);
		const struct step *steps;
		uint32_t *ids;

		if (!is_collected(collector, entry))
			continue;
		steps = steps_of(batch, entry);
		vector_reserve(&lookups->frame_ids, depth);
		ids = lookups->frame_ids.items + lookups->frame_ids.count;
		for (size_t i = 0; i < depth; i++)
			ids[i] = steps[i].frame->id;
		lookups->frame_ids.count += depth;
		vector_push(&lookups->hashes, hash_frame_ids(ids, depth));
		stack_set_prefetch_slot(collector->stacks, *vector_last(&lookups->hashes));
	}
}

/* Gives each entry its stack's row. */
static void find_stacks(void *context, struct batch *batch, unsigned worker)
{
	struct collector *collector = context;
	struct stack_lookups *lookups = &collector->lookups[worker];
	size_t next_id = 0, next_hash = 0;

	hash_stacks(collector, batch, lookups);
	vector_for_each(hash, &lookups->hashes)
		stack_set_prefetch_stack(collector->stacks, *hash);
	vector_for_each(entry, &batch->entries) {
		size_t depth = MAX(entry->depth, 1);

		if (entry->is_undecoded)
			continue;
		entry->prepared = NULL;
		if (!is_collected(collector, entry))
			continue;
		entry->prepared = find_stack(collector, entry, lookups->frame_ids.items + next_id,
					     depth, lookups->hashes.items[next_hash++]);
		next_id += depth;
	}
}

/*
 * A sample's tally costs two cache misses in a row. Across a batch they overlap. With dimensions,
 * a tally's hash is not known this early.
 */
static void prefetch_tallies(const struct collector *collector, const struct batch *batch)
{
	const struct profile *profile = collector->profile;

	if (profile->columns.count || profile->holds_branches)
		return;
	vector_for_each(entry, &batch->entries) {
		if (entry->is_undecoded) {
			prefetch(entry->tally_number);
			continue;
		}
		prefetch(entry->prepared);
		table_prefetch(&collector->tallies, hash_sample(entry, entry->prepared));
	}
	vector_for_each(entry, &batch->entries) {
		const void *tally =
			entry->is_undecoded
				? NULL
				: table_find(&collector->tallies,
					     hash_sample(entry, entry->prepared), NULL, NULL);

		if (tally) {
			prefetch(&profile->tallies.items[item_as_index(tally)]);
			prefetch(&profile->tallies.items[item_as_index(tally)].period);
		}
	}
}

static bool add_batch(void *context, struct batch *batch)
{
	struct collector *collector = context;

	prefetch_tallies(collector, batch);
	vector_for_each(entry, &batch->entries) {
		if (is_collected(collector, entry))
			add_sample(collector, batch, entry);
		else if (entry->is_undecoded && entry->tally_number && *entry->tally_number)
			add_to_timeline(collector->profile, &entry->record,
					entry->record.sample.period, *entry->tally_number - 1);
	}
	return true;
}

static void open_dimensions(struct collector *collector)
{
	for (size_t i = 0; i < collector->options->dimension_count; i++) {
		const struct dimension *dimension = &collector->options->dimensions[i];
		struct tally_column column = { profile_string(collector->profile, dimension->name),
					       dimension->number ? COLUMN_NUMBER
					       : dimension->text ? COLUMN_TEXT
								 : COLUMN_TASK };

		vector_push(&collector->profile->columns, column);
		if (dimension->open)
			collector->dimension_states[i] = dimension->open(collector->session);
	}
}

static void stop_collecting(struct collector *collector)
{
	unsigned threads = collector->session->options.threads;

	parallel_for(threads,
		     (collector->profile->stacks.count + STACKS_PER_JOB - 1) / STACKS_PER_JOB,
		     turn_frames_into_locations, collector);
	stack_set_free(collector->stacks, &collector->profile->arena);
	for (unsigned i = 0; i < threads; i++) {
		vector_free(&collector->lookups[i].frame_ids);
		vector_free(&collector->lookups[i].hashes);
	}
	free(collector->lookups);
	for (size_t i = 0; i < collector->options->dimension_count; i++) {
		if (collector->options->dimensions[i].close)
			collector->options->dimensions[i].close(collector->dimension_states[i]);
	}
	table_free(&collector->tasks);
	table_free(&collector->tallies);
	vector_free(&collector->location_numbers);
	buffer_free(&collector->text);
	block_counter_free(&collector->blocks);
	branch_history_free(&collector->history);
}

struct profile *profile_collect(struct session *session, const struct profile_options *options)
{
	struct profile *profile = profile_describe(session);
	struct collector collector = {
		.profile = profile,
		.session = session,
		.options = options,
		.stacks = stack_set_new(),
		.lookups = must_zalloc(session->options.threads, sizeof(struct stack_lookups)),
	};
	bool reads_branches = options->branches || options->history || options->blocks;
	struct consumer consumer = {
		.demand = { .stacks = options->stacks && !options->branches,
			    .branches = reads_branches,
			    .symbols = true,
			    .judgements = options->checks_callers,
			    .lines = options->detail != NAME_SYMBOL,
			    .dimensions = options->dimension_count,
			    .timeline = options->timeline,
			    .accepts_sums = !options->dimension_count && !reads_branches &&
					    !options->by_weight,
			    .offers_waits = options->offers_waits && !reads_branches,
			    .filtered_samples = options->filtered_samples },
		.context = &collector,
		.prepare = options->branches || options->history ? NULL : find_stacks,
		.emit = add_batch,
	};
	uint64_t since;

	profile->holds_branches = options->branches;
	profile->holds_history = options->history;
	collector.blocks = (struct block_counter){ .profile = profile,
						   .find_location = find_block_end,
						   .context = &collector };
	open_dimensions(&collector);
	consumer.demand.parallelism = profile_has_column(profile, dimension_parallelism.name);
	pipeline_run(session, &consumer);
	stop_collecting(&collector);
	/* A stretch of time becomes a sample only once it is over and its stack is known. */
	if (session->made_events.count)
		sort_by_leading_u64(profile->timeline.items, profile->timeline.count,
				    sizeof(struct timed_sample));
	profile_complete_header(profile, session);
	since = session->timing.end;
	profile_name_locations(profile, session, options, collector.frames.items);
	if (options->counts_instructions)
		blocks_count_instructions(profile, collector.frames.items);
	vector_free(&collector.frames);
	timing_charge(&session->timing, PHASE_NAME, &since);
	session->timing.peak_after_naming = timing_peak_memory();
	return profile;
}
