#include "text/evlist.h"

#include "base/output.h"
#include "cli/analysis.h"
#include "cli/commands.h"

static bool choose_detail(const struct arguments *args, enum evlist_detail *detail,
			  struct error *err)
{
	*detail = EVLIST_NAMES;
	if (arguments_flag(args, "freq", false))
		*detail = EVLIST_FREQUENCY;
	if (arguments_flag(args, "verbose", false))
		*detail = EVLIST_ATTRIBUTES;
	if (!arguments_flag(args, "group", false))
		return true;
	if (*detail != EVLIST_NAMES)
		return error_usage(err, "--group cannot be combined with --freq or --verbose");
	*detail = EVLIST_GROUPS;
	return true;
}

static bool print(const struct arguments *args, const char *path, enum evlist_detail detail,
		  struct notes *notes, struct error *err)
{
	struct recording *recording;
	struct output out;
	bool ok;

	if (!recording_open(path, notes, &recording, err))
		return false;
	ok = output_open(&out, "-", err);
	if (ok) {
		evlist_print(&out.text, recording_info(recording), detail,
			     arguments_flag(args, "trace-fields", false));
		ok = output_finish(&out, err);
	}
	recording_free(recording);
	return ok;
}

bool run_evlist(const struct arguments *args, struct notes *notes, struct error *err)
{
	struct given_input input = { 0 };
	enum evlist_detail detail;
	bool ok = choose_detail(args, &detail, err) &&
		  given_input_open(&input, input_path(args), notes, err) &&
		  print(args, input.recording, detail, notes, err);

	given_input_close(&input);
	return ok;
}
