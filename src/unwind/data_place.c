#include "unwind/data_place.h"

#include "locate/kernel/kernel.h"
#include "unwind/frame_name.h"

static struct data_name name_as(const struct data_place *place, enum frame_kind kind)
{
	struct frame_name name;

	frame_name_find_mangled(&(struct frame){ place->binary, place->offset, .kind = kind },
				NAME_SYMBOL, &name);
	return (struct data_name){ name.symbol, name.symbol_offset, false };
}

struct data_name data_place_name(const struct data_place *place)
{
	struct data_name name = { 0 };

	if (place->binary)
		name = name_as(place, FRAME_DATA);
	name.is_function = name.symbol && name_as(place, FRAME_EXACT).symbol == name.symbol;
	/* A module's last function has no known end, and would take in the data after it. */
	if (name.is_function && name.symbol->is_unsized &&
	    place->binary->identity.kind == BINARY_MODULE)
		return (struct data_name){ 0 };
	return name;
}

static bool is_in_core_kernel(const struct data_place *place)
{
	const struct kernel *kernel = place->binary->set->kernel;

	return kernel->anchor_address && place->offset >= kernel->anchor_address &&
	       (place->offset < kernel->text_end || data_place_name(place).symbol);
}

struct data_place data_place_find(const struct address_view *view, enum cpu_mode mode,
				  uint64_t address)
{
	bool is_kernel = mode == CPU_MODE_KERNEL;
	const struct mapping *mapping = space_find(is_kernel ? view->kernel : view->user, address);
	struct data_place core = { view->core_kernel, address, .is_shared = true };

	if (mapping)
		return (struct data_place){ mapping->binary,
					    address - mapping->start + mapping->offset,
					    is_kernel || mapping->is_shared ||
						    !mapping->is_writable,
					    mapping->is_shared && !mapping->is_executable };
	if (is_kernel && core.binary && is_in_core_kernel(&core))
		return core;
	return (struct data_place){ .offset = address, .is_shared = (int64_t)address < 0 };
}
