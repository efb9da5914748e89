#include "perfdata/sample.h"

#include "perfdata/format.h"
#include "perfdata/sample_fields.h"

#define BRANCH_ENTRY_SIZE (3 * FIELD_SIZE)
#define DEFERRAL_SIZE (2 * FIELD_SIZE)

static size_t size_of_fields(uint64_t fields)
{
	size_t size = 0;

	for (; fields; fields &= fields - 1)
		size += FIELD_SIZE;
	return size;
}

struct counter_values counter_values_read(struct cursor *c, uint64_t read_format)
{
	size_t times = size_of_fields(read_format & (READ_TIME_ENABLED | READ_TIME_RUNNING));
	struct counter_values values = { .id_offset = FIELD_SIZE };
	uint64_t count = 1;

	if (read_format & READ_GROUP) {
		count = cursor_u64(c);
		cursor_skip(c, times);
	} else {
		values.id_offset += times;
	}
	values.entry_size = values.id_offset + size_of_fields(read_format & (READ_ID | READ_LOST));
	values.entries = cursor_over(cursor_array(c, count, values.entry_size), c->swap);
	return values;
}

static inline uint64_t optional_u64(struct cursor *c, bool is_present)
{
	return is_present ? cursor_u64(c) : 0;
}

static inline void read_registers(struct cursor *c, uint64_t mask, struct register_block *out)
{
	uint64_t abi = cursor_u64(c);
	struct bytes values;

	if (abi == REGISTER_ABI_NONE)
		return;
	values = cursor_array(c, (uint64_t)__builtin_popcountll(mask), FIELD_SIZE);
	if (!c->overrun)
		*out = (struct register_block){ abi, mask, values };
}

static inline void read_branches(struct cursor *c, uint64_t options, struct sample *out)
{
	uint64_t count = cursor_u64(c);

	out->newest_branch_register = optional_u64(c, options & BRANCH_HARDWARE_INDEX);
	out->branches = cursor_array(c, count, BRANCH_ENTRY_SIZE);
	out->branch_count = out->branches.size / BRANCH_ENTRY_SIZE;
	if (options & BRANCH_COUNTERS) {
		struct bytes counters = cursor_array(c, count, FIELD_SIZE);

		out->branch_counters = c->overrun ? NULL : counters.data;
	}
}

static inline void read_stack(struct cursor *c, struct sample *out)
{
	struct bytes copy = cursor_bytes(c, cursor_u64(c));
	uint64_t valid = optional_u64(c, copy.size);

	out->stack = bytes_slice(copy, 0, valid);
	out->stack_is_full = copy.size && valid >= copy.size;
}

static inline void read_weight(struct cursor *c, uint64_t type, struct sample *out)
{
	out->weight = optional_u64(c, type & (SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT));
	if (type & SAMPLE_WEIGHT_STRUCT) {
		out->instruction_latency = (uint16_t)(out->weight >> 32);
		out->retire_latency = (uint16_t)(out->weight >> 48);
		out->weight = (uint32_t)out->weight;
	}
}

/* Gives the cursor after the last field. */
ALWAYS_INLINE struct cursor read_fields(const struct event *event, struct bytes body,
					struct sample *out)
{
	const struct event_attr *attr = &event->attr;
	uint64_t type = attr->sample_type;
	struct cursor c = cursor_over(body, event->swap);
	struct cursor fixed = cursor_split(&c, event->layout.fixed_size);

	*out = (struct sample){ 0 };
	optional_u64(&fixed, type & SAMPLE_IDENTIFIER);
	out->ip = optional_u64(&fixed, type & SAMPLE_IP);
	optional_u64(&fixed, type & SAMPLE_TID);
	optional_u64(&fixed, type & SAMPLE_TIME);
	out->address = optional_u64(&fixed, type & SAMPLE_ADDR);
	if (type & SAMPLE_READ)
		counter_values_read(&c, attr->read_format);
	if (type & SAMPLE_CALLCHAIN)
		out->chain = cursor_array(&c, cursor_u64(&c), FIELD_SIZE);
	if (type & SAMPLE_RAW)
		out->raw = cursor_bytes(&c, cursor_u32(&c));
	if (type & SAMPLE_BRANCH_STACK)
		read_branches(&c, attr->branch_sample_type, out);
	if (type & SAMPLE_REGS_USER)
		read_registers(&c, attr->sample_regs_user, &out->user_registers);
	if (type & SAMPLE_STACK_USER)
		read_stack(&c, out);
	read_weight(&c, type, out);
	out->data_source = optional_u64(&c, type & SAMPLE_DATA_SRC);
	out->transaction = optional_u64(&c, type & SAMPLE_TRANSACTION);
	if (type & SAMPLE_REGS_INTR)
		read_registers(&c, attr->sample_regs_intr, &out->interrupt_registers);
	out->physical_address = optional_u64(&c, type & SAMPLE_PHYS_ADDR);
	out->cgroup = optional_u64(&c, type & SAMPLE_CGROUP);
	out->data_page_size = optional_u64(&c, type & SAMPLE_DATA_PAGE_SIZE);
	out->code_page_size = optional_u64(&c, type & SAMPLE_CODE_PAGE_SIZE);
	if (type & SAMPLE_AUX)
		cursor_skip(&c, cursor_u64(&c));
	return c;
}

