#include "cli/analysis.h"
#include "cli/browse.h"
#include "cli/commands.h"
#include "cli/options/report_checks.h"
#include "text/report/records.h"

static void print_samples(const struct arguments *args, struct session *session,
			  const struct report_request *request, struct output *out)
{
	struct profile *profile = profile_collect(session, &request->profile);

	if (!arguments_flag(args, "header", false) && !request->report.table.is_quiet)
		buffer_add_text(&out->text, "# To display the perf.data header info, please use "
					    "--header/--header-only options.\n#\n");
	if (profile->tallies.count)
		report_print(profile, &request->report, out);
	else
		notes_add(session->notes, "%s has no samples to report", session->info->path);
	profile_free(profile);
}

static bool print_text(struct analysis *analysis, const struct report_request *request,
		       struct error *err)
{
	const struct arguments *args = analysis->args;
	struct session *session = analysis->session;
	struct output out;

	if (!output_open(&out, "-", err))
		return false;
	if (!analysis_print_header(analysis, &out.text))
		return output_finish(&out, err);
	if (arguments_flag(args, "stats", false))
		report_print_stats(&out.text, session);
	else if (arguments_flag(args, "tasks", false))
		report_print_tasks(&out.text, session);
	else
		print_samples(args, session, request, &out);
	return output_finish(&out, err);
}

static bool show(struct analysis *analysis, struct report_request *request, struct error *err)
{
	request->report.histogram.threads = analysis->session->options.threads;
	request->report.timing = &analysis->session->timing;
	return browse_is_wanted(analysis->args) ? browse_report(analysis, request, err)
						: print_text(analysis, request, err);
}

bool run_report(const struct arguments *args, struct notes *notes, struct error *err)
{
	struct report_request request = { 0 };
	struct analysis analysis;
	bool ok;

	if (!report_check_arguments(args, err))
		return false;
	ok = analysis_open(&analysis, args, NULL, NULL, notes, err) &&
	     report_request_read(args, analysis.session->info, &request, err);
	if (ok)
		report_note_idle_flags(&analysis, &request);
	ok = ok && show(&analysis, &request, err);
	analysis.omits_summary = arguments_flag(args, "quiet", false);
	report_request_free(&request);
	return analysis_close(&analysis, ok, err);
}
