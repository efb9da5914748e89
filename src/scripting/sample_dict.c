#include "scripting/sample_dict.h"

#include "locate/binary_set.h"
#include "locate/kernel/kernel.h"
#include "scripting/callchain.h"
#include "text/script/extras.h"
#include "text/script/frames.h"
#include "text/script/memory.h"

/* What perf has for a sample without a data source: "not available" in every part. */
#define NO_DATA_SOURCE 0x1e05080021
#define NOT_RECORDED UINT64_MAX

/* What a script finds the facts about an address under. */
struct place_keys {
	const char *binary, *build_id, *start, *end, *offset, *symbol, *symbol_offset;
};

static void add_build_id(struct pickler *pickler, const char *key, const struct build_id *id)
{
	pickle_key(pickler, key);
	if (pickle_recall(pickler, id))
		return;
	pickle_name(pickler, build_id_format(id).hex);
	pickle_remember(pickler, id);
}

static void add_place(struct pickler *pickler, const struct place_keys *keys,
		      const struct frame *frame, const struct mapping *mapping)
{
	const char *binary = callchain_binary_name(frame->binary);
	struct frame_name name;

	if (binary) {
		pickle_lasting_name(pickle_key(pickler, keys->binary), binary);
		add_build_id(pickler, keys->build_id, &frame->binary->identity.build_id);
		pickle_unsigned(pickle_key(pickler, keys->start), mapping ? mapping->start : 0);
		pickle_unsigned(pickle_key(pickler, keys->end), mapping ? mapping->end : 0);
		pickle_unsigned(pickle_key(pickler, keys->offset), mapping ? mapping->offset : 0);
	}
	frame_name_find(frame, NAME_SYMBOL, &name);
	if (name.chain.frames[0].function) {
		pickle_lasting_name(pickle_key(pickler, keys->symbol),
				    name.chain.frames[0].function);
		pickle_unsigned(pickle_key(pickler, keys->symbol_offset), name.symbol_offset);
	}
}

static void add_code_place(struct pickler *pickler, const struct entry *entry)
{
	static const struct place_keys keys = { "dso",	       "dso_bid",   "dso_map_start",
						"dso_map_end", "map_pgoff", "symbol",
						"symoff" };
	const struct frame *leaf = entry->leaf.frame;
	const struct kernel *kernel = leaf->binary->set->kernel;
	struct space *space =
		binary_is_kernel(leaf->binary) ? entry->view.kernel : entry->view.user;

	add_place(pickler, &keys, leaf,
		  leaf->binary->identity.kind == BINARY_KERNEL
			  ? &(struct mapping){ kernel->anchor_address, .end = kernel->text_end }
			  : space_find(space, entry->leaf.address));
}

static void add_data_place(struct pickler *pickler, const struct entry *entry)
{
	static const struct place_keys keys = { "addr_dso",	      "addr_dso_bid",
						"addr_dso_map_start", "addr_dso_map_end",
						"addr_map_pgoff",     "addr_symbol",
						"addr_symoff" };
	uint64_t address = entry->sample.address;
	const struct mapping *mapping = space_find(entry->view.user, address);

	pickle_bool(pickle_key(pickler, "addr_correlates_sym"), true);
	if (mapping)
		add_place(pickler, &keys,
			  &(struct frame){ mapping->binary,
					   address - mapping->start + mapping->offset,
					   .kind = FRAME_DATA },
			  mapping);
}

static uint64_t next_word(struct cursor *c, bool is_present, uint64_t otherwise)
{
	return is_present ? cursor_u64(c) : otherwise;
}

static void add_ids(struct pickler *pickler, const struct record *record)
{
	const struct event *writer = record->sample.writer;
	struct cursor c = cursor_over(record->sample.body, writer->swap);
	uint64_t type = writer->attr.sample_type;
	uint64_t id = next_word(&c, type & SAMPLE_IDENTIFIER, NOT_RECORDED);

	for (uint64_t between = type & (SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME | SAMPLE_ADDR);
	     between; between &= between - 1)
		cursor_u64(&c);
	pickle_unsigned(pickle_key(pickler, "id"), next_word(&c, type & SAMPLE_ID, id));
	pickle_unsigned(pickle_key(pickler, "stream_id"),
			next_word(&c, type & SAMPLE_STREAM_ID, NOT_RECORDED));
}

