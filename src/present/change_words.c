#include "present/change_words.h"

#include <math.h>
#include <stdio.h>

#include "present/short_name.h"

#define PATH_SEPARATOR " > "
#define ELLIPSIS "..."
/* The larger total has at least this many units, so that a small finding still has digits. */
#define LEAST_UNITS 10
#define POOR_MATCH 0.5
#define NOTABLE_SHARE 0.05
#define NOTABLE_LOSS 0.01

struct weight_unit weight_unit_of(const struct alignment *alignment)
{
	static const struct weight_unit times[] = {
		{ "nanoseconds", " s", 1e9, 2 },
		{ "nanoseconds", " ms", 1e6, 1 },
		{ "nanoseconds", " us", 1e3, 1 },
		{ "nanoseconds", " ns", 1, 1 },
	};
	static const struct weight_unit counts[] = {
		{ "events", " G", 1e9, 2 },
		{ "events", " M", 1e6, 2 },
		{ "events", " k", 1e3, 2 },
		{ "events", "", 1, 1 },
	};
	const struct weight_unit *unit = alignment_event(alignment)->counts_time ? times : counts;
	double total = MAX(alignment->total.mean[SIDE_OLD], alignment->total.mean[SIDE_NEW]);

	if (alignment->options.is_relative)
		return (struct weight_unit){ "percent", "%", 1, 2 };
	if (alignment->options.counts_samples)
		return (struct weight_unit){ "samples", "", 1, 1 };
	while (unit->size > 1 && total < LEAST_UNITS * unit->size)
		unit++;
	return *unit;
}

struct weight_text weight_format(struct weight_unit unit, double weight)
{
	struct weight_text out;

	snprintf(out.text, sizeof(out.text), "%.*f%s", unit.decimals, weight / unit.size,
		 unit.suffix);
	return out;
}

struct weight_text weight_format_change(struct weight_unit unit, double change)
{
	struct weight_text out;

	snprintf(out.text, sizeof(out.text), "%+.*f%s", unit.decimals, change / unit.size,
		 unit.suffix);
	return out;
}

static const struct {
	const char *name, *cause;
} kinds[] = {
	[CHANGE_IN_OWN_CODE] = { "own-code", ", in its own code" },
	[CHANGE_IN_CALLEE] = { "callee", ", in its calls of " },
	[CHANGE_SPREAD] = { "spread", ", with what it calls" },
	[CHANGE_NEW] = { "new", ", which is new" },
	[CHANGE_GONE] = { "gone", ", which is gone" },
};

const char *change_kind_name(enum change_kind kind)
{
	return kinds[kind].name;
}

void finding_add_cause(struct buffer *out, const struct finding *finding, name_writer *add_name)
{
	/* A name in brackets stands for a binary or a state, which has no code of its own. */
	if (finding->kind != CHANGE_IN_OWN_CODE || finding->function->text[0] != '[')
		buffer_add_text(out, finding->is_callee_inlined ? ", in the inlined "
								: kinds[finding->kind].cause);
	if (finding->callee)
		add_name(out, finding->callee->text);
	if (finding->reached) {
		buffer_add_text(out, ", down to ");
		add_name(out, finding->reached->text);
	}
	if (finding->thread) {
		buffer_add_text(out, ", in the thread ");
		add_name(out, finding->thread);
	}
}

/* Where the longest end of the path starts that fits. It has the function and its caller at least.
 */
static size_t first_that_fits(const struct finding *finding, size_t width)
{
	AUTO_BUFFER struct buffer name = { 0 };
	size_t first = finding->path.count, length = 0;

	for (; first; first--) {
		name.size = 0;
		name_fold_arguments(&name, finding->path.items[first - 1]->text, ELLIPSIS);
		length += name.size + strlen(PATH_SEPARATOR);
		if (length > width && first + 1 < finding->path.count)
			break;
	}
	return first;
}

void finding_add_path(struct buffer *out, const struct finding *finding, size_t width)
{
	size_t first = first_that_fits(finding, width), own = finding->path.count - 1;

	/* However deep in a library the change is, the program's nearest caller is shown. */
	while (own && finding->path.items[own - 1]->is_runtime)
		own--;
	for (size_t i = 0; i < finding->path.count; i++) {
		if (i >= first || i + 1 == own) {
			buffer_add_text(out, i ? PATH_SEPARATOR : "");
			name_fold_arguments(out, finding->path.items[i]->text, ELLIPSIS);
		} else if (!i || i == own) {
			buffer_add_text(out, i ? PATH_SEPARATOR ELLIPSIS : ELLIPSIS);
		}
	}
}

