#pragma once

#include "cli/options/arguments.h"
#include "pipeline/waits/options.h"

/* A flag or sort key that only makes sense for waits implies --wall. */
bool wait_options_read(const struct arguments *args, struct wait_options *out, struct error *err);
/* For a command line that has passed that. */
bool waits_are_asked(const struct arguments *args);
