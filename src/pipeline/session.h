/* One recording being analysed, with all that is learned about it. */
#pragma once

#include "pack/reader.h"
#include "pipeline/census.h"
#include "pipeline/filter.h"
#include "pipeline/timing.h"
#include "pipeline/waits/options.h"

struct session_options {
	struct lookup_options lookup;
	unsigned threads;
	size_t max_depth;
	bool stitches, stitches_lbr, merges_threads;
	bool restores_tail_calls;
	bool keeps_file_order;	  /* Records are not sorted by time. */
	bool prints_raw_payloads; /* A tracepoint's fields, and not what its format makes of them.
				   */
	bool hides_art_frames, merges_methods;
	struct wait_options waits;
	/* Called often, one call at a time. share is negative if unknown; activity is NULL after
	 * it. */
	void (*progress)(void *context, const char *activity, double share);
	void *progress_context;
	const atomic_bool *is_cancelled; /* Once it is set, no more is read. May be NULL. */
};

static inline bool work_is_cancelled(const struct session_options *options)
{
	return options->is_cancelled && *options->is_cancelled;
}

struct session {
	struct session_options options;
	struct notes *notes;
	struct recording *recording;
	struct pack_reader *pack; /* NULL unless the recording is in one. */
	const struct recording_info *info;
	struct binary_set *binaries;
	struct machine *machine;
	struct frame_table frames;
	struct row_source *rows;
	struct tail_call_answers tail_calls;
	bool keeps_tail_calls_apart; /* They are worked out for a pack, and not put into stacks. */
	struct filter filter;	     /* From filter_fit(), before the pipeline runs. */
	struct census census;	     /* Filled once it has run. */
	struct timing timing;
	VECTOR(struct event *) made_events; /* By stages. See session_event(). */
};

/* Where a recording's bytes are. */
struct recording_place {
	const char *path;
	const char *name;     /* For messages. */
	uint64_t pack_offset; /* Of the member, if path is a pack; else 0. */
	/* What a message calls that member, where the pack's name would mislead; or NULL. */
	const char *member_name;
};

/* On success the caller owns *out. It borrows notes and the options' strings. */
bool session_open(const struct recording_place *place, const struct session_options *options,
		  struct notes *notes, struct session **out, struct error *err);
void session_free(struct session *session); /* Accepts NULL. */

/*
 * For a stage that makes samples of its own, before the pipeline runs. It copies the event, which
 * is in no group, and borrows its name. A profile then has it like any that was recorded.
 */
const struct event *session_add_event(struct session *session, struct event event);
/* The recording's events, unless that of --off-cpu or --wall replaces them, then the made ones. */
size_t session_recorded_event_count(const struct session *session);
size_t session_event_count(const struct session *session);
const struct event *session_event(const struct session *session, size_t index);

/* Once it has run: frees what only the pipeline needs. Its binaries can still be asked. */
void session_keep_only_binaries(struct session *session);
/* Adds its times and counts to those of other sessions. */
void session_add_timing(const struct session *session, struct timing *total);
void session_report_progress(const struct session *session, const char *activity, double share);
