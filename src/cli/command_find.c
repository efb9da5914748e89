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
	{ "c2c", "perf c2c record -- PROGRAM, then perf c2c report with perf itself" },
	{ "inject", "perf inject --help" },
	{ "lock", "perf lock record -- PROGRAM" },
	{ "mem", "perf mem record -- PROGRAM, then reperf mem report" },
	{ "sched", "perf sched record -- PROGRAM, then reperf sched latency or timehist" },
};

/* perf's commands of two words that we have. The second may be cut short. */
static const struct two_words {
	const char *first, *second, *command;
} two_words[] = {
	{ "sched", "latency", "sched-latency" },
	{ "sched", "timehist", "sched-timehist" },
	{ "sched", "script", "script" },
	{ "mem", "report", "mem-report" },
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

/* Of the options that perf takes between the two words. */
static bool takes_next_word(const char *word)
{
	static const char *const options[] = { "-i",	 "--input", "--buildid-dir", "-t",
					       "--type", "-C",	    "--cpu" };

	for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
		if (string_equals(word, options[i]))
			return true;
	}
	return false;
}

/* Sets *second to the index of the second word. Options may stand before it. */
static const struct two_words *find_two_words(int count, char **words, int *second)
{
	int at = 1;

	while (at < count && words[at][0] == '-')
		at += takes_next_word(words[at]) ? 2 : 1;
	*second = at;
	for (size_t i = 0; at < count && i < ARRAY_SIZE(two_words); i++) {
		if (string_equals(words[0], two_words[i].first) &&
		    strlen(words[at]) >= SHORTEST_ABBREVIATION &&
		    string_starts_with(two_words[i].second, words[at]))
			return &two_words[i];
	}
	return NULL;
}

bool command_has_two_words(int count, char **words)
{
	int second;

	return find_two_words(count, words, &second);
}

void command_join_words(int *argc, char ***argv)
{
	char **words = *argv + 1;
	int second;
	const struct two_words *found = find_two_words(*argc - 1, words, &second);

	if (!found)
		return;
	memmove(words + 2, words + 1, (size_t)(second - 1) * sizeof(*words));
	words[1] = (char *)found->command;
	words[0] = **argv;
	++*argv;
	--*argc;
}

bool command_find(const char *name, const struct command **out, struct error *err)
{
	const char *nearest = nearest_name(name);

	for (*out = command_table; (*out)->name; ++*out) {
		if (string_equals((*out)->name, name))
			return true;
	}
	if (string_equals(name, "-p") || string_equals(name, "--paginate") ||
	    string_starts_with(name, "--debug"))
		return error_usage(
			err,
			"%s before the command is an option of perf that reperf does not support; leave it out",
			name);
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
