/* What every command that looks at recordings does first and last. */
#pragma once

#include "base/output.h"
#include "cli/options/lookup.h"
#include "cli/progress.h"
#include "inputs/gather.h"

/* What to read, where that is not for -i and --symfs to say. Each may be NULL. */
struct analysis_input {
	const char *name;
	bool is_operands; /* Every operand is a name, in place of that one. */
	const char *symfs;
	bool is_for_people;	   /* The view turns on what helps a reader. */
	struct image_store *store; /* Shared with other analyses, which it outlives. */
};

struct analysis {
	const struct arguments *args;
	struct notes *notes;
	unsigned threads;
	struct input_list list;
	struct input_reader reader;
	struct gathered gathered; /* Filled by analysis_gather(). */
	bool omits_summary;	  /* The command has said it all. */

	struct filter filter;
	struct progress progress;
	struct lookup lookup;
	struct image_store *own_store;
};

/*
 * Finds the recordings, and opens the first that can be read, with the lookup options and filters
 * of the command line. input may be NULL. Call analysis_close() whatever the result.
 */
bool analysis_open(struct analysis *analysis, const struct arguments *args,
		   const struct analysis_input *input, struct notes *notes, struct error *err);
/* Fails where that would for an option, and opens no recording. */
bool analysis_check_options(const struct arguments *args, struct error *err);
/* ok says whether the command has succeeded so far, and the result whether it has now. */
bool analysis_close(struct analysis *analysis, bool ok, struct error *err);

/* The header of that first recording. It lasts only until the recordings are read. */
static inline const struct recording_info *analysis_first_info(const struct analysis *analysis)
{
	return analysis->reader.first.session->info;
}

/* The recordings are read once: by one of these two, or by input_reader_visit(). */
bool analysis_gather(struct analysis *analysis, const struct gather_plan *plan, struct error *err);

/* A failure counts as one to read that recording, and should come before any text. */
typedef bool session_printer(const struct analysis *analysis, struct session *session,
			     const void *context, struct output *out, struct error *err);
/* Prints one recording after another on standard output. */
bool analysis_print_each(struct analysis *analysis, session_printer *print, const void *context,
			 struct error *err);

/* Among several recordings, a comment that says which one the text below is about. */
void analysis_print_name(const struct analysis *analysis, const struct session *session,
			 struct buffer *text);
/* With that comment, if it was asked for. Returns whether it was. */
bool analysis_print_header(const struct analysis *analysis, const struct session *session,
			   struct buffer *text);

/* If the command line has this option, says that it does nothing here, and why. */
void analysis_note_idle(const struct analysis *analysis, const char *option, const char *reason);

/* The options that select samples within a recording, then NULL. */
extern const char *const filter_option_names[];

const char *input_path(const struct arguments *args);
