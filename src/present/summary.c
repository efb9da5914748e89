#include "present/summary.h"

#include <inttypes.h>

#include "base/buffer.h"
#include "base/clock.h"

#define BINARIES_LISTED 8
#define MANY_UNMAPPED 20
#define TOLERATED_CUT_PERCENT 3

struct shortfall {
	struct binary *binary;
	uint64_t samples;
};

char *summary_binary_problem(struct binary *binary)
{
	const struct binary_identity *identity = &binary->identity;
	const char *problem = binary_problem(binary);
	AUTO_FREE char *name = identity->build_id.size
				       ? must_format("%s (build id %s)", identity->path,
						     build_id_format(&identity->build_id).hex)
				       : must_strdup(identity->path);

	return problem ? must_format("%s is missing: %s", name, problem)
		       : must_format("%s is missing", name);
}

char *summary_binary_remedy(const struct binary *binary)
{
	const struct binary_identity *identity = &binary->identity;

	switch (identity->kind) {
	case BINARY_VDSO:
		return must_format("give the target's vdso with --vdso FILE%s",
				   identity->build_id.size ? " or `reperf buildid-cache -a FILE`"
							   : "");
	case BINARY_KERNEL:
	case BINARY_MODULE:
		return must_strdup(
			"copy /proc/kallsyms as root on the target, and give it with --kallsyms FILE");
	case BINARY_JIT:
		return must_strdup(
			"if its runtime can write it (node --perf-basic-prof, python -X perf), put it beside the recording");
	default:
		return must_format(
			"put the target's file under --symfs DIR%s",
			identity->build_id.size ? ", or run `reperf buildid-cache -a FILE`" : "");
	}
}

static int compare_shortfalls(const void *a, const void *b)
{
	const struct shortfall *x = a, *y = b;

	return x->samples != y->samples ? COMPARE(y->samples, x->samples)
					: COMPARE(x->binary->index, y->binary->index);
}

static void note_binaries(const struct session *session, size_t most, struct notes *notes)
{
	const struct census *census = &session->census;
	VECTOR(struct shortfall) missing = { 0 };

	for (size_t i = 0; i < census->binaries.count; i++) {
		struct shortfall shortfall = { session->binaries->binaries.items[i],
					       census->binaries.items[i].samples };

		if (shortfall.samples && binary_was_sought(shortfall.binary) &&
		    binary_status(shortfall.binary) != BINARY_FOUND)
			vector_push(&missing, shortfall);
	}
	vector_sort(&missing, compare_shortfalls);
	for (size_t i = 0; i < MIN(missing.count, most); i++) {
		AUTO_FREE char *problem = summary_binary_problem(missing.items[i].binary);
		AUTO_FREE char *remedy = summary_binary_remedy(missing.items[i].binary);

		notes_add(notes, "%s; it affects %" PRIu64 " of %" PRIu64 " samples; %s", problem,
			  missing.items[i].samples, census->samples, remedy);
	}
	if (missing.count > most)
		notes_add(notes, "%zu more binaries are missing; -v lists them",
			  missing.count - most);
	vector_free(&missing);
}

static void note_doubts(const struct session *session, struct notes *notes)
{
	for (size_t i = 0; i < session->census.binaries.count; i++) {
		struct binary *binary = session->binaries->binaries.items[i];
		AUTO_FREE char *doubt = NULL;
		const char *remedy;

		if (session->census.binaries.items[i].samples && binary_was_sought(binary))
			doubt = binary_doubt(binary, &remedy);
		if (doubt)
			notes_add(notes, "%s; %s", doubt, remedy);
	}
}

static void note_stacks(const struct session *session, struct notes *notes)
{
	const struct census *census = &session->census;
	const char *machine = session->info->machine;

	if (census->copied_stacks && !session->binaries->arch)
		notes_add(notes,
			  "cannot unwind user stacks of the architecture '%s'; only leaf and "
			  "kernel frames are kept; record with -g instead",
			  machine ? machine : "not recorded");
	else if (census->cut_copies * 100 > census->copied_stacks * TOLERATED_CUT_PERCENT)
		notes_add(notes,
			  "%" PRIu64 " of %" PRIu64 " stacks are cut; `reperf doctor` says why",
			  census->cut_copies, census->copied_stacks);
	if (census->stitched)
		notes_add(notes,
			  "%" PRIu64 " of %" PRIu64 " stacks were completed from earlier samples",
			  census->stitched, census->copied_stacks);
}

