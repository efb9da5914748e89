#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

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

enum error_code error_code_of_errno(int number)
{
	switch (number) {
	case ENOENT:
	case ENOTDIR:
		return ERROR_NOT_FOUND;
	case ENOMEM:
		return ERROR_MEMORY;
	case EMFILE:
	case ENFILE:
	case EAGAIN: /* From fork() and pthread_create(); we use no descriptor that does not block.
		      */
	case ENOSPC:
	case EDQUOT:
	case EFBIG:
		return ERROR_RESOURCE;
	default:
		return ERROR_SYSTEM;
	}
}
