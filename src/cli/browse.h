/* Whether to open the browser, and opening it for `report`. */
#pragma once

#include "cli/analysis.h"
#include "cli/options/report_options.h"
#include "tui/browser.h"

/* With --tui; or on a terminal, unless an option asks for what only the text has. */
bool browse_is_wanted(const struct arguments *args);
/* Fails if such an option is there. */
bool browse_check_options(const struct arguments *args, struct error *err);

/* What the browser takes from the command line beyond the report's own options. */
struct browse_settings {
	struct annotator_options tools;
	struct listing_style listing;
};

bool browse_read_settings(const struct analysis *analysis, struct browse_settings *out,
			  struct error *err);
/* Does nothing if there are no samples. */
bool browse_report(const struct gathered *gathered, const struct browse_settings *settings,
		   const struct report_options *report, struct error *err);
