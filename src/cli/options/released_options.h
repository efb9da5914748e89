/*
 * The long options that each command had in the last release. The parser asks here first, so an
 * abbreviation that the release accepted keeps its meaning whatever options are added.
 */
#pragma once

#include "cli/options/options.h"

/* The whole name that word stood for in the release, which the caller frees; or NULL. */
char *released_option_name(const struct command *command, const char *word);
