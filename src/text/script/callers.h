/*
 * Samples differ in their leaves far more than in their callers. So the lines of callers that keep
 * coming are kept as one text, which is then written from where it lies.
 */
#pragma once

#include "text/script/frames.h"

#define CALLERS_SLOTS 8192

struct callers_text;

/* Shared by all threads, without a lock. Zeroed means empty. The printers own the texts. */
struct callers_texts {
	_Atomic(const struct callers_text *) slots[CALLERS_SLOTS];
	atomic_size_t size;
};

/* Each thread has its own. The rest starts zeroed, and needs no freeing. */
struct callers_finder {
	struct callers_texts *known;
	struct frame_printer *frames;
	uint16_t sightings[CALLERS_SLOTS]; /* Of the callers met last: a tag and a count. */
};

/* The lines of these frames, if they are worth keeping and there is room; or NULL. */
const struct bytes *callers_find_text(struct callers_finder *finder,
				      const struct frame_style *style, const struct step *callers,
				      size_t count);
