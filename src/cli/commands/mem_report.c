#include "cli/analysis.h"
#include "cli/commands.h"
#include "cli/options/memory_options.h"
#include "text/script/accesses.h"

static bool print_accesses(const struct analysis *analysis, struct session *session,
			   const void *format, struct output *out, struct error *err)
{
	if (!memory_check_recording(session->info, err))
		return false;
	if (!analysis_print_header(analysis, session, &out->text))
		analysis_print_name(analysis, session, &out->text);
	accesses_print(session, format, out);
	return true;
}

bool run_mem_report(const struct arguments *args, struct notes *notes, struct error *err)
{
	struct access_format format = {
		.separator = arguments_value(args, "field-separator", " "),
		.has_physical_address = arguments_flag(args, "phys-data", false),
		.has_page_size = arguments_flag(args, "data-page-size", false),
		.hides_unnamed = arguments_flag(args, "hide-unresolved", false),
	};
	struct analysis analysis;
	bool ok;

	if (!arguments_flag(args, "dump-raw-samples", false))
		return run_report(args, notes, err);
	if (!memory_check_options(args, err))
		return false;
	ok = analysis_open(&analysis, args, NULL, notes, err) &&
	     analysis_print_each(&analysis, print_accesses, &format, err);
	return analysis_close(&analysis, ok, err);
}
