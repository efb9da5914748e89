#include "cli/options/branch_options.h"

#include "cli/options/memory_options.h"
#include "cli/options/report_checks.h"
#include "cli/options/wait_options.h"
#include "perfdata/branch_stack.h"

bool branch_options_read_mode(const struct arguments *args, const struct recording_info *info,
			      struct report_request *request, struct error *err)
{
	struct report_options *options = &request->report;
	bool is_usual = events_record(info, SAMPLE_BRANCH_STACK) &&
			!events_record_branches_with(info, BRANCH_CALL_STACK) &&
			!waits_are_asked(args) && !memory_mode_is_asked(args);

	options->has_history = arguments_flag(args, "branch-history", false);
	options->graph.notes_branches = options->has_history;
	options->lists_blocks = arguments_flag(args, "total-cycles", false);
	request->profile.branches =
		arguments_flag(args, "branch-stack", is_usual && !options->has_history);
	if (memory_mode_is_asked(args) && (options->has_history || options->lists_blocks))
		return error_usage(
			err, "--mem-mode does not go with --branch-history or --total-cycles");
	if (options->has_history && (request->profile.branches || options->lists_blocks))
		return error_usage(err, "--branch-history does not go with -b or --total-cycles");
	return !(request->profile.branches || options->has_history || options->lists_blocks) ||
	       report_check_branches(info, err);
}

bool branch_options_finish(const struct arguments *args, const struct recording_info *info,
			   struct report_request *request, struct error *err)
{
	struct report_options *options = &request->report;
	struct histogram_settings *settings = &options->histogram;
	struct profile_options *profile = &request->profile;
	const struct sort_key *history_key = key_list_needing(&settings->keys, NEEDS_HISTORY);

	if (options->graph.notes_branches) {
		settings->site_key = SITE_ADDRESS;
		profile->detail |= NAME_LINE;
	}
	if (options->has_history && !profile->branches) {
		profile->history =
			settings->callers_first ? HISTORY_OLDEST_FIRST : HISTORY_NEWEST_FIRST;
		profile_options_add(profile, dimension_history);
	}
	if (options->lists_blocks) {
		profile->blocks = true;
		profile->detail |= NAME_LINE;
		options->graph.style = GRAPH_NONE;
	}
	profile->blocks |= key_list_needing(&settings->keys, NEEDS_BLOCKS) != NULL;
	if (history_key && !profile->history)
		return error_usage(err, "the key %s needs --branch-history", history_key->name);
	if ((profile->history || profile->blocks) && waits_are_asked(args))
		return error_usage(
			err,
			"branches are of time on a CPU, and do not go with --wall or --off-cpu");
	return !branch_options_need_branches(request) || report_check_branches(info, err);
}

bool branch_options_need_branches(const struct report_request *request)
{
	return request->profile.branches || request->profile.history || request->profile.blocks;
}

void branch_options_note_untimed(const struct profile *profile, struct notes *notes)
{
	vector_for_each(block, &profile->blocks) {
		if (block->timed_runs)
			return;
	}
	notes_add(
		notes,
		"the branches of %s have no cycles; record with `perf record -b` on a CPU that counts them, such as Intel's since Skylake",
		profile->name);
}
