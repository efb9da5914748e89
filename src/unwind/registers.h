/* What an unwinder can see of a thread: some registers, and a copy of the top of its stack. */
#pragma once

#include "arch/arch.h"
#include "perfdata/sample.h"

struct registers {
	uint64_t values[REGISTER_COUNT];
	uint64_t known; /* A bit for each. */
};

struct stack_copy {
	struct bytes bytes;
	uint64_t start;
	bool is_64, swap;
	bool is_full; /* The real stack goes on past it. */
};

static inline bool register_is_known(const struct registers *registers, unsigned number)
{
	return number < REGISTER_COUNT && (registers->known >> number & 1);
}

static inline void register_set(struct registers *registers, unsigned number, uint64_t value)
{
	registers->values[number] = value;
	registers->known |= (uint64_t)1 << number;
}

static inline bool stack_read(const struct stack_copy *stack, uint64_t address, uint64_t *value)
{
	struct cursor c = cursor_at(stack->bytes, address - stack->start, stack->swap);

	*value = cursor_word(&c, stack->is_64);
	return !c.overrun;
}

/* Takes a sample's registers into the architecture's own numbering. */
void registers_from_sample(const struct arch *arch, const struct register_block *block, bool swap,
			   struct registers *out);
