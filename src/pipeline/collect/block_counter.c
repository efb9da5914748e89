#include "pipeline/collect/block_counter.h"

#include "base/sort.h"
#include "perfdata/branch_stack.h"
#include "profile/intern.h"
#include "unwind/frame_code.h"

struct wanted_block {
	const struct profile *profile;
	struct block_tally tally;
};

struct instruction_addresses {
	VECTOR(uint64_t) all;
	bool is_known;
};

static bool is_same_block(const void *item, const void *key)
{
	const struct wanted_block *wanted = key;
	const struct block_tally *block = &wanted->profile->blocks.items[item_as_index(item)];

	return block->event == wanted->tally.event && block->start == wanted->tally.start &&
	       block->end == wanted->tally.end;
}

static struct block_tally *find_block(struct block_counter *counter, struct block_tally tally)
{
	struct profile *profile = counter->profile;
	uint64_t hash = hash_combine((uint64_t)tally.start << 32 | tally.end, tally.event);
	void *item = table_find(&counter->known, hash, is_same_block,
				&(struct wanted_block){ profile, tally });

	if (item)
		return &profile->blocks.items[item_as_index(item)];
	table_insert(&counter->known, hash, index_as_item(profile->blocks.count));
	vector_push(&profile->blocks, tally);
	return vector_last(&profile->blocks);
}

void block_counter_add(struct block_counter *counter, const struct batch *batch,
		       const struct entry *entry)
{
	const struct event *event = entry->record.event;
	bool has_starts = event_has_every_branch(event);
	struct block_tally next = { .event = (uint32_t)event->index, .start = NO_LOCATION };

	for (size_t i = event->has_lbr_call_stack ? 0 : entry->sample.branch_count; i--;) {
		struct branch branch = sample_branch(event, &entry->sample, i);
		const struct step *ends = batch_branch_ends(batch, entry, i);
		struct block_tally *block;

		if (!branch_is_filled(&branch)) {
			next.start = NO_LOCATION;
			continue;
		}
		next.end = counter->find_location(counter->context, &ends[0]);
		block = find_block(counter, next);
		block->runs++;
		block->predicted += branch.is_predicted;
		block->mispredicted += branch.is_mispredicted;
		block->timed_runs += branch.cycles != 0;
		block->cycles += branch.cycles;
		if (has_starts)
			next.start = counter->find_location(counter->context, &ends[1]);
	}
}

void block_counter_free(struct block_counter *counter)
{
	table_free(&counter->known);
}

/* It stays empty if the code is missing, or has bytes that are no instruction. */
static void decode_function(const struct profile_symbol *symbol, const struct frame *frame,
			    struct instruction_addresses *addresses)
{
	struct instruction decoded = { .mode.is_thumb = symbol->is_thumb };
	struct code_site site;
	struct code code;

	addresses->is_known = true;
	if (!frame_code(frame, &code, &site))
		return;
	for (uint64_t address = symbol->start; address < symbol->end;) {
		size_t size = code_decode_one(&code, address, decoded.mode, &decoded);

		if (!size) {
			addresses->all.count = 0;
			return;
		}
		vector_push(&addresses->all, address);
		address += size;
	}
}

static uint32_t place_among(const struct instruction_addresses *addresses, uint64_t address)
{
	return (uint32_t)count_at_or_below(addresses->all.items, addresses->all.count,
					   sizeof(uint64_t), address) -
	       1;
}

void blocks_count_instructions(struct profile *profile, const struct frame *const *frames)
{
	AUTO_FREE struct instruction_addresses *by_symbol =
		must_zalloc(profile->symbols.count, sizeof(*by_symbol));

	vector_for_each(block, &profile->blocks) {
		const struct location *start = block_start(profile, block);
		const struct location *end = &profile->locations.items[block->end];
		struct instruction_addresses *addresses;

		if (!start || start->address < end->symbol->start)
			continue;
		addresses = &by_symbol[end->symbol->id];
		if (!addresses->is_known)
			decode_function(end->symbol, frames[block->end], addresses);
		if (!addresses->all.count)
			continue;
		block->first_instruction = place_among(addresses, start->address);
		block->last_instruction = place_among(addresses, end->address);
		block->function_instructions = (uint32_t)addresses->all.count;
	}
	for (size_t i = 0; i < profile->symbols.count; i++)
		vector_free(&by_symbol[i].all);
}
