/*
 * Binaries whose names are to be read. A worker reads those that it meets, unless too many are at
 * that already: then it leaves them to these, and goes on with the records.
 */
#pragma once

#include "locate/binary.h"

/* The rest starts zeroed. */
struct warm_list {
	bool with_lines, with_tables;

	pthread_mutex_t lock;
	unsigned workers;
	VECTOR(struct binary *) left;
};

/* most_workers is at least 1. A binary that is left is taken up before the last worker returns. */
void warm_list_work(struct warm_list *list, struct binary *const *binaries, size_t count,
		    unsigned most_workers);
void warm_list_free(struct warm_list *list);
