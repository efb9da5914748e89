/* Each fails if writing to path would replace a file that the export or archive reads. */
#pragma once

#include "cli/options/arguments.h"
#include "export/format.h"
#include "inputs/input_list.h"

/* Recordings, binaries and the files that options name. */
bool export_guard_inputs(const struct arguments *args, const char *input, const char *path,
			 struct error *err);
/* The recordings that a folder, a pattern or a list stands for, and the list itself. */
bool export_guard_list(const struct input_list *list, const char *path, struct error *err);
/* Source files, which are known only once the profile has been collected. */
bool export_guard_sources(const struct export_job *job, const char *path, struct error *err);

/*
 * Makes an output no more readable than any recording that goes into it. perf keeps those private,
 * as they hold the kernel's addresses and may hold stack copies.
 */
void export_guard_access(const struct input_list *list, struct output *out);
