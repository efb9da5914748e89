/* What every command that looks at samples does first and last. */
#pragma once

#include "base/buffer.h"
#include "cli/options/lookup.h"
#include "cli/progress.h"
#include "pipeline/collector.h"
#include "pipeline/found_binaries.h"

struct analysis {
	const struct arguments *args;
	struct session *session;
	struct profile *profile; /* With its binaries, once it has been collected. */
	struct found_binaries binaries;
	bool omits_summary; /* The command has said it all. */
	struct progress progress;
	struct lookup lookup;
	struct given_input input;
};

/*
 * Opens a recording with the lookup options and filters of the command line. path and symfs are
 * NULL to take them from there too. Call analysis_close() whatever the result.
 */
bool analysis_open(struct analysis *analysis, const struct arguments *args, const char *path,
		   const char *symfs, struct notes *notes, struct error *err);
void analysis_collect(struct analysis *analysis, const struct profile_options *options);
/* ok says whether the command has succeeded so far, and the result whether it has now. */
bool analysis_close(struct analysis *analysis, bool ok, struct error *err);

/* If the command line has this option, says that it does nothing here, and why. */
void analysis_note_idle(const struct analysis *analysis, const char *option, const char *reason);
/* If it was asked for. Returns whether the samples are to follow. */
bool analysis_print_header(const struct analysis *analysis, struct buffer *text);

/* The options that select samples, then NULL. */
extern const char *const filter_option_names[];

/* Whether the samples of some event have this field. */
bool events_record(const struct recording_info *info, enum sample_field field);
const char *input_path(const struct arguments *args);
