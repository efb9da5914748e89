#include "locate/bpf_code.h"

/* Offsets in the kernel's struct bpf_prog_info. Its pointers are saved as offsets in the data. */
enum {
	INFO_CODE = 24,
	INFO_FUNCTION_COUNT = 104,
	INFO_ADDRESSES = 112,
	INFO_SIZES = 120,
};

/* The bit that says that a program's machine code is among its data. */
#define SAVED_CODE 1

static struct cursor follow(struct bytes info, size_t field, struct bytes data, bool swap)
{
	struct cursor pointer = cursor_at(info, field, swap);

	return cursor_at(data, cursor_u64(&pointer), swap);
}

static struct bytes code_in_program(struct bytes info, struct bytes data, bool swap,
				    uint64_t address)
{
	struct cursor count = cursor_at(info, INFO_FUNCTION_COUNT, swap);
	struct cursor code = follow(info, INFO_CODE, data, swap);
	struct cursor addresses = follow(info, INFO_ADDRESSES, data, swap);
	struct cursor sizes = follow(info, INFO_SIZES, data, swap);

	for (uint32_t left = cursor_u32(&count); left && !addresses.overrun; left--) {
		uint64_t inside = address - cursor_u64(&addresses);
		struct bytes function = cursor_bytes(&code, cursor_u32(&sizes));

		if (inside < function.size)
			return bytes_slice(function, inside, UINT64_MAX);
	}
	return (struct bytes){ 0 };
}

struct bytes bpf_recorded_code(const struct recording_info *recording, uint64_t address)
{
	struct cursor c = cursor_over(recording->features[FEATURE_BPF_PROGRAMS],
				      needs_swap(recording->big_endian));
	struct bytes code = { 0 };

	for (uint32_t left = cursor_u32(&c); left && !c.overrun && !code.size; left--) {
		uint32_t info_size = cursor_u32(&c), data_size = cursor_u32(&c);
		uint64_t saved = cursor_u64(&c);
		struct bytes info = cursor_bytes(&c, info_size), data = cursor_bytes(&c, data_size);

		if (saved & SAVED_CODE)
			code = code_in_program(info, data, c.swap, address);
	}
	return code;
}
