#include "text/evlist.h"

#include "base/output.h"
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

bool command_evlist(const struct arguments *args, struct notes *notes, struct error *err)
{
	struct recording *recording;
	enum evlist_detail detail;
	struct output out;
	bool ok;

	if (!choose_detail(args, &detail, err) ||
	    !recording_open(arguments_value(args, "input", "perf.data"), notes, &recording, err))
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
