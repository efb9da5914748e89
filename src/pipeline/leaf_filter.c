#include "pipeline/leaf_filter.h"

#include "unwind/frame_name.h"

bool leaf_filter_passes(struct leaf_filter *known, const struct filter *filter, struct frame *leaf)
{
	struct frame_name name;
	bool passes;

	if (!filter->binaries.table.count && !filter->symbols.table.count)
		return true;
	if (!filter_passes_binary(filter, leaf->binary))
		return false;
	if (filter_passes_function(filter, NULL, NULL) ||
	    table_get(&known->passed, (uintptr_t)leaf))
		return true;
	if (table_get(&known->refused, (uintptr_t)leaf))
		return false;
	frame_name_find(leaf, NAME_SYMBOL, &name);
	passes = (name.sharer && known->defers_folded) ||
		 filter_passes_function(filter, name.chain.frames[0].function, name.symbol);
	table_put(passes ? &known->passed : &known->refused, (uintptr_t)leaf, leaf);
	return passes;
}

void leaf_filter_free(struct leaf_filter *known)
{
	table_free(&known->passed);
	table_free(&known->refused);
}
