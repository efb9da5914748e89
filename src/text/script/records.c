#include "text/script/records.h"

#include <inttypes.h>

#include "perfdata/format.h"

#define MISC_WIDTH 6
#define NAMESPACES_PER_LINE 4
#define POKED_BYTES_PER_LINE 16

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

static void print_namespaces(struct cursor c, struct buffer *text)
{
	static const char *const names[] = { "net", "uts", "ipc", "pid", "user", "mnt", "cgroup" };
	int32_t pid = (int32_t)cursor_u32(&c), tid = (int32_t)cursor_u32(&c);
	uint64_t count = cursor_u64(&c);

	buffer_format(text, " %d/%d - nr_namespaces: %" PRIu64 "\n\t\t[", pid, tid, count);
	for (size_t i = 0; i < count && cursor_left(&c); i++) {
		uint64_t device = cursor_u64(&c), inode = cursor_u64(&c);

		if (i)
			buffer_add_text(text, i % NAMESPACES_PER_LINE ? ", " : ", \n\t\t ");
		buffer_format(text, "%zu/%s: %" PRIu64 "/%#" PRIx64, i,
			      i < ARRAY_SIZE(names) ? names[i] : "UNKNOWN", device, inode);
	}
	buffer_add_char(text, ']');
}

static void print_ksymbol(struct cursor c, struct buffer *text)
{
	uint64_t start = cursor_u64(&c);
	uint32_t size = cursor_u32(&c);
	unsigned type = cursor_u16(&c), flags = cursor_u16(&c);

	buffer_format(text, " addr %" PRIx64 " len %u type %u flags 0x%x name ", start, size, type,
		      flags);
	buffer_add_name(text, cursor_string(&c));
}

static void print_bpf_event(struct cursor c, struct buffer *text)
{
	unsigned type = cursor_u16(&c), flags = cursor_u16(&c);

	buffer_format(text, " type %u, flags %u, id %u", type, flags, cursor_u32(&c));
}

static void print_poked_bytes(const char *age, struct bytes bytes, struct buffer *text)
{
	for (size_t i = 0; i < bytes.size; i++) {
		if (i % POKED_BYTES_PER_LINE == 0)
			buffer_format(text, "\n            %s bytes:", age);
		buffer_format(text, " %02x", bytes.data[i]);
	}
}

static void print_text_poke(struct cursor c, struct buffer *text)
{
	uint64_t address = cursor_u64(&c);
	unsigned old_size = cursor_u16(&c), new_size = cursor_u16(&c);

	buffer_format(text, " %" PRIx64 " old len %u new len %u", address, old_size, new_size);
	print_poked_bytes("Old", cursor_bytes(&c, old_size), text);
	print_poked_bytes("New", cursor_bytes(&c, new_size), text);
}

/* What has no decoded form, or not a whole one, is printed from its bytes. */
static void print_encoded(const struct record *record, struct buffer *text)
{
	struct raw_record raw = raw_record_at(record->encoded, record->event->swap);
	struct cursor body = raw_record_body(&raw, record->event->swap);

	buffer_add_text(text, record_type_name(raw.type) ?: "UNKNOWN");
	if (raw.type == TYPE_NAMESPACES)
		print_namespaces(body, text);
	else if (raw.type == TYPE_KSYMBOL)
		print_ksymbol(body, text);
	else if (raw.type == TYPE_BPF_EVENT)
		print_bpf_event(body, text);
	else if (raw.type == TYPE_TEXT_POKE)
		print_text_poke(body, text);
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
	case RECORD_LOST_SAMPLES:
		buffer_format(text, "LOST_SAMPLES: lost samples :%" PRIu64, record->lost.count);
		break;
	case RECORD_CGROUP:
		buffer_format(text, "CGROUP cgroup: %" PRIu64 " ", record->cgroup.id);
		buffer_add_name(text, record->cgroup.path);
		break;
	default:
		print_encoded(record, text);
		break;
	}
	buffer_add_char(text, '\n');
}
