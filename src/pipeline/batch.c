#include "pipeline/batch.h"

#define MAX_INPUT_BYTES ((size_t)1 << 20)
#define MAX_RECORDS 8192

#define RECENT_TASKS 16

/* What the samples of one batch have shown so far. Few threads take turns in one. */
struct recent_tasks {
	const struct task *passed[RECENT_TASKS];		 /* They pass the filters. */
	struct space *user[RECENT_TASKS], *before_exec, *kernel; /* The batch holds these. */
};

static inline void hold(struct batch *batch, struct space *space, struct space **last_held)
{
	if (__builtin_expect(space == *last_held, 1))
		return;
	if (space)
		vector_push(&batch->held, space_hold(space));
	*last_held = space;
}

static bool admit_sample(struct batch *batch, struct session *session, const struct demand *demand,
			 struct entry *entry, struct recent_tasks *recent)
{
	enum event_use use = demand_of_event(demand, entry->record.event);
	size_t place = (uint32_t)entry->record.tid % RECENT_TASKS;

	if (use == USE_NOTHING)
		return false;
	entry->task = machine_locate_sample(session->machine, &entry->record, &entry->view);
	entry->is_undecoded = use == USE_UNDECODED;
	entry->repeats = 0;
	entry->tally_number = NULL;
	if (entry->is_undecoded) {
		entry->is_filtered = true;
		entry->depth = 0;
		return true;
	}
	if (entry->record.mode == CPU_MODE_KERNEL && !session->census.has_kernel_samples)
		session->census.has_kernel_samples = true;
	entry->is_filtered = !filter_passes_record(&session->filter, &entry->record);
	if (entry->is_filtered && !demand->all_times)
		return false;
	if (recent->passed[place] == entry->task ||
	    filter_passes_task(&session->filter, entry->task))
		recent->passed[place] = entry->task;
	else
		entry->is_filtered = true;
	entry->wait = (struct wait_facts){ 0 };
	if (entry->is_filtered && !demand->filtered_samples)
		return false;
	hold(batch, entry->view.user, &recent->user[place]);
	hold(batch, entry->view.before_exec, &recent->before_exec);
	hold(batch, entry->view.kernel, &recent->kernel);
	return true;
}

static bool admit_other(struct session *session, const struct demand *demand, struct entry *entry)
{
	const struct record *record = &entry->record;

	machine_apply(session->machine, record);
	if (record->kind == RECORD_MMAP && record->mode == CPU_MODE_KERNEL &&
	    (record->mmap.start || record->mmap.file_offset))
		session->census.has_kernel_address = true;
	if (record->kind == RECORD_MMAP && record->mmap.is_last_listed)
		session->census.has_map_timeout = true;
	if (record->kind == RECORD_LOST)
		session->census.lost_records += record->lost.count;
	if (record->kind == RECORD_LOST_SAMPLES && !record->lost.is_filtered)
		session->census.lost_samples += record->lost.count;
	if (!(demand->record_kinds >> record->kind & 1))
		return false;
	entry->task = machine_writer(session->machine, record);
	entry->is_filtered = !filter_passes_record(&session->filter, record);
	return true;
}

bool batch_fill(struct batch *batch, size_t most_entries, struct session *session,
		const struct demand *demand)
{
	enum read_result result = READ_RECORD;
	struct recent_tasks recent = { 0 };
	size_t input_bytes = 0;

	vector_reserve(&batch->entries, most_entries);
	for (size_t records = 0; records < MAX_RECORDS && batch->entries.count < most_entries &&
				 input_bytes < MAX_INPUT_BYTES;
	     records++) {
		struct entry *entry = &batch->entries.items[batch->entries.count];

		result = recording_next(session->recording, !batch->entries.count, &entry->record);
		if (result != READ_RECORD)
			break;
		if (entry->record.kind == RECORD_SAMPLE)
			input_bytes += entry->record.sample.body.size;
		if (entry->record.kind == RECORD_SAMPLE
			    ? admit_sample(batch, session, demand, entry, &recent)
			    : admit_other(session, demand, entry))
			batch->entries.count++;
	}
	recording_read_ahead(session->recording);
	return result != READ_END;
}

void batch_empty(struct batch *batch)
{
	vector_for_each(space, &batch->held)
		space_release(*space);
	batch->held.count = batch->entries.count = 0;
	batch->steps.all.count = batch->branch_steps.all.count = 0;
	batch->cold_binaries.count = batch->parts.count = 0;
}

void batch_free(struct batch *batch)
{
	batch_empty(batch);
	vector_free(&batch->held);
	vector_free(&batch->pieces);
	vector_free(&batch->parts);
	vector_free(&batch->entries);
	vector_free(&batch->steps.all);
	vector_free(&batch->branch_steps.all);
	vector_free(&batch->cold_binaries);
	free(batch);
}
