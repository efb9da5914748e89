/* The formats that a recording can be exported to. Each writer is in the file of its name. */
#pragma once

#include "export/sink.h"
#include "model/compare/baseline.h"
#include "model/listing/annotator.h"
#include "present/advice.h"

struct export_source {
	const struct profile *profile;	       /* NULL for a format that streams. */
	const struct found_binaries *binaries; /* This and the next are for FORMAT_IS_REPORT. */
	const struct verdict *verdict;
	const struct profile_event *event; /* NULL for all, which only some formats can hold. */
};

struct export_job {
	struct export_source source;
	const struct baseline *baseline; /* For the source's event; NULL if there is none. */
	const char *title;
	bool is_of_set; /* Of a folder, a pattern or a list, so samples say where they are from. */
	enum name_detail detail;
	bool counts_samples; /* Rather than adding their periods. */
	bool is_reversed, marks_kinds, merges_rare_threads;
	struct annotator_options annotation;
	bool includes_source, shows_switches;
	struct sink *sink;
	struct notes *notes;
};

enum format_trait {
	FORMAT_HOLDS_ONE_EVENT = 1 << 0,
	FORMAT_IS_COMPRESSED = 1 << 1,
	FORMAT_NEEDS_TIMELINE = 1 << 2,
	FORMAT_COUNTS_SAMPLES = 1 << 3, /* Unless told otherwise. */
	FORMAT_IS_REPORT = 1 << 4,	/* It shows code, and what `doctor` says. */
	FORMAT_IS_RECORDING = 1 << 5,	/* It stands for one recording, with the events of that. */
	FORMAT_IS_FOR_PEOPLE = 1 << 6,	/* It turns on what helps a reader. */
};

struct export_format {
	const char *name;
	const char *suffixes[3]; /* Of file names, without ".gz". The first format to match wins. */
	unsigned traits;
	const char *options[8]; /* Those that it takes and some other format does not. */
	/* It has one of these. stream runs each session in turn, and says whether it had samples.
	 */
	void (*write)(const struct export_job *job);
	bool (*stream)(const struct export_job *job, struct session *session);
};

/* Ends with an entry whose name is NULL. */
extern const struct export_format export_formats[];

/* Each gives NULL if there is none. */
const struct export_format *export_format_named(const char *name);
const struct export_format *export_format_of_path(const char *path);
bool export_path_is_compressed(const char *path);

void export_note_emptiness(const char *name, struct notes *notes);

void folded_write(const struct export_job *job);
void svg_write(const struct export_job *job);
void pprof_write(const struct export_job *job);
void firefox_write(const struct export_job *job);
void speedscope_write(const struct export_job *job);
bool jsonl_stream(const struct export_job *job, struct session *session);
bool perf_stream(const struct export_job *job, struct session *session);
void html_write(const struct export_job *job);
