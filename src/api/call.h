/*
 * One call of the library, as a command line. The options are rows of the program's own table, and
 * the program's own code reads them, so there is no second list.
 */
#pragma once

#include <locale.h>

#include "api/job.h"
#include "cli/embedding.h"
#include "cli/options/arguments.h"

/* It must not be moved. Of two on one thread, the later one is finished first. */
struct call {
	struct reperf_job *job;
	struct arguments args;
	struct embedding embedding;
	struct notes notes;
	struct error error;
	locale_t users_locale;
};

/* For calls that stand for no command of the program, and so take only an input's options. */
extern const struct command reading_command;

/* Starts with the names and options of input, which may be NULL. Finish it whatever the result. */
bool call_start(struct call *call, struct reperf_job *job, const struct command *command,
		const struct reperf_input *input);
/* Adds options of the command, or of an input. It borrows them. */
bool call_add_options(struct call *call, const char *const *words);
bool call_add_output(struct call *call, const char *path);
/* Hands the notes and any error to the job. */
enum reperf_code call_finish(struct call *call, bool ok);

/* Whether an input takes it: it finds binaries, shapes stacks, filters or sets the threads. */
bool option_is_of_input(const struct option *option);
