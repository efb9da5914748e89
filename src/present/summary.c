#include "present/summary.h"

#include <inttypes.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "present/remedy.h"

#define BINARIES_LISTED 8
#define MANY_UNMAPPED 20
#define TOLERATED_CUT_PERCENT 3
#define TOLERATED_SHARED_PERCENT 1

struct shortfall {
	char *problem, *remedy;
	uint64_t samples;
	size_t number; /* In order of first appearance. */
};

char *summary_binary_problem(struct binary *binary)
{
	const struct binary_identity *identity = &binary->identity;
	const char *problem = binary_problem(binary);
	AUTO_FREE char *name = identity->build_id.size
				       ? must_format("%s (build id %s)", identity->path,
						     build_id_format(&identity->build_id).hex)
				       : must_strdup(identity->path);

	if (binary_status(binary) == BINARY_DAMAGED)
		return must_format("%s cannot be used: %s", name, problem);
	if (binary_status(binary) == BINARY_FOUND)
		return must_format("%s has only the names that the recording stores: %s", name,
				   problem);
	return problem ? must_format("%s is missing: %s", name, problem)
		       : must_format("%s is missing", name);
}

char *summary_shared_code_problem(const struct shared_code *shared)
{
	AUTO_FREE char *more = shared->sharer_count > 1 ? must_format(" and %" PRIu32 " more",
								      shared->sharer_count - 1)
							: NULL;

	return must_format(
		"%s has functions that share their code, above all %s, which also stands for %s%s",
		shared->binary->identity.path,
		binary_display_name(shared->binary, shared->shown->name),
		binary_display_name(shared->binary, shared->sharer), more ? more : "");
}

static void add_shared_code(struct summary *summary, const struct census *census)
{
	vector_for_each(shared, &census->shared_code) {
		AUTO_FREE char *problem = summary_shared_code_problem(shared);

		if (shared->samples * 100 >= census->samples * TOLERATED_SHARED_PERCENT)
			notes_add(&summary->remarks, "%s; %s", problem,
				  remedy_for_folding(shared->binary));
	}
}

static bool has_problem(const void *item, const void *problem)
{
	return string_equals(((const struct shortfall *)item)->problem, problem);
}

static void add_shortfall(struct summary *summary, struct binary *binary,
			  const struct binary_census *counts)
{
	AUTO_FREE char *problem = summary_binary_problem(binary);
	struct shortfall *shortfall = table_find(&summary->shortfalls_by_problem,
						 hash_string(problem), has_problem, problem);

	if (!shortfall) {
		shortfall = NEW(struct shortfall);
		*shortfall = (struct shortfall){ must_strdup(problem),
						 remedy_for_absence(binary, counts->runtime),
						 .number = summary->shortfalls.count };
		table_insert(&summary->shortfalls_by_problem, hash_string(problem), shortfall);
		vector_push(&summary->shortfalls, shortfall);
	}
	shortfall->samples += counts->samples;
}

static void add_binaries(struct summary *summary, const struct session *session)
{
	for (size_t i = 0; i < session->census.binaries.count; i++) {
		struct binary *binary = session->binaries->binaries.items[i];
		uint64_t samples = session->census.binaries.items[i].samples;
		AUTO_FREE char *doubt = NULL;
		const char *remedy;

		if (!samples || !binary_was_sought(binary))
			continue;
		if (binary_status(binary) != BINARY_FOUND || binary_problem(binary))
			add_shortfall(summary, binary, &session->census.binaries.items[i]);
		doubt = binary_doubt(binary, &remedy);
		if (doubt)
			notes_add(&summary->remarks, "%s; %s", doubt, remedy);
	}
}

static void add_stacks(struct summary *summary, const struct session *session)
{
	const struct census *census = &session->census;

	if (census->copied_stacks && !session->binaries->arch) {
		notes_add(&summary->remarks,
			  "cannot unwind user stacks of the architecture '%s'; only leaf and "
			  "kernel frames are kept; record with -g instead",
			  session->info->machine ?: "not recorded");
		return;
	}
	summary->copied_stacks += census->copied_stacks;
	summary->cut_copies += census->cut_copies;
	summary->chains += census->chains;
	summary->chains_at_limit += census->ends[STACK_CHAIN_LIMIT];
	summary->stitched += census->stitched;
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
	if (filter->cgroups.table.count)
		buffer_add_text(text, "; `report --sort cgroup` lists the cgroups");
	if (filter_selects_by_stack(filter))
		buffer_add_text(
			text,
			"; --focus and --ignore take regular expressions for functions as `script` shows them");
}

