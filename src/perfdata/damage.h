/* What was wrong with a recording, gathered for one warning. */
#pragma once

#include "perfdata/file_header.h"

/* Zeroed means none. */
struct damage {
	enum file_state state;
	bool ends_inside_record;
	const char *failure; /* Why a stream ended early. */
	uint64_t places, skipped_bytes, first_offset;
	uint64_t bad_records;	 /* Whole, but too short for their fields or of no known event. */
	uint32_t first_bad_type; /* 0 unless the place of the first is known. */
	uint64_t first_bad_offset;
};

void damage_report(const struct damage *damage, const char *path, struct notes *notes);
/* False if only the metadata has suffered. */
bool damage_costs_records(const struct damage *damage);
