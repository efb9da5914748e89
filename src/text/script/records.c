#include "text/script/records.h"

#include <inttypes.h>

#define MISC_WIDTH 6

enum {
	PROTECTION_READ = 1,
	PROTECTION_WRITE = 2,
	PROTECTION_EXECUTE = 4,
	MAPPING_SHARED = 1
};

static void print_file_identity(const struct mmap_record *mmap, struct buffer *text)
{
	if (mmap->build_id.size)
		buffer_format(text, " <%s>", build_id_format(&mmap->build_id).hex);
	else
		buffer_format(text, " %02x:%02x %" PRIu64 " %" PRIu64, mmap->device_major,
			      mmap->device_minor, mmap->inode, mmap->inode_generation);
	buffer_format(text, "]: %c%c%c%c ", mmap->protection & PROTECTION_READ ? 'r' : '-',
		      mmap->protection & PROTECTION_WRITE ? 'w' : '-',
		      mmap->protection & PROTECTION_EXECUTE ? 'x' : '-',
		      mmap->flags & MAPPING_SHARED ? 's' : 'p');
}

static void print_mmap(const struct record *record, struct buffer *text)
{
	const struct mmap_record *mmap = &record->mmap;

	buffer_format(text, "MMAP%s %d/%d: [%#" PRIx64 "(%#" PRIx64 ") @ %#" PRIx64,
		      mmap->is_version_2 ? "2" : "", record->pid, record->tid, mmap->start,
		      mmap->size, mmap->file_offset);
	if (mmap->is_version_2)
		print_file_identity(mmap, text);
	else
		buffer_format(text, "]: %c ", mmap->is_executable ? 'x' : 'r');
	buffer_add_name(text, mmap->path);
}

static void print_switch(const struct switch_record *change, struct buffer *text)
{
	buffer_format(text, "SWITCH%s %-11s", change->is_cpu_wide ? "_CPU_WIDE" : "",
		      !change->is_out	     ? "IN"
		      : change->is_preempted ? "OUT preempt"
					     : "OUT");
	if (change->is_cpu_wide)
		buffer_format(text, "  %s pid/tid: %5d/%-5d", change->is_out ? "next" : "prev",
			      change->other_pid, change->other_tid);
}

static const char *kind_letters(const struct record *record)
{
	switch (record->kind) {
	case RECORD_MMAP:
		return record->mmap.is_executable ? "" : "M";
	case RECORD_COMM:
		return record->comm.is_exec ? "E" : "";
	case RECORD_SWITCH:
		if (!record->context_switch.is_out)
			return "";
		return record->context_switch.is_preempted ? "Sp" : "S";
	default:
		return "";
	}
}

void script_print_misc(const struct record *record, struct buffer *text)
{
	static const char *const mode_letters[] = { "", "K", "U", "H", "G", "g", "", "" };
	const char *mode = mode_letters[record->mode & 7];

	buffer_add_text(text, mode);
	buffer_add_padded_name(text, kind_letters(record), (int)strlen(mode) - MISC_WIDTH);
}

void script_print_record(const struct record *record, struct buffer *text)
{
	buffer_add_text(text, "PERF_RECORD_");
	switch (record->kind) {
	case RECORD_MMAP:
		print_mmap(record, text);
		break;
	case RECORD_COMM:
		buffer_add_text(text, record->comm.is_exec ? "COMM exec: " : "COMM: ");
		buffer_add_name(text, record->comm.name);
		buffer_format(text, ":%d/%d", record->pid, record->tid);
		break;
	case RECORD_FORK:
	case RECORD_EXIT:
		buffer_format(text, "%s(%d:%d):(%d:%d)",
			      record->kind == RECORD_FORK ? "FORK" : "EXIT", record->pid,
			      record->tid, record->task.parent_pid, record->task.parent_tid);
		break;
	case RECORD_SWITCH:
		print_switch(&record->context_switch, text);
		break;
	case RECORD_LOST:
		buffer_format(text, "LOST lost %" PRIu64, record->lost.count);
		break;
	default:
		break;
	}
	buffer_add_char(text, '\n');
}
