/* What a recording says about itself, as a pack keeps it. */
#pragma once

#include "base/buffer.h"
#include "perfdata/metadata.h"

enum header_column {
	HEADER_FACTS,
	HEADER_EVENTS,
	HEADER_FEATURES,
	HEADER_BUILD_IDS,
	HEADER_COUNTS,
	HEADER_NOTES,
	HEADER_COLUMNS,
};

/* After all records have been read. notes are what went wrong while reading them. */
void header_write(const struct recording *recording, const struct notes *notes,
		  struct buffer columns[HEADER_COLUMNS]);
/* Fills zeroed metadata and counts, which borrow the section. False if it is malformed. */
bool header_read(struct bytes section, struct metadata *metadata, struct record_counts *counts,
		 struct notes *notes);
