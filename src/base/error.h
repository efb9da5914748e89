/* Why something failed: the file, the cause and the remedy. Only cli/ prints it. */
#pragma once

#include <errno.h>
#include <stdbool.h>

#include "base/alloc.h"

/* What a caller could do about it. New codes go at the end, since programs store the numbers. */
enum error_code {
	ERROR_NONE,
	ERROR_USAGE,	 /* The request is at fault, not an input. */
	ERROR_NOT_FOUND, /* A file or a program is not there. */
	ERROR_FORMAT,	 /* An input is damaged, cut off, or of a kind that we do not read. */
	ERROR_NO_DATA,	 /* An input is sound, but does not hold what was asked for. */
	ERROR_LIMIT,	 /* An input is past one of our stated limits. */
	ERROR_MEMORY,	 /* Memory or address space ran out. */
	ERROR_RESOURCE,	 /* Descriptors, processes or disk space ran out. */
	ERROR_SYSTEM,	 /* The system refused for another reason, such as permissions. */
	ERROR_TOOL,	 /* A program that we ran failed. */
	ERROR_THRESHOLD, /* The work was done, and its result fails a limit that the caller set. */
};

struct error {
	enum error_code code;
	char message[1024];
};

/* Leaves errno as it was. */
void error_describe(struct error *err, enum error_code code, const char *format, ...)
	PRINTF_LIKE(3, 4);
void error_add_remedy(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
void error_describe_errno(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* Whether the machine ran out of something. That says nothing of the input: do not blame it. */
static inline bool error_is_exhaustion(const struct error *err)
{
	return err->code == ERROR_MEMORY || err->code == ERROR_RESOURCE;
}

static inline bool error_failed(void)
{
	return false;
}

/* All of these give false, to be returned. The arguments may include err->message. */
#define error_set(err, code, ...) (error_describe(err, code, __VA_ARGS__), error_failed())
#define error_usage(err, ...) error_set(err, ERROR_USAGE, __VA_ARGS__)
/* errno picks the code, and adds a remedy if a limit of the process was hit. Its text is %m. */
#define error_errno(err, ...) (error_describe_errno(err, __VA_ARGS__), error_failed())
/* For an allocation whose size an input decides. The text names that input. */
#define error_no_memory(err, format, ...) \
	(errno = ENOMEM, error_errno(err, "not enough memory for " format, __VA_ARGS__))
/* Gives an error that is already set another message, and keeps its code. */
#define error_reword(err, ...) error_set(err, (err)->code, __VA_ARGS__)

/*
 * Ends the message with a remedy, and gives false. If a resource ran out, the caller's remedy would
 * be a false one, and is left out.
 */
#define error_advise(err, ...) (error_add_remedy(err, __VA_ARGS__), error_failed())
