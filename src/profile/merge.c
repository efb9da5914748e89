/* Merging hosts, recordings, tasks, stacks and tallies. */
#include "profile/intern.h"
#include "profile/merger.h"

/* The strings of both rows are the same profile's, so equal ones are equal pointers. */
static bool is_same_host(const void *item, const void *key)
{
	const struct profile_host *a = item, *b = key;

	return a->name == b->name && a->machine == b->machine && a->big_endian == b->big_endian;
}

static uint64_t hash_host(const struct profile_host *host)
{
	return hash_number((uintptr_t)host->name);
}

static bool is_same_task(const void *item, const void *key)
{
	const struct profile_task *a = item, *b = key;

	return is_same_thread(a, b) && process_number(a) == process_number(b) &&
	       a->comm == b->comm && a->cgroup == b->cgroup && a->is_filtered == b->is_filtered;
}

static uint64_t hash_task(const struct profile_task *task)
{
	return hash_combine(thread_number(task), (uintptr_t)task->comm);
}

static uint64_t hash_locations(const uint32_t *locations, uint32_t depth)
{
	return hash_bytes(locations, depth * sizeof(uint32_t));
}

static uint64_t hash_tally(const struct tally *tally)
{
	return hash_combine((uint64_t)tally->stack << 32 | tally->task,
			    (uint64_t)tally->leaf << 32 | tally->event);
}

static void index_tallies(struct merge_index *index, struct profile *profile)
{
	size_t width = profile->columns.count;

	for (size_t i = 0; i < profile->tallies.count; i++) {
		struct tally_key key = { profile, &profile->tallies.items[i],
					 width ? &profile->cells.items[i * width] : NULL };

		table_insert(&index->tallies, hash_cells(hash_tally(key.tally), &key),
			     index_as_item(i));
	}
}

static struct merge_index *index_profile(struct profile *profile)
{
	struct merge_index *index = NEW(struct merge_index);

	vector_for_each(host, &profile->hosts) {
		if ((*host)->name)
			table_insert(&index->hosts, hash_host(*host), *host);
	}
	vector_for_each(task, &profile->tasks)
		table_insert(&index->tasks, hash_task(*task), *task);
	vector_for_each(stack, &profile->stacks)
		table_insert(&index->stacks, hash_locations((*stack)->locations, (*stack)->depth),
			     *stack);
	index_tallies(index, profile);
	index_code(index, profile);
	index_functions(index, profile);
	return index;
}

void profile_end_merging(struct profile *profile)
{
	struct merge_index *index = profile->merge_index;

	if (!index)
		return;
	free_function_index(index);
	table_free(&index->hosts);
	table_free(&index->tasks);
	table_free(&index->stacks);
	table_free(&index->tallies);
	table_free(&index->binaries);
	table_free(&index->binaries_by_name);
	table_free(&index->symbols);
	table_free(&index->locations);
	free(index);
	profile->merge_index = NULL;
}

static void adopt_shape(struct profile *into, const struct profile *part)
{
	into->name = profile_string(into, part->name);
	into->holds_branches = part->holds_branches;
	into->holds_history = part->holds_history;
	into->sole = (struct sole_names){ profile_string(into, part->sole.comm),
					  profile_string(into, part->sole.binary),
					  profile_string(into, part->sole.symbol) };
	vector_for_each(column, &part->columns)
		vector_push(
			&into->columns,
			(struct tally_column){ profile_string(into, column->name), column->type });
}

static struct profile_host *merge_host(struct merger *merger, struct profile_host wanted)
{
	struct profile_host *host;

	wanted.name = profile_string(merger->into, wanted.name);
	wanted.machine = profile_string(merger->into, wanted.machine);
	host = table_find(&merger->index->hosts, hash_host(&wanted), is_same_host, &wanted);
	if (!host) {
		host = profile_add_row(merger->into, hosts, wanted);
		if (host->name)
			table_insert(&merger->index->hosts, hash_host(host), host);
	}
	if (wanted.first_time < host->first_time) {
		host->first_time = wanted.first_time;
		host->started_at = wanted.started_at;
		host->is_start_estimated = wanted.is_start_estimated;
	}
	host->last_time = MAX(host->last_time, wanted.last_time);
	return host;
}

static struct profile_recording *add_recording(struct merger *merger,
					       struct profile_recording recording)
{
	recording.name = profile_string(merger->into, recording.name);
	recording.os_release = profile_string(merger->into, recording.os_release);
	recording.facts = profile_facts(merger->into, recording.facts);
	recording.host = merger->hosts[recording.host->id];
	return profile_add_row(merger->into, recordings, recording);
}

static struct profile_task *merge_task(struct merger *merger, struct profile_task wanted)
{
	struct profile_task *task;

