#include "pipeline/census.h"

static struct binary_census *binary_census(struct census *census, size_t index)
{
	while (census->binaries.count <= index)
		vector_add(&census->binaries);
	return &census->binaries.items[index];
}

void census_start_batch(struct census *census)
{
	census->samples_before_batch = census->samples;
	census->binaries_of_batch.count = 0;
}

void census_count_samples(struct census *census, const struct step *steps, size_t depth,
			  uint64_t samples)
{
	struct binary *previous = NULL;

	census->samples += samples;
	census->frames += depth * samples;
	for (size_t i = 0; i < depth; i++) {
		struct binary_census *counts;

		if (steps[i].frame->binary == previous)
			continue;
		previous = steps[i].frame->binary;
		counts = binary_census(census, previous->index);
		if (counts->last_sample <= census->samples_before_batch)
			vector_push(&census->binaries_of_batch, previous);
		counts->samples += counts->last_sample != census->samples ? samples : 0;
		counts->last_sample = census->samples;
	}
}

void census_seek_runtime(struct census *census, const struct binary *binary,
			 const struct space *space, const struct task *task)
{
	if (census->runtime_pid != task->pid || !task->pid) {
		census->runtime_pid = task->pid;
		census->runtime = runtime_of_process(space, task->comm);
	}
	binary_census(census, binary->index)->runtime =
		MAX(census_runtime(census, binary), census->runtime);
}

enum runtime census_runtime(const struct census *census, const struct binary *binary)
{
	return binary && binary->index < census->binaries.count
		       ? census->binaries.items[binary->index].runtime
		       : RUNTIME_UNKNOWN;
}

void census_count_end(struct census *census, const struct step *last, enum stack_end end,
		      struct stack_judgement judgement, const struct record *record,
		      uint64_t samples)
{
	bool is_from_copy = record->event->attr.sample_type & SAMPLE_STACK_USER;
	const struct binary *culprit = judgement.culprit ? judgement.culprit : last->frame->binary;

	census->ends[judgement.end] += samples;
	binary_census(census, culprit->index)->ends[judgement.end] += samples;
	if (is_from_copy)
		census->copied_stacks += samples;
	if (end == STACK_AS_RECORDED)
		census->chains += samples;
	if ((is_from_copy || end == STACK_AS_RECORDED) && judgement.end != STACK_AS_RECORDED)
		census->judged_stacks += samples;
	if (end == STACK_NO_USER_REGISTERS && judgement.culprit)
		census->short_of_registers += samples;
	/* Inside exec and exit there is no user stack, so nothing that the user could mend. */
	if (end == STACK_NO_USER_REGISTERS && record->mode == CPU_MODE_KERNEL)
		return;
	if (is_from_copy && end != STACK_WHOLE && end != STACK_DEPTH_LIMIT &&
	    end != STACK_AS_RECORDED)
		census->cut_copies += samples;
}

void census_measure_cut_stack(struct census *census, const struct space *space,
			      const struct step *steps, size_t depth, uint64_t samples)
{
	const struct mapping *stack;
	uint64_t size, frame_size;
	size_t leaf = 0;

	while (leaf + 1 < depth && !steps[leaf].sp)
		leaf++;
	stack = space_find(space, steps[depth - 1].sp);
	if (!stack)
		return;
	size = stack->end - steps[leaf].sp;
	census->cut_stack_kilobytes[MIN(size / 1024,
					ARRAY_SIZE(census->cut_stack_kilobytes) - 1)] += samples;
	frame_size = (steps[depth - 1].sp - steps[leaf].sp) / (depth - leaf);
	if (frame_size)
		census->deepest_cut_stack = MAX(census->deepest_cut_stack, size / frame_size);
}

uint64_t census_lost(const struct census *census)
{
	return MAX(census->lost_records, census->lost_samples);
}

static int compare_shared_code(const void *a, const void *b)
{
	const struct shared_code *x = a, *y = b;

	return COMPARE(x->binary->index, y->binary->index)
		       ?: COMPARE(x->shown->start, y->shown->start);
}

void census_sum_shared_code(struct census *census)
{
	struct shared_code *all = census->shared_code.items;
	uint64_t of_function = 0, most = 0, of_binary = 0;
	size_t kept = 0, count = census->shared_code.count;
	struct shared_code costliest = { 0 };

	vector_sort(&census->shared_code, compare_shared_code);
	for (size_t i = 0; i < count; i++) {
		of_function += all[i].samples;
		of_binary += all[i].samples;
		if (of_function > most) {
			most = of_function;
			costliest = all[i];
		}
		if (i + 1 < count && compare_shared_code(&all[i], &all[i + 1]))
			of_function = 0;
		if (i + 1 == count || all[i + 1].binary != all[i].binary) {
			costliest.samples = of_binary;
			all[kept++] = costliest;
			most = of_binary = 0;
		}
	}
	census->shared_code.count = kept;
}

void census_merge(struct census *total, const struct census *part)
{
	total->samples += part->samples;
	total->frames += part->frames;
	total->copied_stacks += part->copied_stacks;
	total->cut_copies += part->cut_copies;
	total->chains += part->chains;
	total->judged_stacks += part->judged_stacks;
	total->short_of_registers += part->short_of_registers;
	total->deepest_cut_stack = MAX(total->deepest_cut_stack, part->deepest_cut_stack);
	total->stitched += part->stitched;
	for (size_t i = 0; i < ARRAY_SIZE(total->cut_stack_kilobytes); i++)
		total->cut_stack_kilobytes[i] += part->cut_stack_kilobytes[i];
	for (size_t end = 0; end < STACK_END_COUNT; end++)
		total->ends[end] += part->ends[end];
	for (size_t i = 0; i < part->binaries.count; i++) {
		struct binary_census *counts = binary_census(total, i);

		counts->samples += part->binaries.items[i].samples;
		counts->runtime = MAX(counts->runtime, part->binaries.items[i].runtime);
		for (size_t end = 0; end < STACK_END_COUNT; end++)
			counts->ends[end] += part->binaries.items[i].ends[end];
	}
}

void census_free(struct census *census)
{
	vector_free(&census->shared_code);
	vector_free(&census->binaries);
	vector_free(&census->binaries_of_batch);
}
