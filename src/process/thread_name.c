#include "process/thread_name.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"

char *thread_name_without_numbers(const char *name)
{
	char *merged = must_strdup(name), *out = merged;

	for (const char *in = name; *in;) {
		size_t digits = strspn(in, "0123456789");
		size_t length = MAX(digits, 1);

		if (digits && (!isalpha((unsigned char)in[digits]) ||
			       (in > name && !isalpha((unsigned char)in[-1]))))
			*out++ = '*';
		else
			out = mempcpy(out, in, length);
		in += length;
	}
	*out = '\0';
	return merged;
}
