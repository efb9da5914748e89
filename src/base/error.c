#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

/* The last row is for every other errno. */
static const struct errno_meaning {
	int number;
	enum error_code code;
	const char *remedy;
} errno_meanings[] = {
	{ ENOENT, ERROR_NOT_FOUND, NULL },
	{ ENOTDIR, ERROR_NOT_FOUND, NULL },
	{ ENOMEM, ERROR_MEMORY, "raise `ulimit -v`, or use a machine with more memory" },
	{ EMFILE, ERROR_RESOURCE, "raise `ulimit -n`" },
	{ ENFILE, ERROR_RESOURCE, "raise fs.file-max" },
	/* From fork(), or from pthread_create(), which also needs room for a stack. */
	{ EAGAIN, ERROR_RESOURCE, "raise the limit on processes (`ulimit -u`) or on memory" },
	{ EFBIG, ERROR_RESOURCE, "raise `ulimit -f`" },
	{ ENOSPC, ERROR_RESOURCE, NULL },
	{ EDQUOT, ERROR_RESOURCE, NULL },
	{ 0, ERROR_SYSTEM, NULL },
};

void error_describe(struct error *err, enum error_code code, const char *format, ...)
{
	struct error described = { .code = code };
	int number = errno;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(described.message, sizeof(described.message), format, arguments);
	va_end(arguments);
	*err = described;
	errno = number;
}

void error_add_remedy(struct error *err, const char *format, ...)
{
	char remedy[sizeof(err->message)];
	va_list arguments;

	if (error_is_exhaustion(err))
		return;
	va_start(arguments, format);
	vsnprintf(remedy, sizeof(remedy), format, arguments);
	va_end(arguments);
	error_describe(err, err->code, "%s; %s", err->message, remedy);
}

void error_describe_errno(struct error *err, const char *format, ...)
{
	const struct errno_meaning *meaning = errno_meanings;
	char cause[sizeof(err->message)];
	va_list arguments;

	while (meaning->number && meaning->number != errno)
		meaning++;
	va_start(arguments, format);
	vsnprintf(cause, sizeof(cause), format, arguments);
	va_end(arguments);
	error_describe(err, meaning->code, "%s%s%s", cause, meaning->remedy ? "; " : "",
		       meaning->remedy ?: "");
}