static void note_losses(const struct session *session, struct notes *notes)
{
	const struct census *census = &session->census;
	uint64_t lost = census_lost(census);

	if (lost)
		notes_add(notes,
			  "%" PRIu64 " samples or other records were lost while recording; "
			  "record with a larger -m or a lower -F",
			  lost);
	if (census->short_samples)
		notes_add(notes,
			  "%s has damage in %" PRIu64
			  " of its samples; their intact fields were used",
			  session->info->path, census->short_samples);
}

static void add_filter_advice(struct buffer *text, const struct session *session)
{
	const struct recording_info *info = session->info;
	const struct filter *filter = &session->filter;

	if (filter->times.ranges.count && info->last_sample_time)
		buffer_format(text, "; their times run from %.6f to %.6f",
			      (double)info->first_sample_time / NANOSECONDS_PER_SECOND,
			      (double)info->last_sample_time / NANOSECONDS_PER_SECOND);
	if (filter->symbols.table.count || filter->binaries.table.count)
		buffer_add_text(text,
				"; --symbols and --dsos look at the sampled instruction, not "
				"its callers, and take names as `report --no-children` shows them");
	if (filter->comms.table.count || filter->pids.ranges.count || filter->tids.ranges.count ||
	    filter->excluded_comms.table.count || filter->excluded_pids.ranges.count ||
	    filter->excluded_tids.ranges.count)
		buffer_add_text(text, "; `report --tasks` lists the threads");
	if (filter_selects_by_stack(filter))
		buffer_add_text(
			text,
			"; --focus and --ignore take regular expressions for functions as `script` shows them");
}

static void note_empty_selection(const struct session *session, struct notes *notes)
{
	const struct record_counts *counts = recording_counts(session->recording);
	AUTO_BUFFER struct buffer advice = { 0 };
	uint64_t recorded = 0;

	for (size_t i = 0; i < session->info->events.count; i++)
		recorded += counts->by_event[i].samples;
	add_filter_advice(&advice, session);
	if (recorded && !session->census.samples &&
	    (advice.size || session->filter.times.ranges.count ||
	     session->filter.cpus.ranges.count))
		notes_add(notes, "none of the %" PRIu64 " samples in %s passes the filters%s",
			  recorded, session->info->path, buffer_string(&advice));
}

/* Only where stacks are one frame deep: a stray caller says nothing about the mappings. */
static void note_unmapped(const struct session *session, struct notes *notes)
{
	const struct census *census = &session->census;
	size_t index = session->binaries->unknown->index;
	uint64_t unmapped =
		index < census->binaries.count ? census->binaries.items[index].samples : 0;

	if (binary_was_sought(session->binaries->unknown) && census->frames == census->samples &&
	    unmapped >= MANY_UNMAPPED && unmapped > census->samples / 2)
		notes_add(notes,
			  "%" PRIu64 " of %" PRIu64 " samples lie in no recorded mapping, and so "
			  "have no names; record without --synth=no, and with --tail-synthesize "
			  "if you use --overwrite",
			  unmapped, census->samples);
}

/* A stream's mappings are in use before `perf inject -b` gives their ids. */
static void note_unused_build_ids(const struct session *session, struct notes *notes)
{
	const struct recording_info *info = session->info;

	if (info->is_pipe &&
	    recording_counts(session->recording)->by_type[TYPE_BUILD_ID] > info->build_ids.count)
		notes_add(
			notes,
			"%s gives build ids among its samples, too late to find or check binaries "
			"by them; have perf inject write a file with -o, and name that with -i",
			info->path);
}

void summary_add_notes(const struct session *session, bool lists_every_binary, struct notes *notes)
{
	note_binaries(session, lists_every_binary ? SIZE_MAX : BINARIES_LISTED, notes);
	note_doubts(session, notes);
	note_unused_build_ids(session, notes);
	note_unmapped(session, notes);
	note_empty_selection(session, notes);
	note_stacks(session, notes);
	note_losses(session, notes);
}
