#include "locate/binary_data.h"

#include "locate/binary_state.h"
#include "locate/kernel/kernel_part.h"

/* The start of .bss shares a page with the end of the data, and so is mapped from the file. */
static bool find_zeroed_address(const struct elf_file *elf, uint64_t offset, uint64_t *address)
{
	for (size_t i = 0; elf && i < elf->segment_count; i++) {
		const struct elf_segment *segment = &elf->segments[i];

		if (segment->type == PT_LOAD && offset - segment->offset < segment->memory_size) {
			*address = segment->address + (offset - segment->offset);
			return true;
		}
	}
	return false;
}

bool binary_data_address(struct binary *binary, uint64_t offset, uint64_t *address)
{
	return binary_address(binary, offset, address) ||
	       (!binary_is_kernel(binary) &&
		find_zeroed_address(binary_image(binary), offset, address));
}

const struct symbol *binary_find_data(struct binary *binary, uint64_t address)
{
	const struct symbol *variable = binary_find_variable(binary, address);

	if (variable || binary->identity.kind != BINARY_KERNEL || !binary->state->kernel_part)
		return variable;
	return symtab_find(kernel_part_variables(binary->state->kernel_part), address);
}
