#include "cli/commands.h"

#define SHORTEST_ABBREVIATION 3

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
	{ "c2c", "perf c2c record -- PROGRAM" },
	{ "inject", "perf inject --help" },
	{ "lock", "perf lock record -- PROGRAM" },
	{ "mem", "perf mem record -- PROGRAM" },
	{ "sched", "perf sched record -- PROGRAM, then reperf sched latency or timehist" },
};

static const struct {
	const char *word, *command;
} sched_views[] = {
	{ "latency", "sched-latency" },
	{ "timehist", "sched-timehist" },
	{ "script", "script" },
};

/* Of our commands and perf's jobs. NULL if none is near. */
static const char *nearest_name(const char *name)
{
	size_t least = strlen(name) / 2 + 1;
	const char *nearest = NULL;

	for (const struct command *command = command_table; command->name; command++) {
		if (string_starts_with(command->name, name) &&
		    strlen(name) >= SHORTEST_ABBREVIATION)
			return command->name;
		if (string_distance(name, command->name) < least) {
			nearest = command->name;
			least = string_distance(name, nearest);
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(perf_jobs); i++) {
		if (string_distance(name, perf_jobs[i].name) < least) {
			nearest = perf_jobs[i].name;
			least = string_distance(name, nearest);
		}
	}
	return nearest;
}

void command_join_words(int *argc, char ***argv)
{
	char **words = *argv;

	if (*argc < 3 || !string_equals(words[1], "sched"))
		return;
	/* Options may stand between the two words, and these have a value. */
	for (int i = 2; i < *argc; i++) {
		if (string_equals(words[i], "-i") || string_equals(words[i], "--input") ||
		    string_equals(words[i], "--buildid-dir"))
			i++;
		else if (words[i][0] != '-') {
			for (size_t j = 0; j < ARRAY_SIZE(sched_views); j++) {
				if (strlen(words[i]) < SHORTEST_ABBREVIATION ||
				    !string_starts_with(sched_views[j].word, words[i]))
					continue;
				memmove(words + 3, words + 2, (size_t)(i - 2) * sizeof(*words));
				words[2] = (char *)sched_views[j].command;
				words[1] = words[0];
				++*argv;
				--*argc;
				break;
			}
			return;
		}
	}
}

bool command_find(const char *name, const struct command **out, struct error *err)
{
	const char *nearest = nearest_name(name);

	for (*out = command_table; (*out)->name; ++*out) {
		if (string_equals((*out)->name, name))
			return true;
	}
	if (name[0] == '-')
		return error_usage(err, "options go after the command, as in reperf report %s",
				   name);
	if (!nearest)
		return error_usage(err, "unknown command '%s'; --help lists them all", name);
	for (size_t i = 0; i < ARRAY_SIZE(perf_jobs); i++) {
		if (string_equals(name, perf_jobs[i].name))
			return error_usage(err, "%s is perf's job; try: %s", name,
					   perf_jobs[i].advice);
		if (string_equals(nearest, perf_jobs[i].name))
			return error_usage(
				err,
				"unknown command '%s'; the nearest, %s, is perf's job; try: %s",
				name, nearest, perf_jobs[i].advice);
	}
	return error_usage(err, "unknown command '%s'; did you mean %s? --help lists them all",
			   name, nearest);
}
