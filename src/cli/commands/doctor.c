#include "text/doctor.h"

#include <inttypes.h>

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

/* Stacks that cannot be judged do not pass, as nothing says that they are whole. */
static bool check_wholeness(const struct sample_counts *counts, double least, struct error *err)
{
	if (least > 0 && !counts->judged_stacks)
		return error_set(err, ERROR_THRESHOLD,
				 "no stack is known to be whole, and --min-whole asks for %g%%",
				 least);
	return 100 * (double)counts->whole_stacks >= least * (double)counts->judged_stacks ||
	       error_set(err, ERROR_THRESHOLD,
			 "%" PRIu64 " of %" PRIu64
			 " stacks are whole, and --min-whole asks for %g%%",
			 counts->whole_stacks, counts->judged_stacks, least);
}

bool run_doctor(const struct arguments *args, struct notes *notes, struct error *err)
{
	struct analysis analysis;
	struct sample_counts counts;
	double least_whole = 0;
	bool ok;

	if (!arguments_percent(args, "min-whole", &least_whole, err))
		return false;
	ok = analysis_open(&analysis, args, NULL, notes, err) && examine(&analysis, err);
	counts = analysis.gathered.verdict.counts;

	analysis.omits_summary = true;
	return analysis_close(&analysis, ok, err) && check_wholeness(&counts, least_whole, err);
}
