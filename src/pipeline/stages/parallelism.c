/* Notes in each sample how many of the recorded threads were on a CPU at that moment. */
#include "pipeline/stages/stage.h"

#define FOLLOWED_KINDS \
	(1U << RECORD_SWITCH | 1U << RECORD_EXIT | 1U << RECORD_FORK | 1U << RECORD_COMM)

struct parallelism {
	unsigned passed_kinds;
	struct table running; /* By tid. The items mean nothing. */
};

static void set_running(struct parallelism *parallelism, int32_t tid, bool is_running)
{
	bool was_running = table_get(&parallelism->running, (uint32_t)tid);

	/* Tid 0 is a CPU that has nothing to do, and -1 a thread that has exited. */
	if (tid <= 0 || was_running == is_running)
		return;
	if (is_running)
		table_put(&parallelism->running, (uint32_t)tid, parallelism);
	else
		table_remove(&parallelism->running, hash_number((uint32_t)tid), parallelism);
}

/* A thread that ran before the recording began has no switch in: whatever it writes shows it. */
static void follow(struct parallelism *parallelism, struct entry *entry)
{
	const struct record *record = &entry->record;

	if (record->kind == RECORD_SAMPLE) {
		bool is_leaving = entry->view.has_exited || record->tid < 0;

		set_running(parallelism, record->tid, !is_leaving);
		entry->parallelism = (uint32_t)MAX(parallelism->running.count + is_leaving, 1);
	} else if (record->kind == RECORD_SWITCH) {
		set_running(parallelism, record->writer_tid, !record->context_switch.is_out);
		if (record->context_switch.is_cpu_wide && !record->context_switch.is_out)
			set_running(parallelism, record->context_switch.other_tid, false);
	} else if (record->kind == RECORD_EXIT) {
		set_running(parallelism, record->tid, false);
	} else if ((FOLLOWED_KINDS >> record->kind & 1) && record->time) {
		set_running(parallelism, record->writer_tid, true);
	}
}

static void follow_batch(void *context, struct batch *batch,
			 unsigned worker __attribute__((unused)))
{
	struct parallelism *parallelism = context;
	size_t kept = 0;

	vector_for_each(entry, &batch->entries) {
		follow(parallelism, entry);
		if (parallelism->passed_kinds >> entry->record.kind & 1)
			batch->entries.items[kept++] = *entry;
	}
	batch->entries.count = kept;
}

static void finish_parallelism(void *context)
{
	struct parallelism *parallelism = context;

	table_free(&parallelism->running);
	free(parallelism);
}

bool parallelism_start(struct session *session __attribute__((unused)), struct demand *demand,
		       struct stage *out)
{
	struct parallelism *parallelism;

	if (!demand->parallelism)
		return false;
	parallelism = NEW(struct parallelism);
	parallelism->passed_kinds = demand->record_kinds | 1U << RECORD_SAMPLE;
	demand->record_kinds |= FOLLOWED_KINDS;
	*out = (struct stage){ .in_order = true,
			       .context = parallelism,
			       .run = follow_batch,
			       .finish = finish_parallelism };
	return true;
}
