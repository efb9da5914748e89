#include "api/call.h"

#include "api/input.h"

const struct command reading_command = { .name = "libreperf" };

/* What these would say is an argument of the call, or would be printed. */
static bool is_withheld(const struct option *option)
{
	return option_is(option, "input") || option_is(option, "output") ||
	       option_is(option, "timing") || option_is(option, "help");
}

bool option_is_of_input(const struct option *option)
{
	const struct option *end = option_table;

	/* The options of single commands start with script's -F. */
	while (end->commands != FOR_SCRIPT || end->letter != 'F')
		end++;
	return option < end || option_is(option, "jobs");
}

static bool takes(const struct call *call, const struct option *option)
{
	return ((option->commands & call->args.command->bit) || option_is_of_input(option)) &&
	       !is_withheld(option);
}

/* A program's spelling must outlast new options, so there are no abbreviations. */
static const struct option *find_option(const struct call *call, const char *name)
{
	for (const struct option *option = option_table; option->name; option++) {
		if (string_equals(name, option->name) && takes(call, option))
			return option;
	}
	return NULL;
}

static bool refuse_unknown(struct call *call, const char *name)
{
	const struct option *nearest = NULL;
	size_t least = strlen(name) / 2 + 1;

	for (const struct option *option = option_table; option->name; option++) {
		size_t distance = string_distance(name, option->name);

		if (distance < least && takes(call, option)) {
			least = distance;
			nearest = option;
		}
	}
	if (nearest)
		return error_usage(&call->error, "there is no option --%s here; did you mean --%s?",
				   name, nearest->name);
	return error_usage(&call->error, "there is no option --%s here", name);
}

/* Moves *word on if the next one is the value. */
static bool read_option(struct call *call, const char *const **word, struct given_option *out)
{
	const char *equals = strchr(**word, '=');
	AUTO_FREE char *name = must_strndup(**word + 2, strcspn(**word + 2, "="));

	*out = (struct given_option){ find_option(call, name),
				      .value = equals ? equals + 1 : NULL };
	if (!out->option && string_starts_with(name, NEGATION)) {
		out->option = find_option(call, name + strlen(NEGATION));
		out->is_negated = true;
	}
	if (!out->option)
		return refuse_unknown(call, name);
	if (out->is_negated || out->option->form == OPTION_FLAG)
		return !equals || error_usage(&call->error, "--%s takes no value", name);
	if (!equals && out->option->form == OPTION_VALUE && (*word)[1] &&
	    !string_starts_with((*word)[1], "--"))
		out->value = *++*word;
	return out->value || out->option->form != OPTION_VALUE ||
	       error_usage(&call->error, "--%s needs a value: %s", name, out->option->value_name);
}

bool call_add_options(struct call *call, const char *const *words)
{
	for (const char *const *word = words; word && *word; word++) {
		struct given_option given;

		if (!string_starts_with(*word, "--"))
			return error_usage(&call->error,
					   "'%s' is no option; spell one out, as in --symfs=DIR",
					   *word);
		if (!read_option(call, &word, &given))
			return false;
		arguments_add(&call->args, given);
	}
	return true;
}

bool call_add_output(struct call *call, const char *path)
{
	const struct option *option = option_table;

	if (!path)
		return error_usage(&call->error, "name the file to write");
	while (!option_is(option, "output"))
		option++;
	arguments_add(&call->args, (struct given_option){ option, .value = path });
	return true;
}

bool call_start(struct call *call, struct reperf_job *job, const struct command *command,
		const struct reperf_input *input)
{
	*call = (struct call){
		.job = job,
		.args = { .command = command, .embedding = &call->embedding },
		.embedding = { .is_cancelled = &job->is_cancelled, .bad_count = &job->bad_count },
	};
	/* The user's might put a decimal comma into JSON, or change what a pattern matches. */
	call->users_locale = uselocale(must_have(newlocale(LC_ALL_MASK, "C", NULL)));
	if (job->is_cancelled)
		return false;
	if (!input)
		return true;
	call->embedding.names = input->names;
	call->embedding.name_count = word_count(input->names);
	if (input->store) {
		call->embedding.store = input->store->images;
		call->embedding.share_symdirs = store_share_symdirs;
		call->embedding.context = input->store;
	}
	return call_add_options(call, input->options);
}

enum reperf_code call_finish(struct call *call, bool ok)
{
	enum reperf_code code = job_finish(call->job, ok, &call->notes, &call->error);

	arguments_free(&call->args);
	notes_free(&call->notes);
	freelocale(uselocale(call->users_locale));
	return code;
}
