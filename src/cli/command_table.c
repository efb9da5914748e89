#include "cli/commands.h"

const struct command command_table[] = {
	{ "evlist", FOR_EVLIST, NULL, "list the events of a recording", "", command_evlist },
	{ 0 },
};
