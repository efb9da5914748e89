/* perf's configuration files, as far as they concern our commands. */
#pragma once

#include "cli/options/arguments.h"

/* A setting acts as an option given before the command line's own. */
struct setting {
	const char *key;
	const char *option;
	unsigned commands;
	bool is_opposite; /* Of a flag: true in the file means --no-OPTION. */
};

/* It ends with an entry whose key is NULL. */
extern const struct setting setting_table[];

/* Reads $PERF_CONFIG, or else /etc/perfconfig and ~/.perfconfig, into args. */
bool settings_apply(struct arguments *args, struct error *err);
