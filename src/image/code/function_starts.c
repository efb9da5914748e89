#include "image/code/function_starts.h"

#include "base/table.h"
#include "base/vector.h"
#include "image/code/exidx.h"

#define LONGEST_FUNCTION (1 << 20) /* In bytes. Nothing further on is read. */
#define LONGEST_PADDING 64

struct function_finder {
	const struct elf_file *elf;
	struct cfi *cfi;	    /* NULL if the file has none. */
	struct table later_targets; /* Of jumps that led past the limit of their search. */
};

/* Marks the code that can run once the function has been entered. */
struct reach {
	struct function_finder *finder;
	struct code code;
	uint64_t start, limit;
	struct decoder_mode mode;
	uint8_t *is_reached; /* For each byte from start to limit. */
	VECTOR(uint64_t) waiting;
	bool has_computed_jump; /* That may lead anywhere. */
};

struct function_finder *function_finder_new(const struct elf_file *elf)
{
	struct function_finder *finder = NEW(struct function_finder);

	finder->elf = elf;
	finder->cfi = cfi_open(elf, CFI_EH_FRAME);
	return finder;
}

void function_finder_free(struct function_finder *finder)
{
	cfi_free(finder->cfi);
	table_free(&finder->later_targets);
	free(finder);
}

/* The first address past this one at which .eh_frame or EXIDX starts a function, or UINT64_MAX. */
static uint64_t next_in_tables(struct function_finder *finder, uint64_t address)
{
	uint64_t by_cfi = finder->cfi ? cfi_next_start(finder->cfi, address) : UINT64_MAX;
	uint64_t by_exidx = exidx_next_start(finder->elf, address);

	return MIN(by_cfi, by_exidx);
}

static void note_jump(struct reach *reach, uint64_t target)
{
	struct table *later = &reach->finder->later_targets;

	if (target - reach->start < reach->limit - reach->start)
		vector_push(&reach->waiting, target);
	else if (target >= reach->limit && !table_get(later, target))
		table_put(later, target, reach->finder);
}

static void follow_path(struct reach *reach, uint64_t address)
{
	struct instruction in = { .mode = reach->mode };

	while (address < reach->limit && !reach->is_reached[address - reach->start]) {
		code_decode(&reach->code, address, in.mode, &in);
		memset(reach->is_reached + (address - reach->start), true,
		       MIN(MAX(in.size, 1), reach->limit - address));
		if (in.flow == FLOW_JUMP)
			note_jump(reach, in.destination);
		reach->has_computed_jump |= in.flow == FLOW_SWITCH || in.flow == FLOW_INDIRECT_JUMP;
		if (!in.size || (in.flow >= FLOW_JUMP && !in.may_fall_through && !in.predicate))
			return;
		address += in.size;
	}
}

static void follow_all(struct reach *reach, uint64_t address)
{
	vector_push(&reach->waiting, address);
	while (reach->waiting.count)
		follow_path(reach, reach->waiting.items[--reach->waiting.count]);
}

/* The size of the padding or the literal at an address; 0 if another function may start there. */
static uint64_t filler_size(const struct reach *reach, uint64_t address)
{
	uint64_t end = MIN(reach->limit, address + LONGEST_PADDING);
	struct instruction in;

	if (code_is_literal(&reach->code, address, reach->mode.is_thumb))
		return sizeof(uint32_t) - address % sizeof(uint32_t);
	code_decode(&reach->code, address, reach->mode, &in);
	if (in.flow == FLOW_PADDING || in.flow == FLOW_STOP)
		return MAX(in.size, 1);
	/* Padding has many forms. But it does not leave the path, and runs into what it aligns. */
	while (in.flow <= FLOW_PADDING && in.size && in.address + in.size < end) {
		if (reach->is_reached[in.address + in.size - reach->start])
			return in.address + in.size - address;
		code_decode(&reach->code, in.address + in.size, in.mode, &in);
	}
	return 0;
}

/* The first instruction from an address on that the function does not lead to, or the limit. */
static uint64_t first_unreached(struct reach *reach, uint64_t address)
{
	while (address < reach->limit) {
		uint64_t filler;

		if (!reach->is_reached[address - reach->start] &&
		    table_get(&reach->finder->later_targets, address))
			follow_all(reach, address);
		filler =
			reach->is_reached[address - reach->start] ? 1 : filler_size(reach, address);
		if (!filler)
			return address;
		address += filler;
	}
	return reach->limit;
}

/* What a computed jump leads to is not known. But a call from nearby still shows a start. */
static uint64_t first_called(const struct reach *reach, uint64_t from)
{
	struct instruction in = { .mode = reach->mode };
	uint64_t first = reach->limit;

	for (uint64_t address = reach->start; address < reach->limit; address += MAX(in.size, 1)) {
		code_decode(&reach->code, address, in.mode, &in);
		if (in.flow == FLOW_CALL && in.destination >= from && in.destination < first &&
		    !reach->is_reached[in.destination - reach->start])
			first = in.destination;
	}
	return first;
}

uint64_t function_finder_next(struct function_finder *finder, uint64_t start, uint64_t limit,
			      bool is_thumb)
{
	struct reach reach = { .finder = finder, .start = start, .mode.is_thumb = is_thumb };
	uint64_t in_tables = next_in_tables(finder, start), next;
	struct cfi_function described;

	limit = MIN(limit, in_tables);
	if (start >= limit || !code_in_elf(finder->elf, start, &reach.code))
		return limit;
	reach.limit = start + MIN(limit - start, LONGEST_FUNCTION);
	reach.is_reached = must_zalloc(reach.limit - start, 1);
	follow_all(&reach, start);
	/* All that an entry describes is one function, with its cases and landing pads. */
	next = finder->cfi && cfi_find_function(finder->cfi, start, &described) ? described.end
										: start;
	if (next > start)
		reach.has_computed_jump = false;
	next = first_unreached(&reach, next);
	if (reach.has_computed_jump && next < reach.limit)
		next = first_called(&reach, next);
	free(reach.is_reached);
	vector_free(&reach.waiting);
	return next < reach.limit ? next : limit;
}