/* Copies a body field by field. From a field that is cut off on, it adds nothing. */
struct stripper {
	struct cursor c;
	const uint8_t *field; /* The start of the one that c has just passed. */
	struct buffer *out;
};

static void keep_field(struct stripper *s)
{
	if (!s->c.overrun)
		buffer_add(s->out, s->field, (size_t)(s->c.pos - s->field));
	s->field = s->c.pos;
}

/* Zeros stand for it: as a count, they say that nothing follows. */
static void blank_field(struct stripper *s, size_t size)
{
	if (!s->c.overrun)
		buffer_add_repeated(s->out, 0, size);
	s->field = s->c.pos;
}

static void keep_words(struct stripper *s, uint64_t fields)
{
	for (; fields; fields &= fields - 1) {
		cursor_skip(&s->c, FIELD_SIZE);
		keep_field(s);
	}
}

static void blank_words(struct stripper *s, uint64_t fields)
{
	cursor_skip(&s->c, size_of_fields(fields));
	blank_field(s, size_of_fields(fields));
}

static void blank_counters(struct stripper *s, uint64_t format)
{
	uint64_t times = READ_TIME_ENABLED | READ_TIME_RUNNING;

	counter_values_read(&s->c, format);
	blank_field(s, format & READ_GROUP ? size_of_fields(format & (READ_GROUP | times))
					   : (size_t)(s->c.pos - s->field));
}

void sample_add_stripped(struct buffer *out, const struct event *event, struct bytes body)
{
	const struct event_attr *attr = &event->attr;
	struct stripper s = { cursor_over(body, event->swap), body.data, out };
	uint64_t type = attr->sample_type;
	struct sample unused;

	blank_words(&s, type & (SAMPLE_IDENTIFIER | SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME));
	keep_words(&s, type & SAMPLE_ADDR);
	blank_words(&s, type & (SAMPLE_ID | SAMPLE_STREAM_ID | SAMPLE_CPU | SAMPLE_PERIOD));
	if (type & SAMPLE_READ)
		blank_counters(&s, attr->read_format);
	if (type & SAMPLE_CALLCHAIN)
		cursor_array(&s.c, cursor_u64(&s.c), FIELD_SIZE);
	blank_field(&s, size_of_fields(type & SAMPLE_CALLCHAIN));
	if (type & SAMPLE_RAW)
		cursor_skip(&s.c, cursor_u32(&s.c));
	keep_field(&s);
	if (type & SAMPLE_BRANCH_STACK)
		read_branches(&s.c, attr->branch_sample_type, &unused);
	keep_field(&s);
	if (type & SAMPLE_REGS_USER)
		read_registers(&s.c, attr->sample_regs_user, &unused.user_registers);
	if (type & SAMPLE_STACK_USER)
		read_stack(&s.c, &unused);
	blank_field(&s, size_of_fields(type & (SAMPLE_REGS_USER | SAMPLE_STACK_USER)));
	keep_words(&s, (type & (SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT)) != 0);
	keep_words(&s, type & (SAMPLE_DATA_SRC | SAMPLE_TRANSACTION));
	if (type & SAMPLE_REGS_INTR)
		read_registers(&s.c, attr->sample_regs_intr, &unused.interrupt_registers);
	blank_field(&s, size_of_fields(type & SAMPLE_REGS_INTR));
	keep_words(&s, type & (SAMPLE_PHYS_ADDR | SAMPLE_CGROUP | SAMPLE_DATA_PAGE_SIZE |
			       SAMPLE_CODE_PAGE_SIZE));
	if (type & SAMPLE_AUX)
		cursor_skip(&s.c, cursor_u64(&s.c));
	blank_field(&s, size_of_fields(type & SAMPLE_AUX));
}

