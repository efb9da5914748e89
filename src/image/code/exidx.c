/* Follows "Exception Handling ABI for the Arm Architecture", sections 6, 7 and 10. */
#include "image/code/exidx.h"

#include "arch/decoders/decoding.h"

enum {
	R4 = 4,
	SP = 13,
	LR = 14,
	PC = 15
};

#define ENTRY_SIZE 8
#define CANNOT_UNWIND 1
#define FINISH 0xb0

/* The unwinding instructions, which fill words from the top byte down. */
struct program {
	struct cursor words;
	uint32_t word;
	unsigned bytes_left;
};

static uint32_t relative_address(uint32_t place, uint32_t word)
{
	return place + (uint32_t)sign_extend(word, 31);
}

/* The address of the last entry that starts at or before the address, or 0. */
static uint32_t find_entry(const struct elf_file *elf, uint64_t address)
{
	const struct elf_segment *index = elf_find_segment(elf, PT_ARM_EXIDX);
	struct bytes table;
	size_t low = 0, high;

	if (!index)
		return 0;
	table = bytes_slice(elf_bytes_at(elf, index->address), 0, index->file_size);
	for (high = table.size / ENTRY_SIZE; low < high;) {
		size_t middle = low + (high - low) / 2;
		struct cursor c = cursor_at(table, (uint64_t)middle * ENTRY_SIZE, elf->swap);

		if (relative_address((uint32_t)(index->address + middle * ENTRY_SIZE),
				     cursor_u32(&c)) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? (uint32_t)(index->address + (low - 1) * ENTRY_SIZE) : 0;
}

uint64_t exidx_next_start(const struct elf_file *elf, uint64_t address)
{
	const struct elf_segment *index =
		elf->machine == EM_ARM ? elf_find_segment(elf, PT_ARM_EXIDX) : NULL;
	uint32_t entry = index ? find_entry(elf, address) : 0;
	struct cursor c;
	uint32_t start;

	if (!index)
		return UINT64_MAX;
	entry = entry ? entry + ENTRY_SIZE : (uint32_t)index->address;
	c = cursor_over(elf_bytes_at(elf, entry), elf->swap);
	start = relative_address(entry, cursor_u32(&c));
	return entry - index->address < index->file_size && !c.overrun && start > address
		       ? start
		       : UINT64_MAX;
}

static bool open_program(const struct elf_file *elf, uint32_t entry, struct program *p)
{
	p->words = cursor_over(elf_bytes_at(elf, entry + 4), elf->swap);
	p->word = cursor_u32(&p->words);
	if (p->word == CANNOT_UNWIND)
		return false;
	if (!(p->word >> 31)) {
		p->words = cursor_over(elf_bytes_at(elf, relative_address(entry + 4, p->word)),
				       elf->swap);
		p->word = cursor_u32(&p->words);
	}
	if (!(p->word >> 31)) { /* A personality routine: all known ones share this layout. */
		p->word = cursor_u32(&p->words);
		p->bytes_left = 3 + 4 * (p->word >> 24);
	} else if (bits(p->word, 24, 7) == 0) {
		p->bytes_left = 3;
	} else if (bits(p->word, 24, 7) <= 2) {
		p->bytes_left = 2 + 4 * bits(p->word, 16, 8);
	} else {
		return false;
	}
	return true;
}

static uint32_t next_byte(struct program *p)
{
	if (!p->bytes_left)
		return FINISH;
	if (p->bytes_left % 4 == 0)
		p->word = cursor_u32(&p->words);
	p->bytes_left--;
	return bits(p->word, p->bytes_left % 4 * 8, 8);
}

static uint32_t next_uleb(struct program *p)
{
	uint32_t value = 0, byte = 0x80;

	for (unsigned shift = 0; shift < 32 && (byte & 0x80); shift += 7) {
		byte = next_byte(p);
		value |= (byte & 0x7f) << shift;
	}
	return value;
}

/* While the program runs, the row's CFA is the virtual stack pointer. */
static bool pop(struct unwind_row *row, uint32_t registers)
{
	for (uint32_t left = registers; left; left &= left - 1, row->cfa.offset += 4)
		row->registers[__builtin_ctz(left)] = (struct place){ .kind = PLACE_AT_REGISTER,
								      .source = row->cfa.base,
								      .offset = row->cfa.offset };
	return registers != 0;
}

static bool move_sp(struct unwind_row *row, unsigned source)
{
	row->cfa = (struct cfa_rule){ .base = (uint8_t)source };
	return source != SP && source != PC && row->registers[source].kind == PLACE_SAME;
}

/* The bytes that an instruction skips: locals, or registers of a coprocessor. 0 if it is spare. */
static int64_t skipped_size(struct program *p, uint32_t op)
{
	switch (op) {
	case 0x00 ... 0x3f:
		return op * 4LL + 4;
	case 0x40 ... 0x7f:
		return -(bits(op, 0, 6) * 4LL + 4);
	case 0xb2:
		return 0x204 + next_uleb(p) * 4LL;
	case 0xb3: /* Saved by fstmx, which adds a word. */
		return bits(next_byte(p), 0, 4) * 8LL + 12;
	case 0xb4: /* The return address's signature. */
		return 4;
	case 0xb8 ... 0xbf:
		return bits(op, 0, 3) * 8LL + 12;
	case 0xc0 ... 0xc5:
	case 0xd0 ... 0xd7:
		return bits(op, 0, 3) * 8LL + 8;
	case 0xc6:
	case 0xc8:
	case 0xc9:
		return bits(next_byte(p), 0, 4) * 8LL + 8;
	case 0xc7:
		return __builtin_popcount(next_byte(p)) * 4LL;
	default:
		return 0;
	}
}

static bool run_instruction(struct program *p, uint32_t op, struct unwind_row *row)
{
	int64_t size;

	switch (op) {
	case 0x80 ... 0x8f: /* pop r4-r15 by a mask */
		return pop(row, (bits(op, 0, 4) << 8 | next_byte(p)) << R4);
	case 0x90 ... 0x9f:
		return move_sp(row, bits(op, 0, 4));
	case 0xa0 ... 0xaf: /* pop r4-rN, and perhaps lr */
		return pop(row, ((2U << bits(op, 0, 3)) - 1) << R4 | bits(op, 3, 1) << LR);
	case 0xb1: /* pop r0-r3 by a mask */
		return pop(row, bits(next_byte(p), 0, 4));
	default:
		size = skipped_size(p, op);
		row->cfa.offset += size;
		return size != 0;
	}
}

bool exidx_row(const struct elf_file *elf, uint64_t address, struct unwind_row *row)
{
	uint32_t entry = elf->machine == EM_ARM ? find_entry(elf, address) : 0, op;
	struct program p;

	if (!entry || !open_program(elf, entry, &p))
		return false;
	*row = (struct unwind_row){ .cfa.base = SP };
	while ((op = next_byte(&p)) != FINISH) {
		if (!run_instruction(&p, op, row))
			return false;
	}
	for (struct place *place = row->registers; place <= &row->registers[PC]; place++) {
		if (place->kind == PLACE_AT_REGISTER && place->source == row->cfa.base)
			*place = (struct place){ .kind = PLACE_AT_CFA,
						 .offset = place->offset - row->cfa.offset };
	}
	row->return_register = row->registers[PC].kind == PLACE_SAME ? LR : PC;
	return !p.words.overrun;
}
