/* Why something failed: the file, the cause and the remedy. Only cli/ prints it. */
#pragma once

#include <stdbool.h>

#include "base/alloc.h"

struct error {
	bool is_usage; /* The command line is at fault, not an input. */
	char message[1024];
};

void error_describe(struct error *err, bool is_usage, const char *format, ...) PRINTF_LIKE(3, 4);

static inline bool error_failed(void)
{
	return false;
}

/* Both give false, to be returned. The arguments may include err->message. */
#define error_set(err, ...) (error_describe(err, false, __VA_ARGS__), error_failed())
#define error_usage(err, ...) (error_describe(err, true, __VA_ARGS__), error_failed())
