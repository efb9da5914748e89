/* The summary of `sched timehist`. */
#pragma once

#include "model/sched/history.h"

/* The idle time of one CPU that began at one stack. */
struct idle_cause {
	uint32_t cpu;
	const char *callers;
	uint64_t time, count;
};

/* Zeroed means empty. */
struct idle_causes {
	VECTOR(struct idle_cause *) all;
	struct table by_key;
	struct string_set callers;
};

/* The result lasts until idle_causes_free(). */
struct idle_cause *idle_causes_find(struct idle_causes *causes, uint32_t cpu, const char *callers);
void idle_causes_free(struct idle_causes *causes);

/* causes is NULL if they were not looked for. It is left in another order. */
void timehist_print_summary(struct buffer *text, const struct turn_history *history, bool by_state,
			    struct idle_causes *causes);
