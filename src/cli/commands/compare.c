#include "text/compare.h"

#include <math.h>

#include "cli/commands.h"
#include "cli/embedding.h"
#include "cli/operands.h"
#include "export/event_choice.h"
#include "present/change_words.h"

/* Stretches whose lengths differ by less are taken to be equally long. */
#define LENGTH_TOLERANCE 0.01

/* What is learned of a side while its recordings are read. */
struct side_facts {
	double selected_time; /* In nanoseconds; it is a NaN if some recording cannot tell. */
	size_t damaged_count;
};

struct compare_command {
	const struct arguments *args;
	struct operands operands;
	bool has_one_input; /* Two stretches of it are compared. */
	bool has_gate;
	double allowed_growth;
	struct side_facts facts[SIDE_COUNT];
	struct error gate; /* Its code is set if the total grew by too much. */
};

static bool read_inputs(struct compare_command *command, struct error *err)
{
	const struct arguments *args = command->args;
	const char *times[SIDE_COUNT] = { arguments_value(args, "old-time", NULL),
					  arguments_value(args, "new-time", NULL) };
	size_t count = args->operands.count;

	command->has_one_input = count < 2 && times[SIDE_OLD] && times[SIDE_NEW];
	if ((count != 2 && !command->has_one_input) || (count && arguments_find(args, "input")))
		return error_usage(
			err,
			"name two recordings, as in `compare OLD NEW`, or one with --old-time and --new-time");
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		if (times[side] && !times[side][strspn(times[side], " ")])
			return error_usage(err, "--%s-time is empty; say what to select",
					   side == SIDE_OLD ? "old" : "new");
		vector_push(
			&command->operands.all,
			(struct operand){ .name = count ? args->operands.items[MIN(side, count - 1)]
							: input_path(args),
					  .time = times[side] });
	}
	if (string_equals(command->operands.all.items[SIDE_OLD].name, "-") &&
	    string_equals(command->operands.all.items[SIDE_NEW].name, "-"))
		return error_usage(err, "standard input can be read only once; save it to a file");
	return true;
}

static bool read_gate(struct compare_command *command, struct error *err)
{
	const char *text = arguments_value(command->args, "fail-above", NULL);
	char *end;

	if (!text)
		return true;
	command->has_gate = true;
	command->allowed_growth = strtod(text, &end);
	if (end == text || end[*end == '%'] || !isfinite(command->allowed_growth) ||
	    command->allowed_growth < 0)
		return error_usage(err, "--fail-above takes a percentage such as 5, not '%s'",
				   text);
	return !arguments_flag(command->args, "relative", false) ||
	       error_usage(
		       err,
		       "--fail-above judges the total, which --relative leaves out; give only one");
}

static bool read_options(struct compare_command *command, struct error *err)
{
	if (arguments_flag(command->args, "json", false) &&
	    arguments_flag(command->args, "markdown", false))
		return error_usage(err, "choose one of --json and --markdown");
	return read_inputs(command, err) && read_gate(command, err) &&
	       operands_check(&command->operands, err);
}

/* How much of the recording lies within --time. Ranges that overlap count twice. */
static double selected_time(const struct session *session)
{
	uint64_t first = session->info->first_sample_time, last = session->info->last_sample_time;
	double length = 0;

	vector_for_each(range, &session->filter.times.ranges) {
		uint64_t start = MAX(range->first, first),
			 end = last ? MIN(range->last, last) : range->last;

		if (!last && (!start || end == UINT64_MAX))
			return NAN;
		length += start < end ? (double)(end - start) : 0;
	}
	return length;
}

static void learn_facts(void *context, const struct session *session)
{
	struct side_facts *facts = context;

	facts->selected_time += selected_time(session);
	facts->damaged_count += recording_lacks_records(session->recording);
}

static bool read_side(struct compare_command *command, enum side side, struct notes *notes,
		      struct error *err)
{
	const struct arguments *args = command->args;
	const struct operand *operand = &command->operands.all.items[side];
	struct gather_plan plan = {
		.profile = { .stacks = true,
			     .detail = arguments_flag(args, "inline", true) ? NAME_INLINES
									    : NAME_LINE },
		/* In a set, each recording would have only a part of a stretch. */
		.numbers_runs =
			!arguments_flag(args, side == SIDE_OLD ? "old-one-run" : "new-one-run",
					arguments_flag(args, "one-run", command->has_one_input)),
		.context = &command->facts[side],
		.finish = learn_facts,
	};

