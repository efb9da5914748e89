/* What the recorded branches say about each instruction of a listing. */
#include "model/listing/listing.h"

static void add_runs(struct listing *listing, const struct block_tally *tally, size_t last)
{
	const struct location *start = block_start(listing->annotator->profile, tally);
	size_t first = start ? listing_find(listing, start->address) : NO_INSTRUCTION;
	struct instruction_flow *flows = listing->flows;

	if (first == NO_INSTRUCTION)
		return;
	flows[first].entries += tally->runs;
	flows[last].taken += tally->runs;
	flows[last].predicted += tally->predicted;
	flows[last].mispredicted += tally->mispredicted;
}

static void add_block(struct listing *listing, const struct timed_block *block)
{
	size_t last = listing_find(listing, block->end->address);
	size_t first = block->start ? listing_find(listing, block->start->address) : NO_INSTRUCTION;

	if (last == NO_INSTRUCTION)
		return;
	for (size_t i = 0; i < block->tally_count; i++)
		add_runs(listing, block->tallies[i], last);
	listing->has_cycles |= block->timed_runs != 0;
	listing->flows[last].average_cycles = block_average_cycles(block);
	if (first != NO_INSTRUCTION)
		listing->flows[last].instructions_per_cycle =
			(double)((last - first + 1) * block->longest_runs) /
			(double)block->longest_cycles;
}

void listing_add_flows(struct listing *listing)
{
	const struct annotator *annotator = listing->annotator;
	const struct sampled_function *sampled =
		annotator_function(annotator, listing->binary, listing->symbol);
	size_t length = listing->instructions.count, count = 0;
	const struct timed_block *blocks = NULL;
	uint64_t passes = 0;

	if (sampled)
		blocks = block_table_find(
			&annotator->blocks,
			annotator->profile->symbols.items[sampled - annotator->functions], &count);
	if (!count)
		return;
	listing->flows = arena_alloc(&listing->arena, length * sizeof(struct instruction_flow));
	for (size_t i = 0; i < count; i++)
		add_block(listing, &blocks[i]);
	for (size_t i = 0; i < length; i++) {
		passes += listing->flows[i].entries;
		listing->flows[i].passes_at_next_branch = passes;
		passes -= listing->flows[i].taken;
	}
	for (size_t i = length - 1; i--;) {
		if (!listing->flows[i].taken)
			listing->flows[i].passes_at_next_branch =
				listing->flows[i + 1].passes_at_next_branch;
	}
}
