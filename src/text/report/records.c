#include "text/report/records.h"

#include <inttypes.h>

#include "model/task_tree.h"

/* Keeps the text linear in the number of threads. */
#define MAX_TASK_INDENT 128
#define MAPPING_INDENT 32

static void add_count(struct buffer *text, const char *type, uint64_t count)
{
	buffer_format(text, "%20s events: %10" PRIu64, type, count);
}

static void add_event_count(struct buffer *text, const char *type, uint64_t count)
{
	if (count) {
		add_count(text, type, count);
		buffer_add_char(text, '\n');
	}
}

void report_print_stats(struct buffer *text, struct session *session, bool with_empty)
{
	const struct record_counts *counts;
	struct record record;

	while (recording_next(session->recording, true, &record) == READ_RECORD)
		recording_release(session->recording, recording_mark(session->recording));
	counts = recording_counts(session->recording);
	buffer_add_text(text, "\nAggregated stats:\n");
	add_event_count(text, "TOTAL", counts->total);
	for (uint32_t type = 1; type < TYPE_LIMIT; type++) {
		if ((!counts->by_type[type] && !with_empty) || !record_type_name(type))
			continue;
		add_count(text, record_type_name(type), counts->by_type[type]);
		buffer_format(text, "  (%4.1f%%)\n",
			      100.0 * (double)counts->by_type[type] /
				      (double)MAX(counts->total, 1));
	}
	vector_for_each(event, &session->info->events) {
		const struct event_counts *own = &counts->by_event[(*event)->index];

		if (!with_empty && !own->samples && !own->lost_samples && !own->filtered_samples)
			continue;
		buffer_add_name(text, (*event)->name);
		buffer_add_text(text, " stats:\n");
		add_event_count(text, "SAMPLE", own->samples);
		add_event_count(text, "LOST_SAMPLES", own->lost_samples);
		add_event_count(text, "LOST_SAMPLES (BPF)", own->filtered_samples);
	}
}

static void add_mappings(struct buffer *text, const struct space *space, size_t indent)
{
	for (const struct mapping *mapping = space_find_from(space, 0); mapping;
	     mapping = space_find_from(space, mapping->end)) {
		const struct binary_identity *identity = &mapping->binary->identity;

		buffer_add_repeated(text, ' ', indent);
		buffer_format(text, "%" PRIx64 "-%" PRIx64 " %c%c%c%c %08" PRIx64 " ",
			      mapping->start, mapping->end, mapping->is_readable ? 'r' : '-',
			      mapping->is_writable ? 'w' : '-', mapping->is_executable ? 'x' : '-',
			      mapping->is_shared ? 's' : 'p', mapping->offset);
		if (identity->build_id.size && !identity->file.inode)
			buffer_format(text, "%s ", build_id_format(&identity->build_id).hex);
		else
			buffer_format(text, "%" PRIu64 " ", identity->file.inode);
		buffer_add_name(text, identity->path);
		buffer_add_char(text, '\n');
	}
}

void report_print_tasks(struct buffer *text, struct session *session, bool with_mappings)
{
	struct task_tree tree = task_tree_read(session);
	bool is_under_idle = false;

	buffer_add_text(text, "#      pid      tid     ppid  comm\n");
	vector_for_each(listed, &tree.tasks) {
		if (!listed->depth)
			is_under_idle = listed->task->tid == 0;
		buffer_format(text, "  %8d %8d %8d |", listed->task->pid, listed->task->tid,
			      listed->parent_tid);
		buffer_add_repeated(text, ' ',
				    MIN(listed->depth + !is_under_idle, MAX_TASK_INDENT));
		buffer_add_name(text, listed->task->comm);
		buffer_add_char(text, '\n');
		if (with_mappings)
			add_mappings(text, listed->space,
				     MAPPING_INDENT +
					     MIN(listed->depth + !is_under_idle, MAX_TASK_INDENT));
	}
	task_tree_free(&tree);
}
