#pragma once

#include <pthread.h>

#include "api/reperf.h"
#include "base/strings.h"

struct reperf_store {
	_Atomic size_t references;
	struct image_store *images;

	pthread_mutex_t lock;
	struct table trees; /* Each a struct shared_trees, by its roots. */
	struct arena arena;
};

/* The one index of these roots, which lasts as long as the store. Any thread may call this. */
struct symdirs *store_share_symdirs(void *context, const char *const *roots, size_t count);
