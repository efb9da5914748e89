#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void error_describe(struct error *err, bool is_usage, const char *format, ...)
{
	struct error described = { .is_usage = is_usage };
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(described.message, sizeof(described.message), format, arguments);
	va_end(arguments);
	*err = described;
}
