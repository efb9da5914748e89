#pragma once

#include "api/reperf.h"
#include "base/notes.h"

/* Zeroed means new. */
struct reperf_job {
	atomic_bool is_cancelled;
	struct error error;
	struct notes notes;
	size_t bad_count;
};

/* Ends a call. ok and *err say how it went, and notes may hold a failure too; they are copied. */
enum reperf_code job_finish(struct reperf_job *job, bool ok, struct notes *notes,
			    struct error *err);
