#pragma once

#include "cli/options/arguments.h"
#include "text/report/report.h"

/* Applies -g, -G and --percent-limit, in the order given, to the defaults in *options. */
bool report_read_call_graph(const struct arguments *args, struct report_options *options,
			    struct error *err);