	wanted.host = merger->hosts[wanted.host->id];
	wanted.comm = profile_string(merger->into, wanted.comm);
	wanted.cgroup = profile_string(merger->into, wanted.cgroup);
	task = table_find(&merger->index->tasks, hash_task(&wanted), is_same_task, &wanted);
	if (!task) {
		task = profile_add_row(merger->into, tasks, wanted);
		table_insert(&merger->index->tasks, hash_task(task), task);
	}
	return task;
}

static void merge_stacks(struct merger *merger)
{
	VECTOR(uint32_t) locations = { 0 };

	vector_for_each(item, &merger->part->stacks) {
		const struct stack *stack = *item;

		vector_reserve(&locations, stack->depth);
		for (uint32_t i = 0; i < stack->depth; i++)
			locations.items[i] = merger->locations[stack->locations[i]];
		merger->stacks[stack->id] =
			intern_stack(merger->into, &merger->index->stacks,
				     hash_locations(locations.items, stack->depth),
				     &(struct stack_key){ locations.items, stack->depth, stack->end,
							  stack->is_stitched });
	}
	vector_free(&locations);
}

static union tally_cell merge_cell(struct merger *merger, const struct tally *tally,
				   const struct tally_column *column)
{
	union tally_cell cell = tally_cell(merger->part, tally, column->name);

	if (column->type == COLUMN_TEXT)
		cell.text = profile_string(merger->into, cell.text);
	else if (column->type == COLUMN_TASK && cell.task)
		cell.task = merger->tasks[cell.task->id];
	return cell;
}

static void merge_tallies(struct merger *merger)
{
	struct profile *into = merger->into;
	AUTO_FREE union tally_cell *cells = must_zalloc(into->columns.count, sizeof(*cells));

	for (size_t i = 0; i < merger->part->tallies.count; i++) {
		const struct tally *own = &merger->part->tallies.items[i];
		struct tally tally = *own;

		tally.event = merger->events[own->event]->id;
		tally.task = merger->tasks[own->task]->id;
		tally.stack = merger->stacks[own->stack];
		tally.leaf = merger->locations[own->leaf];
		for (size_t j = 0; j < into->columns.count; j++)
			cells[j] = merge_cell(merger, own, &into->columns.items[j]);
		merger->tallies[i] = add_to_tally(&merger->index->tallies, hash_tally(&tally),
						  &(struct tally_key){ into, &tally, cells });
	}
}

static void merge_branch_tables(struct merger *merger)
{
	const struct profile *part = merger->part;

	for (uint32_t i = 0; part->holds_history && i < part->tallies.count; i++) {
		size_t count;
		const struct branch_sums *sums = tally_history(part, i, &count);

		profile_add_history(merger->into, merger->tallies[i], sums, count);
	}
	vector_for_each(own, &part->blocks) {
		struct block_tally block = *own;

		block.event = merger->events[own->event]->id;
		block.start =
			own->start == NO_LOCATION ? NO_LOCATION : merger->locations[own->start];
		block.end = merger->locations[own->end];
		vector_push(&merger->into->blocks, block);
	}
}

static void merge_tables(struct merger *merger)
{
	const struct profile *part = merger->part;

	vector_for_each(host, &part->hosts)
		merger->hosts[(*host)->id] = merge_host(merger, **host);
	vector_for_each(recording, &part->recordings)
		merger->recordings[(*recording)->id] = add_recording(merger, **recording);
	vector_for_each(task, &part->tasks)
		merger->tasks[(*task)->id] = merge_task(merger, **task);
	merge_events(merger);
	merge_code(merger);
	merge_stacks(merger);
	merge_tallies(merger);
	merge_branch_tables(merger);
	vector_for_each(timed, &part->timeline)
		vector_push(&merger->into->timeline,
			    (struct timed_sample){ timed->time, timed->period,
						   merger->tallies[timed->tally], timed->cpu });
}

void profile_merge(struct profile *into, const struct profile *part)
{
	struct arena maps = { 0 };
	struct merger merger = {
		.into = into,
		.part = part,
		.hosts = arena_alloc(&maps, part->hosts.count * sizeof(void *)),
		.recordings = arena_alloc(&maps, part->recordings.count * sizeof(void *)),
		.events = arena_alloc(&maps, part->events.count * sizeof(void *)),
		.tasks = arena_alloc(&maps, part->tasks.count * sizeof(void *)),
		.binaries = arena_alloc(&maps, part->binaries.count * sizeof(void *)),
		.symbols = arena_alloc(&maps, part->symbols.count * sizeof(void *)),
		.functions = arena_alloc(&maps, part->functions.count * sizeof(void *)),
		.locations = arena_alloc(&maps, part->locations.count * sizeof(uint32_t)),
		.stacks = arena_alloc(&maps, part->stacks.count * sizeof(uint32_t)),
		.tallies = arena_alloc(&maps, part->tallies.count * sizeof(uint32_t)),
	};

	if (!into->recordings.count)
		adopt_shape(into, part);
	if (!into->merge_index)
		into->merge_index = index_profile(into);
	merger.index = into->merge_index;
	merge_tables(&merger);
	arena_free(&maps);
}
