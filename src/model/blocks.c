#include "model/blocks.h"

/* One that is unknown comes last. */
static uint64_t start_address(const struct profile *profile, const struct block_tally *tally)
{
	const struct location *start = block_start(profile, tally);

	return start ? start->address : UINT64_MAX;
}

static int compare_tallies(const void *first, const void *second, void *context)
{
	const struct profile *profile = context;
	const struct block_tally *a = *(const struct block_tally *const *)first;
	const struct block_tally *b = *(const struct block_tally *const *)second;
	const struct location *a_end = &profile->locations.items[a->end];
	const struct location *b_end = &profile->locations.items[b->end];

	return COMPARE(a_end->symbol->id, b_end->symbol->id) ?:
	       COMPARE(a_end->address, b_end->address) ?:
	       COMPARE(start_address(profile, a), start_address(profile, b)) ?: COMPARE(a, b);
}

static void add_tally(struct timed_block *block, const struct block_tally *tally,
		      const struct location *start)
{
	block->tally_count++;
	block->timed_runs += tally->timed_runs;
	block->cycles += tally->cycles;
	if (!start || !tally->timed_runs ||
	    (block->start && block->start->address != start->address))
		return;
	block->start = start;
	block->longest_runs += tally->timed_runs;
	block->longest_cycles += tally->cycles;
}

void block_table_build(const struct profile *profile, uint32_t first_event, uint32_t event_count,
		       struct block_table *out)
{
	*out = (struct block_table){ 0 };
	vector_for_each(tally, &profile->blocks) {
		if (tally->event - first_event >= event_count)
			continue;
		out->cycles += tally->cycles;
		if (profile->locations.items[tally->end].symbol)
			vector_push(&out->tallies, tally);
	}
	if (out->tallies.count)
		qsort_r(out->tallies.items, out->tallies.count, sizeof(struct block_tally *),
			compare_tallies, (void *)profile);
	vector_for_each(tally, &out->tallies) {
		const struct location *end = &profile->locations.items[(*tally)->end];
		const struct location *last = out->all.count ? vector_last(&out->all)->end : NULL;

		if (!last || last->symbol != end->symbol || last->address != end->address)
			vector_push(&out->all,
				    (struct timed_block){ .end = end, .tallies = tally });
		add_tally(vector_last(&out->all), *tally, block_start(profile, *tally));
	}
}

void block_table_free(struct block_table *table)
{
	vector_free(&table->all);
	vector_free(&table->tallies);
}

static size_t count_before(const struct block_table *table, uint32_t symbol_id)
{
	size_t low = 0, high = table->all.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (table->all.items[middle].end->symbol->id < symbol_id)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct timed_block *block_table_find(const struct block_table *table,
					   const struct profile_symbol *symbol, size_t *count)
{
	size_t first = count_before(table, symbol->id);

	*count = count_before(table, symbol->id + 1) - first;
	return *count ? &table->all.items[first] : NULL;
}

bool block_table_speed(const struct block_table *table, const struct profile_symbol *symbol,
		       struct function_speed *out)
{
	uint64_t instructions = 0, cycles = 0;
	uint32_t covered = 0, covered_from = UINT32_MAX, length = 0;
	size_t count;
	const struct timed_block *blocks = block_table_find(table, symbol, &count);

	/* From the last end backwards, only what lies before all starts so far is newly covered. */
	while (count--) {
		const struct block_tally *const *longest = blocks[count].tallies;
		uint32_t first, end;

		if (!blocks[count].start)
			continue;
		while (!(*longest)->timed_runs)
			longest++;
		if (!(*longest)->function_instructions)
			continue;
		first = (*longest)->first_instruction;
		end = (*longest)->last_instruction + 1;
		length = (*longest)->function_instructions;
		instructions += (end - first) * blocks[count].longest_runs;
		cycles += blocks[count].longest_cycles;
		if (first < covered_from) {
			covered += MIN(end, covered_from) - first;
			covered_from = first;
		}
	}
	if (cycles)
		*out = (struct function_speed){ (double)instructions / (double)cycles,
						100.0 * covered / length };
	return cycles;
}
