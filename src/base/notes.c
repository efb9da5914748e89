#include "base/notes.h"

#include <stdarg.h>
#include <stdio.h>

void notes_add(struct notes *notes, const char *format, ...)
{
	va_list arguments;
	char line[1024];

	if (!notes)
		return;
	va_start(arguments, format);
	vsnprintf(line, sizeof(line), format, arguments);
	va_end(arguments);

	pthread_mutex_lock(&notes->lock);
	if (!string_set_has(&notes->seen, line))
		vector_push(&notes->lines, string_set_add(&notes->seen, line));
	notes->has_any = true;
	pthread_mutex_unlock(&notes->lock);
}

void notes_add_all(struct notes *notes, struct notes *from)
{
	pthread_mutex_lock(&from->lock);
	vector_for_each(line, &from->lines)
		notes_add(notes, "%s", *line);
	if (from->failure)
		notes_keep_failure(notes, from->failure);
	pthread_mutex_unlock(&from->lock);
}

void notes_keep_failure(struct notes *notes, const struct error *err)
{
	if (!notes)
		return;
	pthread_mutex_lock(&notes->lock);
	if (!notes->failure)
		notes->failure = memcpy(NEW(struct error), err, sizeof(*err));
	notes->has_any = true;
	pthread_mutex_unlock(&notes->lock);
}

bool notes_keep_exhaustion(struct notes *notes, const struct error *err)
{
	if (error_is_exhaustion(err))
		notes_keep_failure(notes, err);
	return error_is_exhaustion(err);
}

bool notes_check(struct notes *notes, struct error *err)
{
	bool ok;

	pthread_mutex_lock(&notes->lock);
	ok = !notes->failure;
	if (!ok)
		*err = *notes->failure;
	pthread_mutex_unlock(&notes->lock);
	return ok;
}

static int compare_lines(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void notes_sort(struct notes *notes)
{
	vector_sort(&notes->lines, compare_lines);
}

void notes_free(struct notes *notes)
{
	string_set_free(&notes->seen);
	vector_free(&notes->lines);
	free(notes->failure);
	notes->failure = NULL;
}
