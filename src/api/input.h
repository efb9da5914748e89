/* Inputs and stores count their references, so that users may free handles in any order. */
#pragma once

#include "api/store.h"
#include "base/arena.h"

/* Only references changes after it is made. */
struct reperf_input {
	_Atomic size_t references;
	struct reperf_store *store; /* May be NULL. */
	const char *const *names, *const *options;
	struct arena arena;
};

/* It checks nothing. */
struct reperf_input *input_new(struct reperf_store *store, const char *const *names,
			       const char *const *options);
/* Another reference, for reperf_input_free(). */
struct reperf_input *input_hold(const struct reperf_input *input);

static inline size_t word_count(const char *const *words)
{
	size_t count = 0;

	while (words && words[count])
		count++;
	return count;
}
