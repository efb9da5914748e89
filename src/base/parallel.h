#pragma once

#include <stddef.h>

#define PARALLEL_MAX_THREADS 256

/* The CPUs that this process may use: its affinity mask, capped by its cgroup's quota. */
unsigned parallel_default_threads(void);

/* worker is below the thread count, and no two calls with the same worker overlap. */
typedef void parallel_fn(void *context, size_t index, unsigned worker);

/* Calls work for each index below count, lowest first, on the caller's thread and others. */
void parallel_for(unsigned threads, size_t count, parallel_fn *work, void *context);

/* The same in two steps: the others start at once, and the caller joins in when it finishes. */
struct parallel_job *parallel_start(unsigned threads, size_t count, parallel_fn *work,
				    void *context);
/* Also frees the job. */
void parallel_finish(struct parallel_job *job);