bool finding_part(const struct explanation *explanation, const struct finding *finding,
		  double *percent)
{
	double whole = amount_change(&explanation->total.amount),
	       own = amount_change(&finding->amount);

	/* Where findings cancel out, what is left of the total is noise, and parts of it mean
	 * nothing. */
	if (explanation->alignment->options.is_relative ||
	    (!explanation->total.is_beyond_noise && whole / own < 0.5) || whole == 0)
		return false;
	*percent = 100 * own / whole;
	return true;
}

void explanation_add_total(struct buffer *out, const struct explanation *explanation)
{
	const struct total_change *total = &explanation->total;
	struct weight_unit unit = weight_unit_of(explanation->alignment);
	double old = total->amount.mean[SIDE_OLD], change = amount_change(&total->amount);

	if (explanation->alignment->options.is_relative) {
		buffer_add_text(out, "not compared; the figures are shares of each run");
		return;
	}
	buffer_format(out, "%s -> %s, %s", weight_format(unit, old).text,
		      weight_format(unit, total->amount.mean[SIDE_NEW]).text,
		      weight_format_change(unit, change).text);
	if (old > 0)
		buffer_format(out, ", %+.1f%% (%s the noise of %.1f%%)", 100 * change / old,
			      total->is_beyond_noise ? "beyond" : "within",
			      100 * total->noise / old);
}

void explanation_add_subject(struct buffer *out, const struct explanation *explanation,
			     name_writer *add_name)
{
	const struct alignment *alignment = explanation->alignment;

	add_name(out, alignment_event(alignment)->name);
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		buffer_add_text(out, side == SIDE_OLD ? "; old: " : "; new: ");
		add_name(out, alignment->sides[side].input.profile->name);
		if (alignment->run_counts[side] > 1)
			buffer_format(out, ", mean of %zu runs", alignment->run_counts[side]);
	}
}

const char *explanation_silence(const struct explanation *explanation)
{
	return explanation->total.is_beyond_noise
		       ? "No one function changed beyond the noise; more runs may show where the change is."
		       : "No function changed beyond the noise.";
}

/* The share of a side's samples that the recorder lost. */
static double lost_share(const struct aligned_side *side)
{
	double lost = (double)profile_lost_samples(side->input.profile), kept = 0;

	vector_for_each(event, &side->input.profile->events)
		kept += (double)(*event)->recorded_samples;
	return lost / MAX(lost + kept, 1);
}

static void add_side_caveats(const struct alignment *alignment, enum side side,
			     struct notes *caveats)
{
	const struct aligned_side *own = &alignment->sides[side];
	const char *name = side == SIDE_OLD ? "old" : "new";

	if (!own->samples)
		notes_add(caveats, "The %s side has no samples.", name);
	else if (own->empty_runs)
		notes_add(caveats, "No sample is in %zu of the %s runs, which count as 0.",
			  own->empty_runs, name);
	if (lost_share(own) >= NOTABLE_LOSS)
		notes_add(
			caveats,
			"The %s side lost %.0f%% of its samples while recording, and its figures lack them.",
			name, 100 * lost_share(own));
}

void explanation_add_caveats(const struct explanation *explanation, struct notes *caveats)
{
	const struct alignment *alignment = explanation->alignment;
	double scale = alignment->sides[SIDE_OLD].input.scale;

	if (alignment_run_count(alignment) == SIDE_COUNT)
		notes_add(
			caveats,
			"With one run a side only the sampling noise is known; runs also differ by themselves.");
	if (scale != 1 && !alignment->options.is_relative)
		notes_add(
			caveats,
			"The old figures are multiplied by %.3g, to match the length of the new stretch.",
			scale);
	for (enum side side = 0; side < SIDE_COUNT; side++)
		add_side_caveats(alignment, side, caveats);
	if (alignment->has_skipped_callers)
		notes_add(
			caveats,
			"Only one side was recorded with frame pointers; the callers that those skip were not compared.");
	if (alignment->shortened_share >= NOTABLE_SHARE)
		notes_add(
			caveats,
			"The sides' stacks are cut differently, so the outer callers of %.0f%% of the samples were not compared.",
			100 * alignment->shortened_share);
}

void alignment_note_mismatch(const struct alignment *alignment, struct notes *notes)
{
	if (alignment->matched_share < POOR_MATCH)
		notes_add(
			notes,
			"little matches: only %.0f%% of the samples are in functions that both %s and %s have; "
			"check that they are of one program, and that the binaries of both were found",
			floor(100 * alignment->matched_share),
			alignment->sides[SIDE_OLD].input.profile->name,
			alignment->sides[SIDE_NEW].input.profile->name);
}
