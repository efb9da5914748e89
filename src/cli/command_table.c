#include "cli/commands.h"

const struct command command_table[] = {
	{ 0 },
};
