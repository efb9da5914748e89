#include "model/block_changes.h"

static bool have_same_start(const struct timed_block *a, const struct timed_block *b)
{
	return a->start && b->start ? a->start->symbol_offset == b->start->symbol_offset
				    : a->start == b->start;
}

static int compare_largest_first(const void *first, const void *second)
{
	const struct block_change *a = first, *b = second;

	return COMPARE(llabs(b->cycles), llabs(a->cycles)) ?: COMPARE(a->block, b->block);
}

void block_changes_find(const struct block_table *baseline, const struct profile_symbol *old,
			const struct block_table *other, const struct profile_symbol *new,
			struct block_changes *out)
{
	size_t old_count, new_count, next = 0;
	const struct timed_block *old_blocks = block_table_find(baseline, old, &old_count);
	const struct timed_block *new_blocks = block_table_find(other, new, &new_count);

	out->all.count = 0;
	for (size_t i = 0; i < old_count; i++) {
		const struct timed_block *block = &old_blocks[i], *match;

		while (next < new_count &&
		       new_blocks[next].end->symbol_offset < block->end->symbol_offset)
			next++;
		match = next < new_count ? &new_blocks[next] : NULL;
		if (match && match->end->symbol_offset == block->end->symbol_offset &&
		    have_same_start(block, match) && block->timed_runs && match->timed_runs)
			vector_push(&out->all,
				    (struct block_change){
					    block, (int64_t)(block_average_cycles(match) -
							     block_average_cycles(block)) });
	}
	vector_sort(&out->all, compare_largest_first);
}
