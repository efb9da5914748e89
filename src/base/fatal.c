#include "base/fatal.h"

#include <stdio.h>
#include <stdlib.h>

__attribute__((weak)) void on_out_of_memory(void)
{
	fputs("reperf: out of memory\n", stderr);
	abort();
}

__attribute__((weak)) void on_bug(const char *file, int line, const char *what)
{
	fprintf(stderr, "reperf: internal error at %s:%d: %s; please report it\n", file, line,
		what);
	abort();
}
