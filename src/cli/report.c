#include "cli/analysis.h"
#include "cli/browse.h"
#include "cli/commands.h"
#include "cli/report_options.h"
#include "text/header.h"
#include "text/report_records.h"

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

static bool print_text(const struct arguments *args, struct session *session,
		       const struct report_request *request, struct error *err)
{
	bool only_header = arguments_flag(args, "header-only", false);
	struct output out;

	if (!output_open(&out, "-", err))
		return false;
	if (only_header || arguments_flag(args, "header", false))
		header_print(&out.text, session->recording);
	if (only_header)
		return output_finish(&out, err);
	if (arguments_flag(args, "stats", false))
		report_print_stats(&out.text, session);
	else if (arguments_flag(args, "tasks", false))
		report_print_tasks(&out.text, session);
	else
		print_samples(args, session, request, &out);
	return output_finish(&out, err);
}

bool run_report(const struct arguments *args, struct notes *notes, struct error *err)
{
	struct report_request request = { 0 };
	struct analysis analysis;
	bool ok = analysis_open(&analysis, args, NULL, NULL, notes, err) &&
		  report_request_read(args, analysis.session->info, &request, err) &&
		  (browse_is_wanted(args) ? browse_report(args, analysis.session, &request, err)
					  : print_text(args, analysis.session, &request, err));

	report_request_free(&request);
	return analysis_close(&analysis, ok, err);
}
