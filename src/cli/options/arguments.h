/* A command line in perf's grammar. Options are asked for by their long name in the table. */
#pragma once

#include "cli/options/options.h"

#define NEGATION "no-"

struct given_option {
	const struct option *option;
	const char *value; /* NULL if it has none. */
	bool is_negated;
	bool is_default; /* It comes from a configuration file. */
};

/* The strings are borrowed from argv. */
struct arguments {
	const struct command *command;
	VECTOR(struct given_option) options; /* In the order given. */
	VECTOR(const char *) operands;
	struct arena default_values;
	const struct embedding *embedding; /* NULL on the command line. */
};

/* argv holds what follows the command's name. Free *out also after a failure. */
bool arguments_parse(const struct command *command, int argc, char **argv, struct arguments *out,
		     struct error *err);
/* As if it had come next on the command line. */
void arguments_add(struct arguments *args, struct given_option given);
void arguments_free(struct arguments *args);

/* Of an option that is given twice, the last counts. NULL if it was not given. */
const struct given_option *arguments_find(const struct arguments *args, const char *name);
bool arguments_flag(const struct arguments *args, const char *name, bool otherwise);
const char *arguments_value(const struct arguments *args, const char *name, const char *otherwise);

/* Each value of a repeatable option in turn, then NULL. *position starts at 0. */
const char *arguments_next_value(const struct arguments *args, const char *name, size_t *position);

/* These leave *value alone if the option was not given. */
bool arguments_number(const struct arguments *args, const char *name, uint64_t least, uint64_t most,
		      uint64_t *value, struct error *err);
bool arguments_percent(const struct arguments *args, const char *name, double *value,
		       struct error *err);