/* The advice is the first recording's, in case no sample of any passes. */
static void add_selection(struct summary *summary, const struct session *session)
{
	const struct record_counts *counts = recording_counts(session->recording);
	AUTO_BUFFER struct buffer advice = { 0 };

	for (size_t i = 0; i < session->info->events.count; i++)
		summary->recorded_samples += counts->by_event[i].samples;
	summary->samples += session->census.samples;
	if (summary->filter_advice)
		return;
	add_filter_advice(&advice, session);
	summary->filter_advice = must_strdup(buffer_string(&advice));
	summary->is_filtered = advice.size || session->filter.times.ranges.count ||
			       session->filter.cpus.ranges.count;
}

/* Only where stacks are one frame deep: a stray caller says nothing about the mappings. */
static void add_unmapped(struct summary *summary, const struct session *session)
{
	const struct census *census = &session->census;
	size_t index = session->binaries->unknown->index;
	uint64_t unmapped =
		index < census->binaries.count ? census->binaries.items[index].samples : 0;

	if (census->has_map_timeout)
		notes_add(&summary->remarks, MAP_TIMEOUT_PROBLEM "; " MAP_TIMEOUT_REMEDY);
	else if (binary_was_sought(session->binaries->unknown) &&
		 census->frames == census->samples && unmapped >= MANY_UNMAPPED &&
		 unmapped > census->samples / 2)
		summary->unmapped += unmapped;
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

void summary_add(struct summary *summary, const struct session *session)
{
	const struct census *census = &session->census;

	add_binaries(summary, session);
	note_unused_build_ids(session, &summary->remarks);
	add_unmapped(summary, session);
	add_selection(summary, session);
	add_stacks(summary, session);
	add_shared_code(summary, &session->census);
	summary->lost += census_lost(census);
	if (census->short_samples)
		notes_add(&summary->damage,
			  "%s has damage in %" PRIu64
			  " of its samples; their intact fields were used",
			  session->info->path, census->short_samples);
}

static int compare_shortfalls(const void *a, const void *b)
{
	const struct shortfall *x = *(struct shortfall *const *)a,
			       *y = *(struct shortfall *const *)b;

	return COMPARE(y->samples, x->samples) ?: COMPARE(x->number, y->number);
}

static void note_shortfalls(struct summary *summary, size_t most, struct notes *notes)
{
	size_t count = summary->shortfalls.count;

	vector_sort(&summary->shortfalls, compare_shortfalls);
	for (size_t i = 0; i < MIN(count, most); i++) {
		const struct shortfall *shortfall = summary->shortfalls.items[i];

		notes_add(notes, "%s; it affects %" PRIu64 " of %" PRIu64 " samples; %s",
			  shortfall->problem, shortfall->samples, summary->samples,
			  shortfall->remedy);
	}
	if (count > most)
		notes_add(notes, "%zu more binaries are missing; -v lists them", count - most);
}

static void note_counts(const struct summary *summary, const char *name, struct notes *notes)
{
	if (summary->unmapped)
		notes_add(notes,
			  "%" PRIu64 " of %" PRIu64 " samples lie in no recorded mapping, and so "
			  "have no names; " UNMAPPED_REMEDY,
			  summary->unmapped, summary->samples);
	if (summary->recorded_samples && !summary->samples && summary->is_filtered)
		notes_add(notes, "none of the %" PRIu64 " samples in %s passes the filters%s",
			  summary->recorded_samples, name, summary->filter_advice);
	if (summary->cut_copies * 100 > summary->copied_stacks * TOLERATED_CUT_PERCENT)
		notes_add(notes,
			  "%" PRIu64 " of %" PRIu64 " stacks are cut; `reperf doctor` says why",
			  summary->cut_copies, summary->copied_stacks);
	if (summary->chains_at_limit * 100 > summary->chains * TOLERATED_CUT_PERCENT)
		notes_add(
			notes,
			"%" PRIu64 " of %" PRIu64
			" chains are cut at the kernel's limit; `reperf doctor` says how to raise it",
			summary->chains_at_limit, summary->chains);
	if (summary->stitched)
		notes_add(notes,
			  "%" PRIu64 " of %" PRIu64 " stacks were completed from earlier samples",
			  summary->stitched, summary->copied_stacks ?: summary->chains);
	if (summary->lost)
		notes_add(notes,
			  "%" PRIu64 " samples or other records were lost while recording; "
			  "record with a larger -m or a lower -F",
			  summary->lost);
}

void summary_add_notes(struct summary *summary, const char *name, bool lists_every_binary,
		       struct notes *notes)
{
	note_shortfalls(summary, lists_every_binary ? SIZE_MAX : BINARIES_LISTED, notes);
	notes_add_all(notes, &summary->remarks);
	note_counts(summary, name, notes);
	notes_add_all(notes, &summary->damage);
}

void summary_free(struct summary *summary)
{
	vector_for_each(shortfall, &summary->shortfalls) {
		free((*shortfall)->problem);
		free((*shortfall)->remedy);
		free(*shortfall);
	}
	vector_free(&summary->shortfalls);
	table_free(&summary->shortfalls_by_problem);
	notes_free(&summary->remarks);
	notes_free(&summary->damage);
	free(summary->filter_advice);
}
