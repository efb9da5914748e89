/* Reads records, in time order, as steps in the lives of threads. */
#pragma once

#include "pipeline/waits/exits.h"
#include "pipeline/waits/presence.h"

/* The kinds of record that it needs besides samples. */
#define TRACKED_RECORD_KINDS \
	(1U << RECORD_SWITCH | 1U << RECORD_FORK | 1U << RECORD_EXIT | 1U << RECORD_COMM | \
	 1U << RECORD_LOST)

struct tracker {
	struct presence presence;
	bool names_wakers;
	struct waker_table wakers;
	struct exit_table exits;
	uint64_t last_time;
	size_t ended_count;	     /* Of the roster's threads, by tracker_end_some(). */
	uint64_t unsampled_switches; /* That only a switch record told of. */
};

/* It borrows all three. */
void tracker_init(struct tracker *tracker, const struct wait_source *source, struct ledger *ledger,
		  struct stack_keeper *keeper);
void tracker_free(struct tracker *tracker);

void tracker_read(struct tracker *tracker, const struct batch *batch, const struct entry *entry);
/* After the last record: ends the next few lives. False once none is left. */
bool tracker_end_some(struct tracker *tracker, struct machine *machine);
