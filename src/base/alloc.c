#include "base/alloc.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define WORTH_POPULATING ((size_t)64 << 10)

void *try_zalloc(size_t count, size_t size)
{
	return calloc(count, size);
}

void *must_have(void *memory)
{
	if (!memory)
		on_out_of_memory();
	return memory;
}

static void advise(void *memory, size_t size, int advice)
{
	size_t lead = (uintptr_t)memory & ((size_t)getpagesize() - 1);

	madvise((char *)memory - lead, lead + size, advice);
}

void prefer_huge_pages(void *memory, size_t size)
{
	if (size >= HUGE_PAGE_SIZE)
		advise(memory, size, MADV_HUGEPAGE);
}

void *must_alloc(size_t size)
{
	return must_have(malloc(MAX(size, 1)));
}

void *must_zalloc(size_t count, size_t size)
{
	void *memory = must_have(calloc(MAX(count, 1), size));

	prefer_huge_pages(memory, count * size);
	return memory;
}

void *must_zalloc_resident(size_t count, size_t size)
{
	void *memory = must_zalloc(count, size);

	if (count * size >= WORTH_POPULATING)
		advise(memory, count * size, MADV_POPULATE_WRITE);
	return memory;
}

void *try_resize(void *memory, size_t count, size_t size)
{
	memory = reallocarray(memory, MAX(count, 1), size);
	if (memory)
		prefer_huge_pages(memory, count * size);
	return memory;
}

void *must_resize(void *memory, size_t count, size_t size)
{
	return must_have(try_resize(memory, count, size));
}

char *must_strdup(const char *text)
{
	return must_have(strdup(text));
}

char *must_strndup(const char *text, size_t length)
{
	return must_have(strndup(text, length));
}

char *must_format(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		text = NULL;
	va_end(arguments);
	return must_have(text);
}
