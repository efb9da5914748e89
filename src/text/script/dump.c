#include "text/script/dump.h"

#include <ctype.h>
#include <inttypes.h>

#include "locate/binary_set.h"
#include "perfdata/counters.h"
#include "perfdata/sample_fields.h"
#include "present/branch_label.h"
#include "present/memory_words.h"
#include "text/script/dump_records.h"
#include "text/script/extras.h"
#include "text/script/records.h"

#define BYTES_PER_LINE 16

static void add_bytes(struct bytes bytes, struct buffer *text)
{
	buffer_format(text, ".\n. ... raw event: size %zu bytes\n", bytes.size);
	for (size_t start = 0; start < bytes.size; start += BYTES_PER_LINE) {
		struct bytes line = bytes_slice(bytes, start, BYTES_PER_LINE);
		size_t missing = BYTES_PER_LINE - line.size;

		buffer_format(text, ".  %04zx: ", start);
		for (size_t i = 0; i < line.size; i++)
			buffer_add(text,
				   (char[]){ ' ', "0123456789abcdef"[line.data[i] >> 4],
					     "0123456789abcdef"[line.data[i] & 15] },
				   3);
		buffer_add_repeated(text, ' ', 3 * missing + 2);
		for (size_t i = 0; i < line.size; i++)
			buffer_add_char(text, isascii(line.data[i]) && isprint(line.data[i])
						      ? (char)line.data[i]
						      : '.');
		buffer_add_repeated(text, ' ', missing);
		buffer_add_char(text, '\n');
	}
	buffer_add_char(text, '\n');
}

