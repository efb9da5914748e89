#include "perfdata/decode.h"

#define KSYMBOL_UNREGISTER 1

struct record_key decode_trailer_key(const struct metadata *metadata, const uint8_t *start)
{
	struct raw_record raw = kernel_record_at(start, metadata->swap);
	size_t id_offset = metadata->trailer_id_offset;
	const struct event *event = metadata->info.events.items[0], *named = NULL;
	struct record record;

	if (id_offset && raw.size >= RECORD_HEADER_SIZE + id_offset)
		named = table_get(&metadata->events_by_id,
				  u64_at(start + raw.size - id_offset, metadata->swap));
	/* A mapping is too valuable to drop for an odd id. */
	if (named)
		event = named;
	decode_trailer(&raw, event, &record);
	return (struct record_key){ event, metadata->is_ordered ? record.time : 0 };
}

/* It is the seventh in a list that grew with the kernel. */
static struct namespace_id decode_cgroup_namespace(struct cursor c)
{
	const uint64_t position = 6;
	struct namespace_id id = { 0 };

	if (cursor_u64(&c) <= position)
		return id;
	cursor_skip(&c, position * 2 * sizeof(uint64_t));
	id.device = cursor_u64(&c);
	id.inode = cursor_u64(&c);
	return id;
}

static void decode_task_ids(struct cursor *c, struct record *out)
{
	out->pid = (int32_t)cursor_u32(c);
	out->tid = (int32_t)cursor_u32(c);
}

struct cursor decode_trailer(const struct raw_record *raw, const struct event *event,
			     struct record *out)
{
	struct cursor c = raw_record_body(raw, event->swap), body;
	size_t size = event->layout.trailer_size;
	uint64_t type = event->attr.sample_type;

	decode_common(raw, event, out);
	if (!size || size > cursor_left(&c))
		return c;
	body = cursor_split(&c, cursor_left(&c) - size);
	if (type & SAMPLE_TID)
		decode_task_ids(&c, out);
	if (type & SAMPLE_TIME)
		out->time = cursor_u64(&c);
	if (type & SAMPLE_ID)
		cursor_skip(&c, FIELD_SIZE);
	if (type & SAMPLE_STREAM_ID)
		cursor_skip(&c, FIELD_SIZE);
	if (type & SAMPLE_CPU)
		out->cpu = cursor_u32(&c);
	if (out->time == UINT64_MAX)
		out->time = 0;
	out->writer_pid = out->pid;
	out->writer_tid = out->tid;
	return body;
}

static void decode_file_identity(struct cursor *c, uint16_t misc, struct mmap_record *mmap)
{
	if (misc & MISC_MMAP_BUILD_ID) {
		uint8_t size = cursor_u8(c);

		cursor_skip(c, sizeof(uint8_t) + sizeof(uint16_t));
		mmap->build_id =
			build_id_from(bytes_slice(cursor_bytes(c, BUILD_ID_MAX_SIZE), 0, size));
		return;
	}
	mmap->device_major = cursor_u32(c);
	mmap->device_minor = cursor_u32(c);
	mmap->inode = cursor_u64(c);
	mmap->inode_generation = cursor_u64(c);
}

static void decode_mmap(struct cursor *c, const struct raw_record *raw, struct record *out)
{
	struct mmap_record *mmap = &out->mmap;

	out->kind = RECORD_MMAP;
	*mmap = (struct mmap_record){ .is_version_2 = raw->type == TYPE_MMAP2,
				      .is_executable = !(raw->misc & MISC_MMAP_DATA),
				      .is_last_listed = raw->misc & MISC_MMAP_TIMED_OUT };
	decode_task_ids(c, out);
	mmap->start = cursor_u64(c);
	mmap->size = cursor_u64(c);
	mmap->file_offset = cursor_u64(c);
	if (mmap->is_version_2) {
		decode_file_identity(c, raw->misc, mmap);
		mmap->protection = cursor_u32(c);
		mmap->flags = cursor_u32(c);
		mmap->is_executable |= (mmap->protection & PROTECTION_EXECUTE) != 0;
	}
	mmap->path = cursor_string(c);
}

static void decode_task(struct cursor *c, const struct raw_record *raw, struct record *out)
{
	out->kind = raw->type == TYPE_FORK ? RECORD_FORK : RECORD_EXIT;
	out->pid = (int32_t)cursor_u32(c);
	out->task.parent_pid = (int32_t)cursor_u32(c);
	out->tid = (int32_t)cursor_u32(c);
	out->task.parent_tid = (int32_t)cursor_u32(c);
	out->task.is_synthesized = raw->misc & MISC_FORK_SYNTHESIZED;
	if (!out->event->layout.trailer_size)
		out->time = cursor_u64(c);
}

