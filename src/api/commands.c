/* The calls that are commands of the program. */
#include "cli/commands.h"

#include "api/call.h"
#include "api/profile.h"

/* The program's own table of commands would bring in the terminal browser. */
static const struct command export_command = { .name = "export", .bit = FOR_EXPORT };
static const struct command compare_command = { .name = "compare", .bit = FOR_COMPARE };
static const struct command pack_command = { .name = "pack", .bit = FOR_PACK };

enum reperf_code reperf_export(struct reperf_job *job, const struct reperf_input *input,
			       const char *path, const char *const *options)
{
	struct call call;
	bool ok = call_start(&call, job, &export_command, input) &&
		  call_add_options(&call, options) && call_add_output(&call, path) &&
		  run_export(&call.args, &call.notes, &call.error);

	return call_finish(&call, ok);
}

static bool check_no_input_options(struct call *call)
{
	vector_for_each(given, &call->args.options) {
		if (option_is_of_input(given->option))
			return error_usage(&call->error,
					   "--%s is for reading recordings, and a profile has been "
					   "read; give it when opening them",
					   given->option->name);
	}
	return true;
}

enum reperf_code reperf_profile_export(struct reperf_job *job, const struct reperf_profile *profile,
				       const char *path, const char *const *options)
{
	struct call call;
	bool ok = call_start(&call, job, &export_command, NULL) &&
		  call_add_options(&call, options) && check_no_input_options(&call) &&
		  call_add_output(&call, path);

	call.embedding.names = &profile->tables->name;
	call.embedding.name_count = 1;
	return call_finish(
		&call, ok && export_profile(&call.args, profile->tables, &call.notes, &call.error));
}

static bool is_taken_by_pack(const char *name)
{
	for (const struct option *option = option_table; option->name; option++) {
		if ((option->commands & FOR_PACK) && option_is(option, name))
			return true;
	}
	return false;
}

static bool check_pack_options(struct call *call)
{
	vector_for_each(given, &call->args.options) {
		if (!is_taken_by_pack(given->option->name))
			return error_usage(
				&call->error,
				"a pack is not made with --%s%s; give it when reading the pack",
				given->is_negated ? "no-" : "", given->option->name);
	}
	return true;
}

enum reperf_code reperf_pack(struct reperf_job *job, const struct reperf_input *input,
			     const char *path)
{
	struct call call;
	bool ok = call_start(&call, job, &pack_command, input) && check_pack_options(&call) &&
		  call_add_output(&call, path) && run_pack(&call.args, &call.notes, &call.error);

	return call_finish(&call, ok);
}

static bool compare_sides(struct call *old, struct call *new, struct buffer *text)
{
	struct arguments sides[] = { old->args, new->args };
	bool ok;

	new->embedding.operands = sides;
	new->embedding.text = text;
	vector_push(&new->args.operands, old->embedding.names[0]);
	vector_push(&new->args.operands, new->embedding.names[0]);
	ok = run_compare(&new->args, &new->notes, &new->error);
	new->embedding.operands = NULL;
	return ok;
}

enum reperf_code reperf_compare(struct reperf_job *job, const struct reperf_input *before,
				const struct reperf_input *after, const char *const *options,
				char **text)
{
	AUTO_BUFFER struct buffer made = { 0 };
	struct call old, new;
	enum reperf_code code;
	bool ok =
		call_start(&old, job, &compare_command, before) && call_add_options(&old, options);

	*text = NULL;
	if (!ok)
		return call_finish(&old, false);
	ok = call_start(&new, job, &compare_command, after) && call_add_options(&new, options) &&
	     compare_sides(&old, &new, &made);
	code = call_finish(&new, ok);
	call_finish(&old, true);
	if (code == REPERF_OK || code == REPERF_THRESHOLD)
		*text = must_strdup(buffer_string(&made));
	return code;
}
