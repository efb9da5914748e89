#include "cli/options/report_checks.h"

#include <unistd.h>

bool report_has_stacks(const struct recording_info *info)
{
	vector_for_each(event, &info->events) {
		if ((*event)->attr.sample_type & (SAMPLE_CALLCHAIN | SAMPLE_STACK_USER) ||
		    (*event)->has_lbr_call_stack)
			return true;
	}
	return false;
}

bool report_check_branches(const struct recording_info *info, struct error *err)
{
	return events_record(info, SAMPLE_BRANCH_STACK) ||
	       error_set(err, ERROR_NO_DATA,
			 "%s has no branch stacks; record with `perf record -b`", info->path);
}

bool report_check_switches(const struct recording_info *info, struct error *err)
{
	vector_for_each(event, &info->events) {
		if (attr_has(&(*event)->attr, ATTR_CONTEXT_SWITCH))
			return true;
	}
	return error_set(err, ERROR_NO_DATA,
			 "%s does not tell how many threads ran at once; record with "
			 "`perf record --switch-events`",
			 info->path);
}

/* `report old.data` is a common slip, which would quietly show nothing of perf.data. */
static bool check_operands(const struct arguments *args, struct error *err)
{
	if (args->operands.count > 1)
		return error_usage(err, "unexpected argument '%s'; report takes one filter",
				   args->operands.items[1]);
	if (args->operands.count && strchr(args->operands.items[0], '.') &&
	    access(args->operands.items[0], F_OK) == 0)
		return error_usage(err,
				   "unexpected argument '%s'; a recording is named with -i FILE",
				   args->operands.items[0]);
	return true;
}

bool report_check_arguments(const struct arguments *args, struct error *err)
{
	if (arguments_flag(args, "stats", false) && arguments_flag(args, "tasks", false))
		return error_usage(err, "choose one of --stats and --tasks");
	return check_operands(args, err);
}

void report_note_missing_stacks(const struct analysis *analysis, bool has_stacks,
				const struct report_request *request)
{
	const char *reason =
		has_stacks
			? "branches are counted, not stacks; add --no-branch-stack"
			: "no stacks were recorded; use `perf record -g` or `--call-graph dwarf`";

	if ((has_stacks && !request->profile.branches) || request->profile.history)
		return;
	if (!strstr(arguments_value(analysis->args, "call-graph", ""), "none"))
		analysis_note_idle(analysis, "call-graph", reason);
	analysis_note_idle(analysis, "inverted", reason);
	analysis_note_idle(analysis, "children", reason);
	analysis_note_idle(analysis, "parent", reason);
}

void report_note_missing_fields(const struct session *session, const struct key_list *keys)
{
	for (size_t i = 0; i < keys->count; i++) {
		const struct sort_key *key = keys->items[i];

		if (key->sample_field && !events_record(session->info, key->sample_field))
			notes_add(
				session->notes,
				"%s does not record the %s of its samples; record with `perf record %s`",
				session->info->path, key->name, key->record_flag);
	}
}

static void note_missing_sums(const struct analysis *analysis, const struct key_list *columns)
{
	if (!key_list_has(columns, key_of_sum(SUM_SAMPLES)))
		analysis_note_idle(analysis, "show-nr-samples", "add sample to the columns of -F");
	if (!key_list_has(columns, key_of_sum(SUM_PERIOD)))
		analysis_note_idle(analysis, "show-total-period",
				   "add period to the columns of -F");
	if (!key_list_has(columns, key_of_sum(SUM_LATENCY)))
		analysis_note_idle(analysis, "latency", "add latency to the columns of -F");
	if (!key_list_has(columns, key_of_sum(SUM_KERNEL)))
		analysis_note_idle(analysis, "show-cpu-utilization",
				   "add overhead_sys and overhead_us to the columns of -F");
}

static size_t largest_group(const struct recording_info *info, enum grouping grouping)
{
	size_t largest = 1;

	vector_for_each(event, &info->events)
		largest = MAX(largest, (*event)->group_size);
	if (grouping == GROUP_NONE)
		return 1;
	return grouping == GROUP_ALL && largest == 1 ? info->events.count : largest;
}

void report_note_idle_flags(const struct analysis *analysis, const struct report_request *request)
{
	const struct histogram_settings *settings = &request->report.histogram;

	if (arguments_flag(analysis->args, "stats", false) ||
	    arguments_flag(analysis->args, "tasks", false)) {
		for (const char *const *name = filter_option_names; *name; name++)
			analysis_note_idle(analysis, *name,
					   "--stats and --tasks describe the whole recording");
		return;
	}
	note_missing_sums(analysis, &request->report.columns);
	if (!settings->parent)
		analysis_note_idle(analysis, "exclude-other", "name the callers with -p REGEX");
	if (!key_list_needing(&settings->keys, NEEDS_TIME))
		analysis_note_idle(analysis, "time-quantum", "add time to the keys of --sort");
	if (settings->ordering_event >=
	    largest_group(analysis_first_info(analysis), request->report.grouping))
		analysis_note_idle(analysis, "group-sort-idx",
				   "no table has that many events; they count from 0");
}
