#include "base/alloc.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define WORTH_POPULATING ((size_t)64 << 10)

static void *checked(void *memory)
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
	return checked(malloc(MAX(size, 1)));
}

void *must_zalloc(size_t count, size_t size)
{
	void *memory = checked(calloc(MAX(count, 1), size));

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

void *must_resize(void *memory, size_t count, size_t size)
{
	memory = checked(reallocarray(memory, MAX(count, 1), size));
	prefer_huge_pages(memory, count * size);
	return memory;
}

char *must_strdup(const char *text)
{
	return checked(strdup(text));
}

char *must_strndup(const char *text, size_t length)
{
	return checked(strndup(text, length));
}

char *must_format(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		text = NULL;
	va_end(arguments);
	return checked(text);
}
