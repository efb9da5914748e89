/* Whether to open the browser, and opening it for `report`. */
#pragma once

#include "cli/analysis.h"
#include "cli/options/report_options.h"

/* With --tui; or on a terminal, unless an option asks for what only the text has. */
bool browse_is_wanted(const struct arguments *args);
/* Fails if such an option is there. */
bool browse_check_options(const struct arguments *args, struct error *err);
bool browse_report(struct analysis *analysis, const struct report_request *request,
		   struct error *err);
