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

static bool print(const struct analysis *analysis, struct session *session, const void *detail,
		  struct output *out, struct error *err __attribute__((unused)))
{
	analysis_print_name(analysis, session, &out->text);
	evlist_print(&out->text, session->info, *(const enum evlist_detail *)detail,
		     arguments_flag(analysis->args, "trace-fields", false));
	return true;
}

bool run_evlist(const struct arguments *args, struct notes *notes, struct error *err)
{
	enum evlist_detail detail;
	struct analysis analysis;
	bool ok;

	if (!choose_detail(args, &detail, err))
		return false;
	ok = analysis_open(&analysis, args, NULL, notes, err) &&
	     analysis_print_each(&analysis, print, &detail, err);
	analysis.omits_summary = true;
	return analysis_close(&analysis, ok, err);
}
