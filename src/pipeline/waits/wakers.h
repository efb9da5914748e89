/* Names what ended a wait. */
#pragma once

#include "pipeline/waits/account.h"

struct waker_table {
	struct stack_keeper *keeper;
	struct waker timer, interrupt, timer_or_interrupt;
	struct table threads;
	VECTOR(uint8_t) frame_clues; /* By frame id. */
};

/* It borrows keeper, and the wakers last as long as that does. */
void waker_table_init(struct waker_table *table, struct stack_keeper *keeper);
void waker_table_free(struct waker_table *table);

const struct waker *waker_of_thread(struct waker_table *table, const struct task *task,
				    struct account *account);
/* A guess, and marked as one: the thread's exit ended the wait. */
const struct waker *waker_of_exit(struct waker_table *table, struct account *account);
/* For a wake-up in an interrupt. Only the names on its kernel stack can tell a timer's. */
const struct waker *waker_of_interrupt(struct waker_table *table, const struct stack_view *stack);
