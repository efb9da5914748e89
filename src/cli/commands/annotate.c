#include "text/annotate/annotate.h"

#include "cli/analysis.h"
#include "cli/browse.h"
#include "cli/commands.h"
#include "cli/options/annotate_options.h"
#include "cli/options/wait_options.h"
#include "image/code/found_functions.h"
#include "tui/browser.h"

struct annotate_request {
	struct annotate_options text;
	const char *symbol; /* NULL for all. */
	double least_percent;
};

static bool read_request(const struct arguments *args, struct annotate_request *request,
			 struct error *err)
{
	struct table_style table = { 0 };

	*request = (struct annotate_request){
		.symbol = arguments_value(args, "symbol", NULL),
		.text = { .layout = arguments_flag(args, "by-line", false)  ? LAYOUT_LINES
				    : arguments_flag(args, "stdio2", false) ? LAYOUT_LABELS
									    : LAYOUT_ADDRESSES,
			  .sums_lines = arguments_flag(args, "print-line", false),
			  .parts_events = !arguments_flag(args, "group", true) },
	};
	if (args->operands.count + (request->symbol != NULL) > 1)
		return error_usage(err, "name one function; for several, use --symbols A,B");
	if (args->operands.count)
		request->symbol = args->operands.items[0];
	if (!report_read_table_style(args, &table, err))
		return false;
	request->text.has_colour = table.has_colour;
	return arguments_percent(args, "percent-limit", &request->least_percent, err) &&
	       annotate_read_style(args, &request->text.style, err);
}

static bool print(struct annotator *annotator, struct function_choice *choice,
		  const struct annotate_options *options, struct error *err)
{
	struct output out;

	if (!output_open(&out, "-", err))
		return false;
	if (annotate_print(annotator, choice, options, &out, err))
		return output_finish(&out, err);
	output_abandon(&out);
	return false;
}

/* The few functions that have names may fail for a reason that is not the one that matters. */
static void note_unnamed_samples(const struct annotator *annotator, struct notes *notes)
{
	AUTO_FREE char *remedy = function_choice_unnamed_remedy(annotator);

	if (remedy)
		notes_add(notes, "%s", remedy);
}

static bool annotate(struct analysis *analysis, const struct annotate_request *request,
		     struct error *err)
{
	const struct arguments *args = analysis->args;
	const struct annotate_options *text = &request->text;
	bool browses = browse_is_wanted(args), by_line = text->layout == LAYOUT_LINES;
	/* The view by line, which the browser also has, has a column of its own for calls. */
	bool charges_callers = waits_are_asked(args) && !by_line && !browses;
	struct gather_plan plan = { .profile.stacks = by_line || browses || charges_callers,
				    .profile.blocks = !by_line && !waits_are_asked(args) &&
						      arguments_flag(args, "branch-stack", true),
				    .keeps_binaries = true };
	struct annotator_options tools;
	struct function_choice choice;
	struct annotator *annotator;
	bool ok;

	if ((browses && !browse_check_options(args, err)) ||
	    !annotate_read_tools(analysis, &tools, err) || !analysis_gather(analysis, &plan, err))
		return false;
	tools.skips_lines = !text->style.shows_source && !text->sums_lines && !by_line && !browses;
	tools.charges_callers = charges_callers;
	tools.hides_inlined = !arguments_flag(args, "inline", true);
	annotator = annotator_new(analysis->gathered.profile, &analysis->gathered.binaries, &tools);
	ok = function_choice_make(annotator, request->symbol, request->least_percent, &choice,
				  err) &&
	     (browses ? browser_show_functions(annotator, &choice, &text->style, by_line, err)
		      : print(annotator, &choice, text, err));
	if (!ok && choice.requests.count && !request->symbol)
		note_unnamed_samples(annotator, analysis->notes);
	vector_free(&choice.requests);
	annotator_free(annotator);
	return ok;
}

bool run_annotate(const struct arguments *args, struct notes *notes, struct error *err)
{
	struct analysis_input input = { 0 };
	struct annotate_request request;
	struct analysis analysis;
	bool ok;

	if (arguments_flag(args, "dump-raw-trace", false))
		return run_dump(args, NULL, notes, err);
	if (!read_request(args, &request, err))
		return false;
	/* Whoever names such a function has seen it in a view for people. */
	input.is_for_people =
		browse_is_wanted(args) ||
		(request.symbol && string_starts_with(request.symbol, FOUND_FUNCTION_PREFIX));
	ok = analysis_open(&analysis, args, &input, notes, err) &&
	     annotate(&analysis, &request, err);
	analysis.omits_summary = arguments_flag(args, "quiet", false);
	return analysis_close(&analysis, ok, err);
}