static void push_counter(struct pickler *pickler, uint64_t value, struct cursor *rest,
			 uint64_t format)
{
	pickle_do(pickler, PICKLE_MARK);
	pickle_unsigned(pickler, next_word(rest, format & READ_ID, 0));
	pickle_unsigned(pickler, value);
	if (format & READ_LOST)
		pickle_unsigned(pickler, cursor_u64(rest));
	pickle_do(pickler, PICKLE_TUPLE);
}

/* Without the READ field they are zeros, as in perf. */
static void add_counters(struct pickler *pickler, const struct record *record)
{
	const struct event *writer = record->sample.writer;
	uint64_t format = writer->attr.read_format;
	struct cursor c = cursor_at(writer->attr.sample_type & SAMPLE_READ ? record->sample.body
									   : (struct bytes){ 0 },
				    writer->layout.fixed_size, writer->swap);
	uint64_t count_or_value = cursor_u64(&c);

	if (format & READ_TIME_ENABLED)
		pickle_unsigned(pickle_key(pickler, "time_enabled"), cursor_u64(&c));
	if (format & READ_TIME_RUNNING)
		pickle_unsigned(pickle_key(pickler, "time_running"), cursor_u64(&c));
	pickle_do(pickle_key(pickler, "values"), PICKLE_MARK);
	if (!(format & READ_GROUP))
		push_counter(pickler, count_or_value, &c, format);
	for (uint64_t i = 0; (format & READ_GROUP) && i < count_or_value && !c.overrun; i++)
		push_counter(pickler, cursor_u64(&c), &c, format);
	pickle_do(pickler, PICKLE_LIST);
}

static void add_data_source(struct sample_dict_writer *writer, uint64_t source)
{
	struct buffer *text = &writer->data_source_text;

	if (!text->size || source != writer->data_source) {
		text->size = 0;
		script_print_data_source(source, text);
		writer->data_source = source;
	}
	pickle_unsigned(pickle_key(writer->pickler, "datasrc"), source);
	/* The words follow the number. */
	pickle_name(pickle_key(writer->pickler, "datasrc_decode"),
		    strchr(buffer_string(text), '|'));
}

static void push_sample(struct sample_dict_writer *writer, const struct entry *entry)
{
	struct pickler *pickler = writer->pickler;
	const struct record *record = &entry->record;
	const struct event_attr *attr = &record->event->attr;
	const struct sample *sample = &entry->sample;

	pickle_do(pickler, PICKLE_MARK);
	add_ids(pickler, record);
	pickle_signed(pickle_key(pickler, "pid"), record->pid);
	pickle_signed(pickle_key(pickler, "tid"), record->tid);
	pickle_unsigned(pickle_key(pickler, "cpu"), record->cpu);
	pickle_unsigned(pickle_key(pickler, "ip"), entry->leaf.address);
	pickle_unsigned(pickle_key(pickler, "time"), record->time);
	pickle_unsigned(pickle_key(pickler, "period"), record->sample.period);
	pickle_unsigned(pickle_key(pickler, "phys_addr"), sample->physical_address);
	pickle_unsigned(pickle_key(pickler, "addr"), sample->address);
	add_counters(pickler, record);
	pickle_unsigned(pickle_key(pickler, "weight"), sample->weight);
	pickle_unsigned(pickle_key(pickler, "ins_lat"), sample->instruction_latency);
	pickle_unsigned(pickle_key(pickler, "transaction"), sample->transaction);
	add_data_source(writer,
			attr->sample_type & SAMPLE_DATA_SRC ? sample->data_source : NO_DATA_SOURCE);
	pickle_unsigned(pickle_key(pickler, "cpumode"), record->mode);
	if ((attr->sample_type & SAMPLE_ADDR) && script_is_page_fault(attr))
		add_data_place(pickler, entry);
	pickle_do(pickler, PICKLE_DICT);
}

