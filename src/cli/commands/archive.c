#include "archive/collect.h"
#include "archive/write.h"
#include "cli/analysis.h"
#include "cli/commands.h"
#include "cli/export_guard.h"

static char *default_output(const char *input)
{
	size_t length = strlen(input);

	while (length > 1 && input[length - 1] == '/')
		length--;
	return must_format("%.*s.tar.zst", (int)length, input);
}

static bool is_pipe(const char *input)
{
	struct stat status;

	return string_equals(input, "-") || (stat(input, &status) == 0 && S_ISFIFO(status.st_mode));
}

struct archive_request {
	const struct input_list *list;
	const char *path;
	bool has_sources;
};

static bool write_archive(void *context, const struct opened_input *input, struct error *err)
{
	const struct archive_request *request = context;
	struct session *session = input->session;
	struct members members = { 0 };
	struct output out;
	bool ok;

	if (session->pack)
		return error_usage(err,
				   "%s is a pack, which needs no other files; send it as it is",
				   request->list->name);
	if (!output_open(&out, request->path, err))
		return false;
	export_guard_access(request->list, &out);
	ok = (!output_is_terminal(&out) ||
	      error_usage(err, "an archive is not for a terminal; name a file with -o")) &&
	     archive_collect(session, input->files.recording, request->has_sources, &members,
			     err) &&
	     notes_check(session->notes, err) &&
	     archive_write(&members, session->info->modified_at, session->options.threads, &out,
			   err);
	members_free(&members);
	if (ok)
		return output_finish(&out, err);
	output_abandon(&out);
	return false;
}

bool run_archive(const struct arguments *args, struct notes *notes, struct error *err)
{
	const char *input = args->operands.count ? args->operands.items[0] : input_path(args);
	AUTO_FREE char *fallback = default_output(input);
	const char *output = arguments_value(args, "output", fallback);
	struct analysis analysis;
	struct archive_request request = { &analysis.list, output,
					   arguments_flag(args, "source", false) };
	bool ok;

	if (args->operands.count + (arguments_find(args, "input") != NULL) > 1)
		return error_usage(err, "an archive holds one recording; name only one");
	if (is_pipe(input))
		return error_usage(err,
				   "a pipe cannot be archived; save the recording in a file first");
	if (!export_guard_inputs(args, input, output, err))
		return false;
	ok = analysis_open(&analysis, args, &(struct analysis_input){ .name = input }, notes,
			   err) &&
	     (!analysis.list.is_set ||
	      error_usage(
		      err,
		      "an archive holds one recording, and %s stands for a set of them; archive each, or use `reperf pack`",
		      input)) &&
	     input_reader_visit(&analysis.reader, write_archive, &request, err);
	ok = analysis_close(&analysis, ok, err);
	if (ok && !string_equals(output, "-"))
		notes_add(notes, "wrote %s; every command takes it with -i", output);
	return ok;
}
