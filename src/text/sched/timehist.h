/* The text of `sched timehist`: a line for each turn that a thread had on a CPU. */
#pragma once

#include "base/output.h"
#include "model/sched/history.h"

struct timehist_options {
	struct history_options history;
	bool lines, summary;
	bool wakeups, migrations;
	bool cpu_marks, priority, time_before_migration, state, next; /* More columns. */
	bool stacks, inlines;
};

/* Runs the session's pipeline. */
bool timehist_print(struct session *session, const struct timehist_options *options,
		    struct output *out, struct error *err);
