#include "archive/collect.h"
#include "archive/pack.h"
#include "cli/analysis.h"
#include "cli/commands.h"

static char *default_output(const char *input)
{
	size_t length = strlen(input);

	while (length > 1 && input[length - 1] == '/')
		length--;
	return must_format("%.*s.tar.zst", (int)length, input);
}

static bool check_paths(const char *input, const char *output, struct error *err)
{
	struct stat in, out;
	bool has_input = stat(input, &in) == 0;

	if (string_equals(input, "-") || (has_input && S_ISFIFO(in.st_mode)))
		return error_usage(err,
				   "a pipe cannot be archived; save the recording in a file first");
	if (has_input && stat(output, &out) == 0 && in.st_dev == out.st_dev &&
	    in.st_ino == out.st_ino)
		return error_usage(err, "%s is the input; name another file with -o", output);
	return true;
}

/* perf keeps a recording private, as it holds stack copies and the kernel's addresses. */
static void limit_access(const struct output *out, const char *input)
{
	struct stat source, own;

	if (out->is_unnamed && stat(input, &source) == 0 && fstat(out->fd, &own) == 0)
		fchmod(out->fd, own.st_mode & (source.st_mode | S_IRWXU));
}

static bool write_archive(struct analysis *analysis, const char *path, struct error *err)
{
	struct session *session = analysis->session;
	struct members members = { 0 };
	struct output out;
	bool ok;

	if (!output_open(&out, path, err))
		return false;
	limit_access(&out, session->info->path);
	ok = (!output_is_terminal(&out) ||
	      error_usage(err, "an archive is not for a terminal; name a file with -o")) &&
	     archive_collect(session, analysis->input.recording,
			     arguments_flag(analysis->args, "source", false), &members, err) &&
	     archive_pack(&members, session->info->modified_at, session->options.threads, &out,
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
	bool ok;

	if (args->operands.count + (arguments_find(args, "input") != NULL) > 1)
		return error_usage(err, "an archive holds one recording; name only one");
	if (!check_paths(input, output, err))
		return false;
	ok = analysis_open(&analysis, args, input, NULL, notes, err) &&
	     write_archive(&analysis, output, err);
	ok = analysis_close(&analysis, ok, err);
	if (ok && !string_equals(output, "-"))
		notes_add(notes, "wrote %s; every command takes it with -i", output);
	return ok;
}
