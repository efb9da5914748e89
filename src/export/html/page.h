/* What the writers of the web report's data share. web/profile.js reads what they write. */
#pragma once

#include "export/format.h"
#include "export/json.h"
#include "model/labels.h"

struct html_page {
	const struct export_job *job;
	const struct profile *profile;
	struct json json;
	struct labels labels;
	uint32_t *recording_of_tally; /* The recording's id. */
};

static inline bool html_exports(const struct html_page *page, const struct tally *tally)
{
	return !page->job->source.event || tally->event == page->job->source.event->id;
}

/* index is declared as that of each of the event's tallies that the page has. */
#define for_each_tally_of(index, page, of_event) \
	for (size_t index = 0; index < (page)->profile->tallies.count; index++) \
		if ((page)->profile->tallies.items[index].event == (of_event)->id && \
		    html_exports(page, &(page)->profile->tallies.items[index]))
