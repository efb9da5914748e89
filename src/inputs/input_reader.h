/*
 * Opens the recordings of a list as sessions, and keeps count of how that went. In a set, one that
 * cannot be read is named in the notes and skipped; it is an error only if all are.
 *
 * A reader goes through its list once: with input_reader_visit(), or side by side.
 */
#pragma once

#include "inputs/input_list.h"
#include "inputs/unpacked_input.h"
#include "present/summary.h"

/* Zeroed means closed. */
struct opened_input {
	struct unpacked_input files;
	struct session *session;
	/* The session's own, which join the reader's when it is closed. */
	struct notes *notes;
};

struct input_reader {
	const struct input_list *list;
	struct session_options options;
	const struct filter *filter;
	struct notes *notes;

	/* The first recording that can be read. Its header may decide what to ask of them all. */
	struct opened_input first;
	size_t first_index;

	/* Of the recordings that are done. */
	size_t used_count, skipped_count;
	size_t damaged_count; /* Of the used ones. */
	struct summary summary;
	struct timing timing;

	VECTOR(struct opened_input) kept;
};

/*
 * On success first is open. The reader borrows all but options, and what those point to. Close its
 * sessions and free it whatever the result.
 */
bool input_reader_open(struct input_reader *reader, const struct input_list *list,
		       const struct session_options *options, const struct filter *filter,
		       struct notes *notes, struct error *err);
/*
 * Closes those that are still open, so that the notes are complete. ok says whether the work has
 * succeeded so far, and the result whether it has now. Both accept a zeroed reader.
 */
bool input_reader_close_sessions(struct input_reader *reader, bool ok, struct error *err);
void input_reader_free(struct input_reader *reader);

/* A failure counts as one to read that recording. */
typedef bool input_visitor(void *context, const struct opened_input *input, struct error *err);

/* Hands over each recording in turn, with all the threads. It is closed afterwards. */
bool input_reader_visit(struct input_reader *reader, input_visitor *visit, void *context,
			struct error *err);

/* How many of a set's recordings were used. */
void input_reader_note_count(const struct input_reader *reader);

/* The rest is for inputs/ alone. */

/*
 * Any thread may open an input, each once. Success without a session means that the filters leave
 * the recording out.
 */
bool input_reader_take(struct input_reader *reader, size_t index, struct opened_input *out,
		       struct error *err);
/*
 * Counts an input, and closes it unless it is to be kept as long as the reader. These calls come in
 * the list's order. ok and *err say how it went; the result says whether to go on.
 */
bool input_reader_settle(struct input_reader *reader, size_t index, struct opened_input *input,
			 bool keeps, bool ok, struct error *err);
/* After the last: fails if none was used. */
bool input_reader_check_used(const struct input_reader *reader, struct error *err);
void input_reader_drop(struct input_reader *reader, struct opened_input *input);
