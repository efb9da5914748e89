/*
 * Waits that an exit ended. The kernel stops recording a thread before that thread wakes whoever
 * awaits its end, so only a recording of all CPUs has the wake-up. In any other it is inferred.
 */
#pragma once

#include "pipeline/waits/life.h"
#include "pipeline/waits/wakers.h"

/* Zeroed means empty. */
struct exit_table {
	/* By pid: the process's latest thread, and its latest child, that exited. */
	struct table threads, children;
	struct arena arena;
};

/* It borrows the account of the thread that exits. */
void exit_table_add(struct exit_table *exits, const struct record *record, struct account *account);
/* For a wait that ends at this time without a wake-up. NULL unless its stack points to an exit. */
const struct waker *exit_table_find_waker(const struct exit_table *exits,
					  struct waker_table *wakers, const struct life *waiter,
					  uint64_t time);
void exit_table_free(struct exit_table *exits);
