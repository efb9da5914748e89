#include "cli/commands.h"

/* What people try first, with the command line that they were after. */
static const struct {
	const char *name, *advice;
} perf_jobs[] = {
	{ "record", "perf record -F 999 --call-graph dwarf -- PROGRAM, then reperf report" },
	{ "stat", "perf stat -- PROGRAM" },
	{ "top", "perf top, or perf record -a --call-graph dwarf -- sleep 5, then reperf report" },
	{ "list", "perf list" },
	{ "probe", "perf probe --add FUNCTION" },
	{ "trace", "perf trace -- PROGRAM" },
};

bool command_find(const char *name, const struct command **out, struct error *err)
{
	const struct command *nearest = command_table;

	for (const struct command *command = command_table; command->name; command++) {
		if (string_distance(name, command->name) < string_distance(name, nearest->name))
			nearest = command;
	}
	*out = nearest;
	if (string_equals(nearest->name, name))
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(perf_jobs); i++) {
		if (string_equals(name, perf_jobs[i].name))
			return error_usage(
				err, "%s is perf's job, as reperf only reads recordings; try: %s",
				name, perf_jobs[i].advice);
	}
	if (name[0] == '-')
		return error_usage(err, "options go after the command, as in reperf report %s",
				   name);
	return error_usage(err, "unknown command '%s'; did you mean %s? --help lists them all",
			   name, nearest->name);
}
