/*
 * What the whole of a recording says about its mapped files. Records are otherwise used as they
 * come, so this reads them a second time, and only once the first file has raised a question.
 */
#pragma once

#include <sys/stat.h>

#include "base/notes.h"
#include "base/once.h"
#include "base/strings.h"
#include "locate/identity.h"

struct file_fate {
	/* The same process, or one with the same parent, later mapped another file by this path. */
	bool is_superseded;
	bool has_lost_its_process; /* The last that mapped it exited before the recorder did. */
};

/* Set path, or leave it NULL for a recording that cannot be read twice. Any thread may ask. */
struct file_history {
	char *path;
	struct notes *notes; /* Gets the failure if a resource runs out. */
	struct once reading;
	struct table files;
	struct string_set paths;
	struct arena arena;
	uint64_t first_time, last_time;
};

void history_free(struct file_history *history);

struct file_fate history_fate(struct file_history *history, const char *path,
			      const struct mapped_inode *file);
/* Whether any process mapped the file of this status by this path. */
bool history_has_file(struct file_history *history, const char *path, const struct stat *status);
/* Of the samples, in seconds of the recording's clock; 0 if unknown. */
int64_t history_first_second(struct file_history *history);
int64_t history_last_second(struct file_history *history);
