/* The filters on binaries and symbols, with the answer kept for each frame. For one thread. */
#pragma once

#include "pipeline/filter.h"
#include "unwind/frame.h"

/* Zeroed is ready. */
struct leaf_filter {
	struct table passed, refused; /* By --symbols. */
	bool defers_folded; /* Code that several functions share passes, to be judged later. */
};

/* filter must be the same in every call. */
bool leaf_filter_passes(struct leaf_filter *known, const struct filter *filter, struct frame *leaf);
void leaf_filter_free(struct leaf_filter *known);
