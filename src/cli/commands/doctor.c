#include "text/doctor.h"

#include "base/output.h"
#include "cli/analysis.h"
#include "cli/commands.h"

static bool examine(struct analysis *analysis, struct error *err)
{
	const struct gather_plan plan = { .profile.stacks = true, .wants_verdict = true };
	const struct verdict *verdict = &analysis->gathered.verdict;
	struct output out;

	if (!analysis_gather(analysis, &plan, err) || !output_open(&out, "-", err))
		return false;
	if (arguments_flag(analysis->args, "json", false)) {
		doctor_print_json(&out.text, verdict);
	} else {
		doctor_print(&out.text, verdict, arguments_flag(analysis->args, "verbose", false));
		doctor_note_waits(verdict, analysis->notes);
	}
	return output_finish(&out, err);
}

bool run_doctor(const struct arguments *args, struct notes *notes, struct error *err)
{
	struct analysis analysis;
	bool ok = analysis_open(&analysis, args, NULL, notes, err) && examine(&analysis, err);

	analysis.omits_summary = true;
	return analysis_close(&analysis, ok, err);
}
