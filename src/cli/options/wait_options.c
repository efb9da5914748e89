#include "cli/options/wait_options.h"

#include "model/report/sort_key.h"

static bool add_state(const char *word, unsigned *states, struct error *err)
{
	AUTO_BUFFER struct buffer names = { 0 };

	for (enum thread_state state = THREAD_RUNNING; state < THREAD_STATE_COUNT; state++) {
		if (string_equals(word, thread_state_name(state))) {
			*states |= 1U << state;
			return true;
		}
		buffer_format(&names, "%s%s", names.size ? ", " : "", thread_state_name(state));
	}
	return error_usage(err, "there is no state '%s'; --state takes %s", word,
			   buffer_string(&names));
}

static bool read_states(const struct arguments *args, unsigned *states, struct error *err)
{
	size_t position = 0;

	for (const char *list; (list = arguments_next_value(args, "state", &position));) {
		AUTO_FREE char *words = must_strdup(list);

		for (char *rest = words; rest;) {
			if (!add_state(string_trim(strsep(&rest, ",")), states, err))
				return false;
		}
	}
	return true;
}

/* The needs of the keys that an option lists. Mistakes are left to the option's own reader. */
static unsigned needs_of_keys(const struct arguments *args, const char *option)
{
	AUTO_FREE char *words = must_strdup(arguments_value(args, option, ""));
	unsigned needs = 0;

	for (char *rest = words, *word; (word = strsep(&rest, ", +"));) {
		const struct sort_key *key = *word ? key_find(word) : NULL;

		needs |= key ? key->needs : 0;
	}
	return needs;
}

bool wait_options_read(const struct arguments *args, struct wait_options *out, struct error *err)
{
	unsigned needs = needs_of_keys(args, "sort") | needs_of_keys(args, "fields");
	bool off_cpu = arguments_flag(args, "off-cpu", false);
	bool wall = arguments_flag(args, "wall", false);

	*out = (struct wait_options){
		.follows = arguments_flag(args, "follow-waits", false),
		.names_wakers = needs & NEEDS_WAKERS,
		.is_declined = !arguments_flag(args, "off-cpu", true) ||
			       !arguments_flag(args, "wall", true),
		.suggests_flags =
			(args->command->bit & FOR_WAITS) && !arguments_flag(args, "quiet", false),
	};
	if (!read_states(args, &out->states, err))
		return false;
	if (off_cpu && wall)
		return error_usage(err, "give --off-cpu or --wall, not both; --wall --sort state "
					"shows the two parts");
	if (off_cpu && out->states == 1U << THREAD_RUNNING && !out->follows)
		return error_usage(err, "--off-cpu has no state 'running'; use --wall");
	if (off_cpu)
		out->view = WAITS_OFF_CPU;
	else if (wall || out->follows || out->states || (needs & NEEDS_WAITS))
		out->view = WAITS_WALL;
	return !out->view || !arguments_flag(args, "branch-stack", false) ||
	       error_usage(err, "-b counts branches, and waits have none; leave one of them out");
}

bool waits_are_asked(const struct arguments *args)
{
	struct wait_options options;
	struct error ignored;

	return wait_options_read(args, &options, &ignored) && options.view != WAITS_UNASKED;
}
