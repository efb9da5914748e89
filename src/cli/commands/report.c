#include <stdatomic.h>

#include "cli/analysis.h"
#include "cli/browse.h"
#include "cli/commands.h"
#include "cli/options/branch_options.h"
#include "cli/options/memory_options.h"
#include "cli/options/report_checks.h"
#include "text/report/records.h"

/*
 * Many defaults depend on whether there are stacks. Each recording is read by the request that fits
 * it, and the report is the one with stacks if any of them has some.
 */
struct report_run {
	struct analysis analysis;
	struct report_request flat, stacked;
	atomic_bool has_stacks;
	bool browses;
	struct buffer headers;
};

static bool prepare_recording(void *context, const struct session *session,
			      struct profile_options *options, struct error *err)
{
	struct report_run *run = context;
	bool has_stacks = report_has_stacks(session->info);
	const struct report_request *request = has_stacks ? &run->stacked : &run->flat;

	if (branch_options_need_branches(request) && !report_check_branches(session->info, err))
		return request->profile.branches &&
		       error_reword(err, "%s, or add --no-branch-stack", err->message);
	if (request->profile.by_weight && !memory_check_recording(session->info, err))
		return false;
	if (request->counts_threads && !report_check_switches(session->info, err))
		return false;
	report_note_missing_fields(session, &request->report.histogram.keys);
	if (has_stacks)
		run->has_stacks = true;
	*options = request->profile;
	if (run->browses)
		browser_require(options);
	return true;
}

static void add_header(void *context, const struct session *session)
{
	struct report_run *run = context;

	analysis_print_header(&run->analysis, session, &run->headers);
}

static bool print_samples(struct report_run *run, const struct report_request *request,
			  struct error *err)
{
	struct output out;

	if (!output_open(&out, "-", err))
		return false;
	buffer_add_text(&out.text, buffer_string(&run->headers));
	if (!run->headers.size && !request->report.table.is_quiet)
		buffer_add_text(&out.text, "# To display the perf.data header info, please use "
					   "--header/--header-only options.\n#\n");
	if (run->analysis.gathered.profile->tallies.count)
		report_print(run->analysis.gathered.profile, &request->report, &out);
	return output_finish(&out, err);
}

static bool show_samples(struct report_run *run, struct error *err)
{
	struct analysis *analysis = &run->analysis;
	struct gather_plan plan = { .keeps_binaries = run->browses,
				    .context = run,
				    .prepare = prepare_recording,
				    .finish = add_header };
	struct report_request *request;
	struct browse_settings browsing;

	if ((run->browses && !browse_read_settings(analysis, &browsing, err)) ||
	    !analysis_gather(analysis, &plan, err))
		return false;
	request = run->has_stacks ? &run->stacked : &run->flat;
	request->report.histogram.threads = analysis->threads;
	request->report.timing = &analysis->reader.timing;
	report_note_missing_stacks(analysis, run->has_stacks, request);
	if (request->profile.blocks)
		branch_options_note_untimed(analysis->gathered.profile, analysis->notes);
	if (!analysis->gathered.profile->tallies.count)
		notes_add(analysis->notes, "%s has no samples to report", analysis->list.name);
	return run->browses ? browse_report(&analysis->gathered, &browsing, &request->report, err)
			    : print_samples(run, request, err);
}

static bool print_facts(const struct analysis *analysis, struct session *session,
			const void *context __attribute__((unused)), struct output *out,
			struct error *err __attribute__((unused)))
{
	if (!analysis_print_header(analysis, session, &out->text))
		analysis_print_name(analysis, session, &out->text);
	if (arguments_flag(analysis->args, "header-only", false))
		return true;
	if (arguments_flag(analysis->args, "stats", false))
		report_print_stats(&out->text, session,
				   !arguments_flag(analysis->args, "skip-empty", true));
	else
		report_print_tasks(&out->text, session,
				   arguments_flag(analysis->args, "mmaps", false));
	return true;
}

static bool show(struct report_run *run, struct error *err)
{
	const struct arguments *args = run->analysis.args;
	const struct recording_info *first = analysis_first_info(&run->analysis);
	bool wants_facts = arguments_flag(args, "header-only", false) ||
			   arguments_flag(args, "stats", false) ||
			   arguments_flag(args, "tasks", false) ||
			   arguments_flag(args, "mmaps", false);

	if (!report_request_read(args, first, false, &run->flat, err) ||
	    !report_request_read(args, first, true, &run->stacked, err))
		return false;
	report_note_idle_flags(&run->analysis, &run->stacked);
	run->browses = browse_is_wanted(args);
	return wants_facts && !run->browses
		       ? analysis_print_each(&run->analysis, print_facts, NULL, err)
		       : show_samples(run, err);
}

bool run_report(const struct arguments *args, struct notes *notes, struct error *err)
{
	struct report_run run = { 0 };
	bool ok;

	if (arguments_flag(args, "dump-raw-trace", false))
		return run_dump(args, NULL, notes, err);
	if (!report_check_arguments(args, err))
		return false;
	ok = analysis_open(&run.analysis, args,
			   &(struct analysis_input){ .is_for_people = browse_is_wanted(args) },
			   notes, err) &&
	     show(&run, err);
	run.analysis.omits_summary = arguments_flag(args, "quiet", false);
	report_request_free(&run.flat);
	report_request_free(&run.stacked);
	buffer_free(&run.headers);
	return analysis_close(&run.analysis, ok, err);
}
