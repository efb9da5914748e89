#include "locate/packed.h"

static int compare_names(const void *a, const void *b)
{
	const struct packed_name *x = a, *y = b;

	return COMPARE(x->offset, y->offset) ?: COMPARE(x->kind, y->kind) ?: COMPARE(x->variant, y->variant);
}

const struct packed_name *packed_name_find(const struct packed_binary *binary, uint64_t offset,
					   uint8_t kind, uint32_t variant)
{
	static const struct source_frame no_source;
	static const struct packed_name unnamed = { .chain = &no_source, .chain_length = 1 };
	struct packed_name wanted = { .offset = offset, .kind = kind, .variant = variant };

	if (!binary->name_count)
		return &unnamed;
	return bsearch(&wanted, binary->names, binary->name_count, sizeof(wanted), compare_names)
		       ?: &unnamed;
}