static void decode_switch(struct cursor *c, const struct raw_record *raw, struct record *out)
{
	out->kind = RECORD_SWITCH;
	out->context_switch = (struct switch_record){
		.is_cpu_wide = raw->type == TYPE_SWITCH_CPU_WIDE,
		.is_out = raw->misc & MISC_SWITCH_OUT,
		.is_preempted = raw->misc & MISC_SWITCH_PREEMPTED,
	};
	if (out->context_switch.is_cpu_wide) {
		out->context_switch.other_pid = (int32_t)cursor_u32(c);
		out->context_switch.other_tid = (int32_t)cursor_u32(c);
	}
}

static void decode_lost(struct cursor *c, const struct raw_record *raw, struct record *out)
{
	out->kind = raw->type == TYPE_LOST ? RECORD_LOST : RECORD_LOST_SAMPLES;
	out->lost.id = raw->type == TYPE_LOST ? cursor_u64(c) : 0;
	out->lost.count = cursor_u64(c);
	out->lost.is_filtered = raw->type == TYPE_LOST_SAMPLES && (raw->misc & MISC_LOST_BY_FILTER);
}

static void decode_ksymbol(struct cursor *c, struct record *out)
{
	out->kind = RECORD_KSYMBOL;
	out->ksymbol.start = cursor_u64(c);
	out->ksymbol.size = cursor_u32(c);
	cursor_u16(c); /* Its type. */
	out->ksymbol.is_unregister = cursor_u16(c) & KSYMBOL_UNREGISTER;
	out->ksymbol.name = cursor_string(c);
}

enum decode_result decode_side_band(const struct raw_record *raw, const struct event *event,
				    struct record *out)
{
	struct cursor c = raw_record_body(raw, event->swap);

	/* The body may run into the trailer: some recorders leave it out of what they make up. */
	decode_trailer(raw, event, out);
	out->encoded = raw->start;
	switch (raw->type) {
	case TYPE_MMAP:
	case TYPE_MMAP2:
		decode_mmap(&c, raw, out);
		break;
	case TYPE_COMM:
		out->kind = RECORD_COMM;
		decode_task_ids(&c, out);
		out->comm = (struct comm_record){ cursor_string(&c), raw->misc & MISC_COMM_EXEC };
		break;
	case TYPE_FORK:
	case TYPE_EXIT:
		decode_task(&c, raw, out);
		break;
	case TYPE_SWITCH:
	case TYPE_SWITCH_CPU_WIDE:
		decode_switch(&c, raw, out);
		break;
	case TYPE_LOST:
	case TYPE_LOST_SAMPLES:
		decode_lost(&c, raw, out);
		break;
	case TYPE_KSYMBOL:
		decode_ksymbol(&c, out);
		break;
	case TYPE_CGROUP:
		out->kind = RECORD_CGROUP;
		out->cgroup.id = cursor_u64(&c);
		out->cgroup.path = cursor_string(&c);
		break;
	case TYPE_NAMESPACES:
		out->kind = RECORD_NAMESPACES;
		decode_task_ids(&c, out);
		out->cgroup_namespace = decode_cgroup_namespace(c);
		break;
	case TYPE_THROTTLE:
	case TYPE_UNTHROTTLE:
		out->kind = RECORD_THROTTLE;
		break;
	case TYPE_BPF_EVENT:
	case TYPE_TEXT_POKE:
		out->kind = raw->type == TYPE_BPF_EVENT ? RECORD_BPF : RECORD_TEXT_POKE;
		break;
	default:
		out->kind = RECORD_OTHER;
		return DECODE_UNUSED;
	}
	return c.overrun ? DECODE_MALFORMED : DECODE_DONE;
}

void side_band_add(struct buffer *out, const struct record *record, uint64_t switch_time)
{
	const struct event *event = record->event;
	size_t size = kernel_record_at(record->encoded, event->swap).size;
	size_t from_time = event->layout.trailer_size;

	buffer_add(out, record->encoded, size);
	/* The kernel never leaves the trailer out, and only the kernel writes switches. */
	if (record->kind != RECORD_SWITCH || !(event->attr.sample_type & SAMPLE_TIME) ||
	    !from_time || size < RECORD_HEADER_SIZE + from_time)
		return;
	if (event->attr.sample_type & SAMPLE_TID)
		from_time -= FIELD_SIZE;
	switch_time = event->swap ? bswap_64(switch_time) : switch_time;
	memcpy(out->data + out->size - from_time, &switch_time, FIELD_SIZE);
}