	if (!operands_gather(&command->operands, side, &plan, notes, err))
		return false;
	return !command->has_gate ||
	       !(operand->analysis.reader.skipped_count + command->facts[side].damaged_count) ||
	       error_set(
		       err, ERROR_FORMAT,
		       "%s could not be read whole, so --fail-above cannot judge it; record it again",
		       operand->name);
}

/* Two stretches of one recording are set against each other as rates. */
static double old_scale(const struct compare_command *command)
{
	double ratio =
		command->facts[SIDE_NEW].selected_time / command->facts[SIDE_OLD].selected_time;

	return command->has_one_input && isnormal(ratio) && fabs(ratio - 1) > LENGTH_TOLERANCE
		       ? ratio
		       : 1;
}

static bool choose_events(const struct compare_command *command,
			  struct compared_input inputs[SIDE_COUNT], struct notes *notes,
			  struct error *err)
{
	const struct profile *old = operand_profile(&command->operands, SIDE_OLD);
	const struct profile *new = operand_profile(&command->operands, SIDE_NEW);
	const char *name = arguments_value(command->args, "event", NULL);
	const struct profile_event *event = name ? NULL
						 : event_choose(new, "compare takes", "compared",
								notes),
				   *twin;

	if ((name && !event_find(new, name, &event, err)) ||
	    !event_find_twin(event, new, old, &twin, err))
		return false;
	inputs[SIDE_OLD] = (struct compared_input){ old, twin->id, old_scale(command) };
	inputs[SIDE_NEW] = (struct compared_input){ new, event->id, 1 };
	return true;
}

/* A run that recorded nothing would pass any gate. */
static bool check_samples(const struct compare_command *command, const struct alignment *alignment,
			  struct error *err)
{
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		if (!alignment->sides[side].samples &&
		    (command->has_gate || !alignment->sides[!side].samples))
			return error_set(
				err, ERROR_NO_DATA,
				"%s has no samples of %s to compare; check the filters and --event",
				alignment->sides[side].input.profile->name,
				alignment_event(alignment)->name);
	}
	return true;
}

static bool explain(struct compare_command *command, const struct alignment *alignment,
		    struct error *err)
{
	bool all_findings = arguments_flag(command->args, "verbose", false);
	struct explanation explanation;
	struct output out;

	if (!output_open(&out, "-", err))
		return false;
	explanation_make(alignment, &explanation);
	if (arguments_flag(command->args, "json", false))
		compare_print_json(&out.text, &explanation);
	else if (arguments_flag(command->args, "markdown", false))
		compare_print_markdown(&out.text, &explanation, all_findings);
	else
		compare_print(&out.text, &explanation, all_findings);
	if (command->has_gate && explanation_exceeds(&explanation, command->allowed_growth))
		error_describe(&command->gate, ERROR_THRESHOLD,
			       "the total grew by %.1f%%, and --fail-above allows %g%%",
			       100 * amount_change(&alignment->total) /
				       alignment->total.mean[SIDE_OLD],
			       command->allowed_growth);
	explanation_free(&explanation);
	if (!command->args->embedding)
		return output_finish(&out, err);
	*command->args->embedding->text = out.text;
	return true;
}

static bool compare(struct compare_command *command, struct notes *notes, struct error *err)
{
	struct alignment_options options = { .is_relative = arguments_flag(command->args,
									   "relative", false) };
	struct compared_input inputs[SIDE_COUNT];
	struct alignment *alignment;
	bool ok;

	if (!read_side(command, SIDE_OLD, notes, err) ||
	    !read_side(command, SIDE_NEW, notes, err) ||
	    !choose_events(command, inputs, notes, err))
		return false;
	alignment = alignment_make(inputs, &options);
	alignment_note_mismatch(alignment, notes);
	ok = check_samples(command, alignment, err) && explain(command, alignment, err);
	alignment_free(alignment);
	return ok;
}

bool run_compare(const struct arguments *args, struct notes *notes, struct error *err)
{
	struct compare_command command = { .args = args, .operands.args = args };
	bool ok = read_options(&command, err) && compare(&command, notes, err);

	if (!operands_close(&command.operands, ok, err))
		return false;
	*err = command.gate;
	return err->code == ERROR_NONE;
}
