/* A temporary folder that goes away however the process ends. Zeroed means none. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

struct scratch {
	char *path;
	pid_t janitor; /* A child that removes the folder once lifeline is closed. */
	int lifeline;
};

bool scratch_create(struct scratch *out, struct error *err);
void scratch_remove(struct scratch *scratch);
/* Removes a folder inside one, with all that it holds. */
void scratch_remove_folder(const char *path);
/*
 * For a process that is about to end, so that whoever waits for it finds every folder gone. It is
 * safe in a signal handler. Afterwards no descriptor can be used or opened.
 */
void scratch_abandon_all(void);
