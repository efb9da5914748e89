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
