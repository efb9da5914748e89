/* Decodes, filters and unwinds a batch's samples. Each worker has its own. */
#pragma once

#include "pipeline/batch.h"

struct resolver;

/* The caller owns the result, which borrows both. */
struct resolver *resolver_new(struct session *session, const struct demand *demand);
void resolver_run(struct resolver *resolver, struct batch *batch);
/* Adds its counts to the session's census. Free it only when no thread unwinds any more. */
void resolver_retire(struct resolver *resolver);
