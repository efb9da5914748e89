#include "unwind/registers.h"

void registers_from_sample(const struct arch *arch, const struct register_block *block, bool swap,
			   struct registers *out)
{
	struct cursor c = cursor_over(block->values, swap);
	uint64_t word_mask = arch->is_64 ? UINT64_MAX : UINT32_MAX, known = 0;
	unsigned count = arch->sampled_register_count;

	for (uint64_t mask = block->mask; mask; mask &= mask - 1) {
		unsigned bit = (unsigned)__builtin_ctzll(mask), number;
		uint64_t value = cursor_u64(&c);

		if (bit >= count || c.overrun)
			break;
		number = arch->sampled_registers[bit].number;
		if (arch->sampled_registers[bit].name && number != REGISTER_NONE) {
			out->values[number] = value & word_mask;
			known |= UINT64_C(1) << number;
		}
	}
	out->known = known;
}
