#include "base/fatal.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void on_out_of_memory(void)
{
	fputs("reperf: out of memory\n", stderr);
	_exit(EXIT_FAILURE);
}
