#include "text/doctor.h"

#include "base/output.h"
#include "cli/analysis.h"
#include "cli/commands.h"

static bool examine(const struct arguments *args, struct session *session, struct error *err)
{
	struct verdict verdict;
	struct profile *profile;
	struct output out;

	if (!output_open(&out, "-", err))
		return false;
	profile = profile_collect(
		session, &(struct profile_options){ .stacks = true, .checks_callers = true });
	verdict = verdict_make(session, profile);
	if (arguments_flag(args, "json", false))
		doctor_print_json(&out.text, &verdict);
	else
		doctor_print(&out.text, &verdict, arguments_flag(args, "verbose", false));
	verdict_free(&verdict);
	profile_free(profile);
	return output_finish(&out, err);
}

bool run_doctor(const struct arguments *args, struct notes *notes, struct error *err)
{
	struct analysis analysis;
	bool ok = analysis_open(&analysis, args, NULL, NULL, notes, err) &&
		  examine(args, analysis.session, err);

	analysis.omits_summary = true;
	return analysis_close(&analysis, ok, err);
}
