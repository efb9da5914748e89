/*
 * Things that went wrong without stopping the work. Any thread may add one; cli/ prints them at
 * the end. Zeroed means empty.
 */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "base/error.h"
#include "base/strings.h"
#include "base/vector.h"

struct notes {
	pthread_mutex_t lock;
	atomic_bool has_any; /* May be read without the lock. */
	struct string_set seen;
	VECTOR(const char *) lines;
	struct error *failure; /* Owned, or NULL. */
};

/* One line: what, the cause and the remedy. A repeat is dropped. notes may be NULL. */
void notes_add(struct notes *notes, const char *format, ...) PRINTF_LIKE(2, 3);
void notes_add_all(struct notes *notes, struct notes *from);
/*
 * For a failure that cannot be returned where it happens, and leaves the result incomplete. The
 * work goes on, and notes_check() fails with the first of them. notes may be NULL.
 */
void notes_keep_failure(struct notes *notes, const struct error *err);
/*
 * For every error that is otherwise passed over, as when a debug file cannot be opened. If a
 * resource ran out, the result lacks something that the inputs have: this keeps the error, and
 * gives true.
 */
bool notes_keep_exhaustion(struct notes *notes, const struct error *err);
bool notes_check(struct notes *notes, struct error *err);
/* Gives the lines so far an order that does not depend on which thread came first. */
void notes_sort(struct notes *notes);
void notes_free(struct notes *notes);
