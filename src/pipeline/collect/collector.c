#include "pipeline/collect/collector.h"

#include "base/fatal.h"
#include "base/prefetch.h"
#include "base/sort.h"
#include "pipeline/collect/block_counter.h"
#include "pipeline/collect/branch_history.h"
#include "pipeline/collect/stack_rows.h"
#include "pipeline/pipeline.h"
#include "profile/intern.h"

struct collector {
	struct profile *profile;
	struct session *session;
	const struct profile_options *options;
	struct stack_rows *stacks;
	struct table tasks, tallies;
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
		struct stack *stack = stack_rows_find(collector->stacks, entry, ids, 2);

		tally.leaf = stack_rows_location(collector->stacks, &ends[1]);
		tally.stack = stack_rows_number(collector->stacks, stack, ends);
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
	stack = stack_rows_find(collector->stacks, entry, history->frame_ids.items,
				history->frame_ids.count);
	tally.leaf = stack_rows_location(collector->stacks, &entry->leaf);
	tally.stack = stack_rows_number(collector->stacks, stack, history->stack.all.items);
	read_cells(collector, entry, NULL);
	profile_add_history(collector->profile, count_sample(collector, entry, &tally, stack),
			    history->sums.items, history->sums.count);
}

static uint32_t find_block_end(void *stacks, const struct step *step)
{
	return stack_rows_location(stacks, step);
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
	tally.leaf = stack_rows_location(collector->stacks, &entry->leaf);
	tally.stack = stack_rows_number(collector->stacks, entry->prepared,
					batch_stack_or_leaf(batch, entry));
	read_cells(collector, entry, NULL);
	count_sample(collector, entry, &tally, entry->prepared);
}

static void find_stacks(void *context, struct batch *batch, unsigned worker)
{
	const struct collector *collector = context;

	stack_rows_find_all(collector->stacks, batch, worker);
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
		if (entry_is_collected(entry, collector->options->filtered_samples))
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
	for (size_t i = 0; i < collector->options->dimension_count; i++) {
		if (collector->options->dimensions[i].close)
			collector->options->dimensions[i].close(collector->dimension_states[i]);
	}
	table_free(&collector->tasks);
	table_free(&collector->tallies);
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
		.stacks = stack_rows_new(profile, session->options.threads,
					 options->filtered_samples),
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
	AUTO_FREE const struct frame **frames = NULL;
	uint64_t since;

	profile->holds_branches = options->branches;
	profile->holds_history = options->history;
	collector.blocks = (struct block_counter){ .profile = profile,
						   .find_location = find_block_end,
						   .context = collector.stacks };
	open_dimensions(&collector);
	consumer.demand.parallelism = profile_has_column(profile, dimension_parallelism.name);
	pipeline_run(session, &consumer);
	frames = stack_rows_finish(collector.stacks);
	stop_collecting(&collector);
	/* A stretch of time becomes a sample only once it is over and its stack is known. */
	if (session->made_events.count)
		sort_by_leading_u64(profile->timeline.items, profile->timeline.count,
				    sizeof(struct timed_sample));
	profile_complete_header(profile, session);
	since = session->timing.end;
	profile_name_locations(profile, session, options, frames);
	if (options->counts_instructions)
		blocks_count_instructions(profile, frames);
	timing_charge(&session->timing, PHASE_NAME, &since);
	session->timing.peak_after_naming = timing_peak_memory();
	return profile;
}