static const char *marker_name(uint64_t entry)
{
	static const struct {
		uint64_t marker;
		const char *name;
	} names[] = {
		{ CHAIN_HYPERVISOR, "HV" },
		{ CHAIN_KERNEL, "KERNEL" },
		{ CHAIN_USER, "USER" },
		{ CHAIN_USER_DEFERRED, "USER_DEFERRED" },
		{ CHAIN_GUEST_KERNEL, "GUEST_KERNEL" },
		{ CHAIN_GUEST_USER, "GUEST_USER" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (names[i].marker == entry)
			return names[i].name;
	}
	return NULL;
}

static void add_chain(struct cursor chain, struct buffer *text)
{
	buffer_format(text, "... FP chain: nr:%zu\n", cursor_left(&chain) / FIELD_SIZE);
	for (size_t i = 0; cursor_left(&chain); i++) {
		uint64_t entry = cursor_u64(&chain);

		buffer_format(text, "..... %2zu: %016" PRIx64, i, entry);
		if (marker_name(entry))
			buffer_format(text, " (PERF_CONTEXT_%s)", marker_name(entry));
		buffer_add_char(text, '\n');
	}
}

static void add_branches(const struct entry *entry, struct buffer *text)
{
	buffer_format(text, "... branch stack: nr:%zu\n", entry->sample.branch_count);
	for (size_t i = 0; i < entry->sample.branch_count; i++) {
		struct branch branch = sample_branch(entry->record.event, &entry->sample, i);

		buffer_format(text,
			      "..... %2zu: %016" PRIx64 " -> %016" PRIx64
			      " %u cycles %c%c%c%c 0 %s \n",
			      i, branch.from, branch.to, branch.cycles,
			      branch.is_mispredicted ? 'M' : ' ', branch.is_predicted ? 'P' : ' ',
			      branch.is_abort ? 'A' : ' ', branch.in_transaction ? 'T' : ' ',
			      branch_type_name(branch.type, branch.extended_type));
	}
}

static void add_registers(const char *kind, const struct register_block *block,
			  const struct arch *arch, bool swap, struct buffer *text)
{
	struct cursor values = cursor_over(block->values, swap);

	if (!block->values.size)
		return;
	buffer_format(text, "... %s regs: mask %#" PRIx64 " ABI %s-bit\n", kind, block->mask,
		      block->abi == REGISTER_ABI_32 ? "32" : "64");
	for (uint64_t mask = block->mask; mask; mask &= mask - 1)
		buffer_format(text, ".... %-5s 0x%016" PRIx64 "\n",
			      sampled_register_name(arch, (size_t)__builtin_ctzll(mask)),
			      cursor_u64(&values));
}

static void add_page_size(const char *kind, uint64_t size, struct buffer *text)
{
	buffer_format(text, " .. %s page size: ", kind);
	memory_add_page_size(text, size);
	buffer_add_char(text, '\n');
}

static void add_memory_fields(const struct event *event, const struct sample *sample,
			      struct buffer *text)
{
	uint64_t type = event->attr.sample_type;

	if (type & SAMPLE_WEIGHT_STRUCT)
		buffer_format(text, "... weight: %" PRIu64 ",0x%x,0x%x\n", sample->weight,
			      sample->instruction_latency, sample->retire_latency);
	else if (type & SAMPLE_WEIGHT)
		buffer_format(text, "... weight: %" PRIu64 "\n", sample->weight);
	if (type & SAMPLE_DATA_SRC)
		buffer_format(text, " . data_src: 0x%" PRIx64 "\n", sample->data_source);
	if (type & SAMPLE_PHYS_ADDR)
		buffer_format(text, " .. phys_addr: 0x%" PRIx64 "\n", sample->physical_address);
	if (type & SAMPLE_DATA_PAGE_SIZE)
		add_page_size("data", sample->data_page_size, text);
	if (type & SAMPLE_CODE_PAGE_SIZE)
		add_page_size("code", sample->code_page_size, text);
	if (type & SAMPLE_TRANSACTION)
		buffer_format(text, "... transaction: %" PRIx64 "\n", sample->transaction);
}

/* Where a record holds counters, a sample's period is how much its own has grown. */
static uint64_t recorded_period(const struct event *writer, const struct sample_record *sample)
{
	struct cursor c = cursor_at(sample->body, writer->layout.period, writer->swap);

	if (!(writer->attr.sample_type & SAMPLE_READ))
		return sample->period;
	return writer->attr.sample_type & SAMPLE_PERIOD ? cursor_u64(&c)
							: writer->attr.sample_period;
}

static void add_owner(const struct entry *entry, struct buffer *text)
{
	const struct binary *binary = entry->leaf.frame->binary;

	buffer_add_text(text, " ... thread: ");
	buffer_add_name(text, entry->task->comm);
	buffer_format(text, ":%d\n ...... dso: ", entry->task->tid);
	buffer_add_name(text,
			binary == binary->set->unknown ? "<not found>" : binary->identity.path);
	buffer_add_char(text, '\n');
}

static void add_sample(const struct session *session, const struct entry *entry,
		       const struct raw_record *raw, struct buffer *text)
{
	const struct record *record = &entry->record;
	const struct sample *sample = &entry->sample;
	const struct event *event = record->sample.writer;
	const struct arch *arch = session->binaries->arch;

	buffer_format(text,
		      "PERF_RECORD_SAMPLE(IP, 0x%x): %d/%d: %#" PRIx64 " period: %" PRIu64
		      " addr: %#" PRIx64 "\n",
		      raw->misc, record->pid, record->tid, sample->ip,
		      recorded_period(event, &record->sample), sample->address);
	if (event->attr.sample_type & SAMPLE_CALLCHAIN)
		add_chain(cursor_over(sample->chain, event->swap), text);
	if (event->attr.sample_type & SAMPLE_BRANCH_STACK)
		add_branches(entry, text);
	add_registers("user", &sample->user_registers, arch, event->swap, text);
	add_registers("intr", &sample->interrupt_registers, arch, event->swap, text);
	if (event->attr.sample_type & SAMPLE_STACK_USER)
		buffer_format(text, "... ustack: size %zu, offset 0x%zx\n", sample->stack.size,
			      sample->stack.size
				      ? (size_t)(sample->stack.data - raw->start) - FIELD_SIZE
				      : 0);
	add_memory_fields(event, sample, text);
	if (event->attr.sample_type & SAMPLE_READ)
		dump_add_counters(event, record->sample.body, text);
	add_owner(entry, text);
}

void dump_print(const struct session *session, const struct entry *entry, struct buffer *text)
{
	const struct record *record = &entry->record;
	bool is_sample = record->kind == RECORD_SAMPLE;
	struct raw_record raw = raw_record_at(
		is_sample ? record->sample.body.data - RECORD_HEADER_SIZE : record->encoded,
		record->event->swap);
	uint64_t offset = record->offset;

	if (is_sample && event_reads_counters(record->sample.writer) &&
	    record->is_further_counter) {
		add_owner(entry, text);
		return;
	}
	buffer_format(text, "\n%#" PRIx64 "@", offset);
	buffer_add_name(text, session->info->path);
	buffer_format(text, " [%#x]: event: %u\n", raw.size, raw.type);
	add_bytes((struct bytes){ raw.start, raw.size }, text);
	if (record->event->attr.sample_type & SAMPLE_CPU)
		buffer_format(text, "%u ", record->cpu == NO_CPU ? 0 : record->cpu);
	if (record->event->attr.sample_type & SAMPLE_TIME)
		buffer_format(text, "%" PRIu64 " ", record->time);
	buffer_format(text, "%#" PRIx64 " [%#x]: ", offset, raw.size);
	if (is_sample)
		add_sample(session, entry, &raw, text);
	else if (!dump_add_record(record, &raw, text))
		script_print_record(record, text);
}
