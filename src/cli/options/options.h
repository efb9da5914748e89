/* The one table of commands and options. Parsing, help, man pages and completions read it. */
#pragma once

#include "base/error.h"
#include "base/notes.h"

/* A bit for each command, so that an option can name those that take it. */
enum command_bit {
	FOR_SCRIPT = 1 << 0,
	FOR_PLAIN_REPORT = 1 << 1,
	FOR_ANNOTATE = 1 << 2,
	FOR_DIFF = 1 << 3,
	FOR_EXPORT = 1 << 4,
	FOR_DOCTOR = 1 << 5,
	FOR_ARCHIVE = 1 << 6,
	FOR_ADDR2LINE = 1 << 7,
	FOR_BUILDID_CACHE = 1 << 8,
	FOR_BUILDID_LIST = 1 << 9,
	FOR_EVLIST = 1 << 10,
	FOR_GENERATE = 1 << 11,
	FOR_PACK = 1 << 12,
	FOR_COMPARE = 1 << 19,
	FOR_SCHED_LATENCY = 1 << 20,
	FOR_SCHED_TIMEHIST = 1 << 21,
	FOR_MEM_REPORT = 1 << 22,
};

/* `mem report` takes the options of `report`, but has its own use for some of their letters. */
#define FOR_REPORT (FOR_PLAIN_REPORT | FOR_MEM_REPORT)
/* The commands that can weigh by waiting time. */
#define FOR_WAITS (FOR_REPORT | FOR_ANNOTATE | FOR_DIFF | FOR_COMPARE | FOR_EXPORT)

enum option_form {
	OPTION_FLAG,	       /* --name, or --no-name */
	OPTION_VALUE,	       /* --name VALUE */
	OPTION_OPTIONAL_VALUE, /* Takes the next word unless that starts with a dash. */
};

struct option {
	const char *name;
	char letter; /* Or 0. */
	unsigned commands;
	enum option_form form;
	const char *value_name;
	const char *help;
};

/* Compare names only through this: one that no row of the table has is a bug, and is reported. */
bool option_is(const struct option *option, const char *name);
void option_check_name(const char *name);

struct arguments;

struct command {
	const char *name;
	enum command_bit bit;
	const char *operands; /* For the usage line; NULL if it takes none. */
	const char *summary;
	/* perf's options that this command lacks: names, each with an optional "/letter". */
	const char *unsupported;
	bool (*run)(const struct arguments *args, struct notes *notes, struct error *err);
	/* NULL, or asked after each operand: whether all words after it are operands too. */
	bool (*ends_options)(const struct arguments *args);
};

/* Each ends with an entry whose name is NULL. */
extern const struct option option_table[];
extern const struct command command_table[];
