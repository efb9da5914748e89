/* A bar on stderr for work that lasts. It shows only on a terminal, and wipes itself. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define ERASE_LINE "\r\033[K"

struct progress {
	uint64_t next_draw;
	bool is_shown;
};

/* False if stderr is no terminal, or text will be flowing to the same one. */
bool progress_start(struct progress *progress, bool output_streams);
/* As struct session_options takes it. */
void progress_update(void *context, const char *activity, double share);
