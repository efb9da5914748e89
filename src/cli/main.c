#include <stdio.h>

#include "base/output.h"
#include "cli/commands.h"
#include "cli/fatal.h"
#include "cli/hand_over.h"
#include "cli/heap.h"
#include "cli/help/help.h"
#include "cli/options/settings.h"

enum exit_status {
	EXIT_BAD_INPUT = 1,
	EXIT_BAD_USAGE = 2,
	EXIT_PAST_THRESHOLD = 3,
};

static void print_message(const char *message)
{
	AUTO_BUFFER struct buffer line = { 0 };

	buffer_add_name(&line, message);
	fprintf(stderr, "reperf: %s\n", buffer_string(&line));
}

/* command may be NULL. */
static bool print_help(const struct command *command, struct error *err)
{
	struct output out;

	if (!output_open(&out, "-", err))
		return false;
	if (command)
		help_command(&out.text, command);
	else
		help_overview(&out.text);
	return output_finish(&out, err);
}

static bool run_command(const char *name, int argc, char **argv, struct notes *notes,
			struct error *err)
{
	const struct command *command;
	struct arguments args;
	bool ok;

	if (!command_find(name, &command, err))
		return false;
	ok = arguments_parse(command, argc, argv, &args, err) &&
	     (arguments_flag(&args, "help", false)
		      ? print_help(command, err)
		      : settings_apply(&args, err) && command->run(&args, notes, err));
	arguments_free(&args);
	return ok;
}

/* perf takes --buildid-dir before the command, so move that behind it. We never page. */
static void take_leading_options(int *argc, char ***argv)
{
	char **words = *argv;
	int end = 1;

	while (end < *argc) {
		if (string_equals(words[end], "--no-pager")) {
			memmove(words + 1, words, (size_t)end * sizeof(*words));
			*argv = ++words;
			--*argc;
		} else if (string_equals(words[end], "--buildid-dir")) {
			end += 2;
		} else if (string_starts_with(words[end], "--buildid-dir=")) {
			end++;
		} else {
			char *command = words[end];

			memmove(words + 2, words + 1, (size_t)(end - 1) * sizeof(*words));
			words[1] = command;
			return;
		}
	}
}

static bool run(int argc, char **argv, struct notes *notes, struct error *err)
{
	const struct command *command = NULL;

	if (argc && string_ends_with(argv[0], "addr2line") &&
	    (argc != 2 || !string_equals(argv[1], "--version")))
		return run_command("addr2line", argc - 1, argv + 1, notes, err);
	take_leading_options(&argc, &argv);
	command_join_words(&argc, &argv);
	if (argc < 2)
		return print_help(NULL, err) && error_usage(err, "name a command");
	if (string_equals(argv[1], "--version") || string_equals(argv[1], "version"))
		return puts("reperf " REPERF_VERSION) >= 0;
	if (string_equals(argv[1], "--help") || string_equals(argv[1], "-h") ||
	    string_equals(argv[1], "help"))
		return (argc == 2 || command_find(argv[2], &command, err)) &&
		       print_help(command, err);
	return run_command(argv[1], argc - 2, argv + 2, notes, err);
}

int main(int argc, char **argv)
{
	struct notes notes = { 0 };
	struct error err = { 0 };
	bool ok;

	hand_over_to_perf(argc, argv);
	heap_prepare();
	fatal_catch_signals();
	ok = run(argc, argv, &notes, &err);
	/* This comes first, as any other failure may only follow from it. */
	ok = notes_check(&notes, &err) && ok;
	/* Once a resource has run out, what the notes blame on an input is not to be trusted. */
	if (ok || !error_is_exhaustion(&err)) {
		vector_for_each(line, &notes.lines)
			print_message(*line);
	}
	notes_free(&notes);
	if (ok)
		return EXIT_SUCCESS;
	print_message(err.message);
	if (err.code == ERROR_THRESHOLD)
		return EXIT_PAST_THRESHOLD;
	return err.code == ERROR_USAGE ? EXIT_BAD_USAGE : EXIT_BAD_INPUT;
}
