/* The handlers of base/fatal.h for a library, which may neither print nor exit. */
#include "base/alloc.h"

void on_out_of_memory(void)
{
	abort();
}

void on_bug(const char *file __attribute__((unused)), int line __attribute__((unused)),
	    const char *what __attribute__((unused)))
{
	abort();
}

/* libiberty's own two would do both. */
void *xmalloc(size_t size);
void *xrealloc(void *memory, size_t size);

void *xmalloc(size_t size)
{
	return must_alloc(size);
}

void *xrealloc(void *memory, size_t size)
{
	return must_resize(memory, MAX(size, 1), 1);
}
