/*
 * Things that went wrong without stopping the work. Any thread may add one; cli/ prints them at
 * the end. Zeroed means empty.
 */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "base/strings.h"
#include "base/vector.h"

struct notes {
	pthread_mutex_t lock;
	atomic_bool has_any; /* May be read without the lock. */
	struct string_set seen;
	VECTOR(const char *) lines;
};

/* One line: what, the cause and the remedy. A repeat is dropped. notes may be NULL. */
void notes_add(struct notes *notes, const char *format, ...) PRINTF_LIKE(2, 3);
void notes_add_all(struct notes *notes, struct notes *from);
/* Gives the lines so far an order that does not depend on which thread came first. */
void notes_sort(struct notes *notes);
void notes_free(struct notes *notes);
