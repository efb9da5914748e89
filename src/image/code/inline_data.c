#include "image/code/inline_data.h"

#include "arch/decoders/decoding.h"

#define WORD 4
#define DOUBLE_WORD 8
#define TABLE_REACH 0x10000 /* How far from its table a case is taken to be at most. */

/* A 32-bit Thumb instruction has its first half on top, and a 16-bit one has no second half. */
static uint32_t encoding_of(const struct code *code, const struct instruction *in)
{
	struct cursor c = code_cursor(code, in->address);
	uint32_t first;

	if (!in->mode.is_thumb)
		return cursor_u32(&c);
	first = cursor_u16(&c);
	return first << 16 | (in->size == WORD ? cursor_u16(&c) : 0);
}

static struct inline_data data_at(uint64_t address, unsigned size)
{
	return (struct inline_data){ address, address + size };
}

/* Compilers take a literal's address to load two words of it. */
static struct inline_data thumb_literal(uint32_t word, uint64_t pc)
{
	if (word >> 27 == 0x09 || word >> 27 == 0x14) /* ldr; adr */
		return data_at(pc + bits(word, 16, 8) * UINT64_C(4),
			       word >> 31 ? DOUBLE_WORD : WORD);
	if (word >> 16 == 0xf8df) /* ldr.w */
		return data_at(pc + bits(word, 0, 12), WORD);
	if (word >> 16 == 0xe9df) /* ldrd */
		return data_at(pc + bits(word, 0, 8) * UINT64_C(4), DOUBLE_WORD);
	if (bits_match(word, 0xffff8000, 0xf20f0000)) /* adr.w */
		return data_at(pc + (bits(word, 12, 3) << 8 | bits(word, 0, 8)), DOUBLE_WORD);
	return (struct inline_data){ 0 };
}

static struct inline_data arm_literal(uint32_t word, uint64_t pc)
{
	if (bits_match(word, 0x0fff0000, 0x059f0000)) /* ldr */
		return data_at(pc + bits(word, 0, 12), WORD);
	if (bits_match(word, 0x0fff00f0, 0x01cf00d0)) /* ldrd */
		return data_at(pc + (bits(word, 8, 4) << 4 | bits(word, 0, 4)), DOUBLE_WORD);
	if (bits_match(word, 0x0fff0f00, 0x028f0f00)) /* adr, in words */
		return data_at(pc + bits(word, 0, 8) * UINT64_C(4), DOUBLE_WORD);
	if (bits_match(word, 0x0fff0f00, 0x028f0000)) /* adr, in bytes */
		return data_at(pc + bits(word, 0, 8), DOUBLE_WORD);
	return (struct inline_data){ 0 };
}

struct inline_data inline_literal(const struct code *code, const struct instruction *in)
{
	uint32_t word = encoding_of(code, in);
	uint64_t pc = in->mode.is_thumb ? (in->address + 4) & ~UINT64_C(3) : in->address + 8;

	if (bits_match(word, 0x0fbf0e00, 0x0d9f0a00) && (!in->mode.is_thumb || word >> 28 == 0xe))
		return data_at(pc + bits(word, 0, 8) * UINT64_C(4), /* vldr */
			       bits(word, 8, 1) ? DOUBLE_WORD : WORD);
	return in->mode.is_thumb ? thumb_literal(word, pc) : arm_literal(word, pc);
}

enum table_form {
	TABLE_OF_BYTES,
	TABLE_OF_HALVES,
	TABLE_OF_WORDS, /* Distances from the table, or addresses. */
	TABLE_OF_JUMPS,
};

/* 0 if there is no entry. */
static uint64_t read_target(struct cursor *c, enum table_form form, uint64_t table, uint64_t here)
{
	uint32_t word;

	if (form == TABLE_OF_BYTES || form == TABLE_OF_HALVES)
		return table +
		       UINT64_C(2) * (form == TABLE_OF_BYTES ? cursor_u8(c) : cursor_u16(c));
	word = cursor_u32(c);
	if (form == TABLE_OF_JUMPS)
		return word >> 24 == 0xea ? here + 8 + (uint64_t)(signed_bits(word, 0, 24) * 4LL)
					  : 0;
	if (word + TABLE_REACH < 2 * TABLE_REACH)
		word += (uint32_t)table;
	return word - (uint32_t)table + TABLE_REACH < 2 * TABLE_REACH ? word & ~1U : 0;
}

/* No table states its length. It ends before the first of its cases, or with what is no entry. */
static struct inline_data read_table(const struct code *code, uint64_t start, enum table_form form,
				     struct inline_data bounds, struct jump_targets *targets)
{
	unsigned size = form == TABLE_OF_BYTES ? 1 : form == TABLE_OF_HALVES ? 2 : WORD;
	struct cursor c = code_cursor(code, start);
	uint64_t end = start;

	for (uint64_t limit = bounds.end; end + size <= limit; end += size) {
		uint64_t target = read_target(&c, form, start, end);

		if (c.overrun || target < bounds.start || target >= bounds.end ||
		    (target >= start && target < end + size))
			break;
		if (target > start)
			limit = MIN(limit, target);
		vector_push(&targets->all, target);
	}
	return (struct inline_data){ start, end + end % 2 };
}

struct inline_data inline_jump_table(const struct code *code, const struct instruction *jump,
				     struct inline_data bounds, struct jump_targets *targets)
{
	uint32_t word = encoding_of(code, jump);
	uint64_t next = jump->address + jump->size;

	targets->all.count = 0;
	if (jump->mode.is_thumb && bits_match(word, 0xffffffe0, 0xe8dff000)) /* tbb, tbh */
		return read_table(code, next, bits(word, 4, 1) ? TABLE_OF_HALVES : TABLE_OF_BYTES,
				  bounds, targets);
	/* In these two, the jump to the default case comes before the table. */
	if (!jump->mode.is_thumb &&
	    bits_match(word, 0x0ffffff0, 0x008ff100)) /* add pc, pc, index */
		return read_table(code, next + WORD, TABLE_OF_JUMPS, bounds, targets);
	if (!jump->mode.is_thumb &&
	    bits_match(word, 0x0ffffff0, 0x079ff100)) /* ldr pc, [pc, index] */
		return read_table(code, next + WORD, TABLE_OF_WORDS, bounds, targets);
	if (jump->flow == FLOW_SWITCH || jump->flow == FLOW_INDIRECT_JUMP)
		return read_table(code, next + next % WORD, TABLE_OF_WORDS, bounds, targets);
	return (struct inline_data){ 0 };
}
