/* The commands, each in the file of its name. */
#pragma once

#include "base/buffer.h"
#include "cli/options/arguments.h"

/* The error suggests what may have been meant. */
bool command_find(const char *name, const struct command **out, struct error *err);
/* Turns perf's `sched latency`, from argv[1] on, into the one word that names our command. */
void command_join_words(int *argc, char ***argv);
/* Whether these words start with such a command. */
bool command_has_two_words(int count, char **words);

typedef bool command_fn(const struct arguments *args, struct notes *notes, struct error *err);

command_fn run_evlist;
command_fn run_export;
command_fn run_script;
command_fn run_report;
command_fn run_mem_report;
command_fn run_annotate;
command_fn run_diff;
command_fn run_compare;
command_fn run_sched_latency;
command_fn run_sched_timehist;
command_fn run_archive;
command_fn run_pack;
command_fn run_addr2line;
command_fn run_doctor;
command_fn run_buildid_cache;
command_fn run_buildid_list;
command_fn run_generate;

struct profile;

/* export, of a profile that has been collected already. */
bool export_profile(const struct arguments *args, const struct profile *profile,
		    struct notes *notes, struct error *err);
/* -D of the commands other than script. input is NULL for that of -i. */
bool run_dump(const struct arguments *args, const char *input, struct notes *notes,
	      struct error *err);
/* The lines of buildid-list, without those that cache has. input and cache may be NULL. */
bool list_build_ids(const struct arguments *args, const char *input, const char *cache,
		    struct notes *notes, struct buffer *text, struct error *err);
