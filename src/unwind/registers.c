#include "unwind/registers.h"

void registers_from_sample(const struct arch *arch, const struct register_block *block, bool swap,
			   struct registers *out)
{
	struct cursor c = cursor_over(block->values, swap);

	out->known = 0;
	for (uint64_t mask = block->mask; mask; mask &= mask - 1) {
		unsigned bit = (unsigned)__builtin_ctzll(mask), number;
		uint64_t value = cursor_u64(&c);

		if (bit >= arch->sampled_register_count || c.overrun)
			return;
		number = arch->sampled_registers[bit].number;
		if (arch->sampled_registers[bit].name && number != REGISTER_NONE)
			register_set(out, number, arch->is_64 ? value : (uint32_t)value);
	}
}