bool sample_is_exact(const struct event *event, struct bytes body)
{
	struct sample sample;
	struct cursor c = read_fields(event, body, &sample);

	return !c.overrun && cursor_left(&c) < FIELD_SIZE;
}

static bool chain_ends_deferred(struct bytes chain, bool swap, uint64_t *cookie)
{
	struct cursor c;

	if (chain.size < DEFERRAL_SIZE)
		return false;
	c = cursor_at(chain, chain.size - DEFERRAL_SIZE, swap);
	if (cursor_u64(&c) != CHAIN_USER_DEFERRED)
		return false;
	*cookie = cursor_u64(&c);
	return true;
}

bool sample_deferral_cookie(const struct sample_record *record, uint64_t *cookie)
{
	struct sample sample;

	read_fields(record->writer, record->body, &sample);
	return chain_ends_deferred(sample.chain, record->writer->swap, cookie);
}

/* The raw data of an off-CPU sample: pid, tid, period, call chain, cgroup. */
static void read_off_cpu_stack(bool swap, struct sample *sample)
{
	struct cursor c = cursor_at(sample->raw, 2 * FIELD_SIZE, swap), leaf;

	sample->chain = cursor_array(&c, cursor_u64(&c), FIELD_SIZE);
	sample->cgroup = cursor_u64(&c);
	leaf = cursor_at(sample->chain, FIELD_SIZE, swap);
	sample->ip = cursor_u64(&leaf);
	sample->raw = (struct bytes){ 0 };
}

void sample_apply_off_cpu(struct record *record)
{
	struct sample sample;
	struct cursor c;

	read_fields(record->event, record->sample.body, &sample);
	if (sample.raw.size < 2 * FIELD_SIZE)
		return;
	c = cursor_over(sample.raw, record->event->swap);
	record->pid = (int32_t)cursor_u32(&c);
	record->tid = (int32_t)cursor_u32(&c);
	record->sample.period = cursor_u64(&c);
	record->mode = CPU_MODE_USER;
}

bool sample_decode(const struct event *event, const struct sample_record *record,
		   struct sample *out)
{
	const struct event *writer = record->writer ? record->writer : event;
	bool is_whole = !read_fields(writer, record->body, out).overrun;
	uint64_t cookie;

	if (writer->is_off_cpu && out->raw.size >= 2 * FIELD_SIZE)
		read_off_cpu_stack(writer->swap, out);
	if (chain_ends_deferred(out->chain, writer->swap, &cookie))
		out->chain.size -= DEFERRAL_SIZE;
	out->deferred_chain = record->deferred_chain;
	return is_whole;
}

/* A bit field that starts this far into a word, as the recording's compiler lays it out. */
static unsigned bit_field(const struct event *event, uint64_t word, unsigned first, unsigned width)
{
	return (unsigned)(word >> (event->big_endian ? 64 - first - width : first)) &
	       ((1U << width) - 1);
}

struct branch sample_branch(const struct event *event, const struct sample *sample, size_t index)
{
	struct cursor c = cursor_at(sample->branches, index * BRANCH_ENTRY_SIZE, event->swap);
	uint64_t from = cursor_u64(&c), to = cursor_u64(&c), flags = cursor_u64(&c);

	return (struct branch){
		.from = from,
		.to = to,
		.is_mispredicted = bit_field(event, flags, 0, 1),
		.is_predicted = bit_field(event, flags, 1, 1),
		.in_transaction = bit_field(event, flags, 2, 1),
		.is_abort = bit_field(event, flags, 3, 1),
		.cycles = (uint16_t)bit_field(event, flags, 4, 16),
		.type = (uint8_t)bit_field(event, flags, 20, 4),
		.speculation = (uint8_t)bit_field(event, flags, 24, 2),
		.extended_type = (uint8_t)bit_field(event, flags, 26, 4),
	};
}

uint64_t sample_branch_counters(const struct event *event, const struct sample *sample,
				size_t index)
{
	struct bytes all = { sample->branch_counters,
			     sample->branch_counters ? sample->branch_count * FIELD_SIZE : 0 };
	struct cursor c = cursor_at(all, index * FIELD_SIZE, event->swap);

	return cursor_u64(&c);
}