static void add_branch(struct sample_dict_writer *writer, const struct branch *branch,
		       const struct step *ends)
{
	struct pickler *pickler = writer->pickler;

	pickle_unsigned(pickle_key(pickler, "from"), ends[0].address);
	pickle_unsigned(pickle_key(pickler, "to"), ends[1].address);
	pickle_bool(pickle_key(pickler, "mispred"), branch->is_mispredicted);
	pickle_bool(pickle_key(pickler, "predicted"), branch->is_predicted);
	pickle_bool(pickle_key(pickler, "in_tx"), branch->in_transaction);
	pickle_bool(pickle_key(pickler, "abort"), branch->is_abort);
	pickle_unsigned(pickle_key(pickler, "cycles"), branch->cycles);
	for (size_t end = 0; end < 2; end++)
		pickle_lasting_name(pickle_key(pickler, end ? "to_dsoname" : "from_dsoname"),
				    callchain_binary_name(ends[end].frame->binary) ?: "[unknown]");
}

static void add_named_branch(struct sample_dict_writer *writer, const struct branch *branch,
			     const struct step *ends)
{
	struct pickler *pickler = writer->pickler;

	for (size_t end = 0; end < 2; end++) {
		writer->scratch.size = 0;
		frame_print_symbol(ends[end].frame, true, &writer->scratch);
		pickle_text(pickle_key(pickler, end ? "to" : "from"), writer->scratch.data,
			    writer->scratch.size);
	}
	pickle_lasting_name(pickle_key(pickler, "pred"), branch->is_mispredicted ? "M"
							 : branch->is_predicted	 ? "P"
										 : "-");
	pickle_lasting_name(pickle_key(pickler, "in_tx"), branch->in_transaction ? "X" : "-");
	pickle_lasting_name(pickle_key(pickler, "abort"), branch->is_abort ? "A" : "-");
}

static void add_branches(struct sample_dict_writer *writer, const struct batch *batch,
			 const struct entry *entry, bool by_name)
{
	pickle_do(pickle_key(writer->pickler, by_name ? "brstacksym" : "brstack"), PICKLE_MARK);
	for (size_t i = 0; i < entry->sample.branch_count; i++) {
		struct branch branch = sample_branch(entry->record.event, &entry->sample, i);

		pickle_do(writer->pickler, PICKLE_MARK);
		(by_name ? add_named_branch
			 : add_branch)(writer, &branch,
				       &batch->branch_steps.all.items[entry->first_branch + 2 * i]);
		pickle_do(writer->pickler, PICKLE_DICT);
	}
	pickle_do(writer->pickler, PICKLE_LIST);
}

static void add_registers(struct sample_dict_writer *writer, const char *key,
			  const struct register_block *block, bool swap)
{
	writer->scratch.size = 0;
	script_print_register_values(block, writer->arch, swap, &writer->scratch);
	pickle_text(pickle_key(writer->pickler, key), writer->scratch.data, writer->scratch.size);
}

void sample_dict_push(struct sample_dict_writer *writer, const struct batch *batch,
		      const struct entry *entry, const void *callchain_key)
{
	struct pickler *pickler = writer->pickler;
	const struct event *event = entry->record.event;

	pickle_do(pickler, PICKLE_MARK);
	pickle_lasting_name(pickle_key(pickler, "ev_name"), event->name);
	if (!pickle_recall(pickle_key(pickler, "attr"), &event->recorded_attr)) {
		pickle_bytes(pickler, event->recorded_attr);
		pickle_remember(pickler, &event->recorded_attr);
	}
	pickle_key(pickler, "sample");
	push_sample(writer, entry);
	pickle_bytes(pickle_key(pickler, "raw_buf"), entry->sample.raw);
	pickle_lasting_name(pickle_key(pickler, "comm"), entry->task->comm);
	add_code_place(pickler, entry);
	pickle_recall(pickle_key(pickler, "callchain"), callchain_key);
	add_branches(writer, batch, entry, false);
	add_branches(writer, batch, entry, true);
	add_registers(writer, "iregs", &entry->sample.interrupt_registers, event->swap);
	add_registers(writer, "uregs", &entry->sample.user_registers, event->swap);
	pickle_do(pickler, PICKLE_DICT);
}

void sample_dict_writer_free(struct sample_dict_writer *writer)
{
	buffer_free(&writer->scratch);
	buffer_free(&writer->data_source_text);
}
