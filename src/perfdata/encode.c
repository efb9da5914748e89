#include "perfdata/encode.h"

#include "perfdata/file_header.h"
#include "perfdata/tracing_data.h"

#define BUILD_ID_PADDING 3
#define NAME_ALIGNMENT 64
#define FEATURES_OF_PERF 64
#define ATTR_EXCLUDE_KERNEL_CHAIN 21
#define ATTR_EXCLUDE_USER_CHAIN 22
#define ATTR_DEFER_OUTPUT 39
#define DROPPED_FIELDS \
	(SAMPLE_READ | SAMPLE_REGS_USER | SAMPLE_STACK_USER | SAMPLE_REGS_INTR | SAMPLE_AUX)
/* Of the fields that follow the chain and have a fixed size, with the counts of those that do not.
 */
#define MOST_TRAILING_BYTES (10 * FIELD_SIZE)

/* Offsets in perf_event_attr. */
enum attr_place {
	PLACE_TYPE = 0,
	PLACE_SIZE = 4,
	PLACE_SAMPLE_TYPE = 24,
	PLACE_FLAGS = 40,
	PLACE_BRANCH_TYPE = 72,
	PLACE_USER_REGISTERS = 80,
	PLACE_STACK_SIZE = 88,
	PLACE_INTERRUPT_REGISTERS = 96,
	PLACE_END = 104,
};

struct encoder {
	struct buffer *out;
	bool big_endian;
};

static void set_number(struct encoder e, size_t at, uint64_t number, size_t size)
{
	for (size_t i = 0; i < size; i++)
		e.out->data[at + (e.big_endian ? size - 1 - i : i)] = (char)(number >> 8 * i);
}

static void add_number(struct encoder e, uint64_t number, size_t size)
{
	buffer_add_repeated(e.out, 0, size);
	set_number(e, e.out->size - size, number, size);
}

static void add_word(struct encoder e, uint64_t word)
{
	word = needs_swap(e.big_endian) ? bswap_64(word) : word;
	buffer_add(e.out, &word, sizeof(word));
}

static void add_word_if(struct encoder e, uint64_t is_wanted, uint64_t word)
{
	if (is_wanted)
		add_word(e, word);
}

static void pad_from(struct encoder e, size_t start, size_t alignment)
{
	buffer_add_repeated(e.out, 0, -(e.out->size - start) % alignment);
}

/* Returns where it starts, for end_record(). */
static size_t begin_record(struct encoder e, uint32_t type, uint16_t misc)
{
	add_number(e, type, sizeof(type));
	add_number(e, misc, sizeof(misc));
	add_number(e, 0, sizeof(uint16_t));
	return e.out->size - RECORD_HEADER_SIZE;
}

/* One that is too large is taken back. */
static void end_record(struct encoder e, size_t start)
{
	if (e.out->size - start > UINT16_MAX)
		e.out->size = start;
	else
		set_number(e, start + RECORD_HEADER_SIZE - sizeof(uint16_t), e.out->size - start,
			   sizeof(uint16_t));
}

static uint64_t sample_type_of(const struct event *event)
{
	uint64_t dropped = DROPPED_FIELDS | (event->has_lbr_call_stack ? SAMPLE_BRANCH_STACK : 0);

	return (event->attr.sample_type & ~dropped) | SAMPLE_CALLCHAIN | SAMPLE_PERIOD;
}

static void add_leading_fields(struct encoder e, const struct record *record,
			       const struct sample *sample, uint64_t type)
{
	uint64_t id = record->event->ids.count ? record->event->ids.items[0] : 0;

	add_word_if(e, type & SAMPLE_IDENTIFIER, id);
	add_word_if(e, type & SAMPLE_IP, sample->ip);
	if (type & SAMPLE_TID) {
		add_number(e, (uint32_t)record->pid, sizeof(uint32_t));
		add_number(e, (uint32_t)record->tid, sizeof(uint32_t));
	}
	add_word_if(e, type & SAMPLE_TIME, record->time);
	add_word_if(e, type & SAMPLE_ADDR, sample->address);
	add_word_if(e, type & SAMPLE_ID, id);
	add_word_if(e, type & SAMPLE_STREAM_ID, id);
	if (type & SAMPLE_CPU) {
		add_number(e, record->cpu, sizeof(uint32_t));
		add_number(e, 0, sizeof(uint32_t));
	}
	add_word(e, record->sample.period);
}

static void add_trailing_fields(struct encoder e, const struct sample *sample, uint64_t type)
{
	if (type & SAMPLE_RAW) {
		size_t start = e.out->size;

		add_number(e, 0, sizeof(uint32_t));
		buffer_add(e.out, sample->raw.data, sample->raw.size);
		pad_from(e, start, FIELD_SIZE);
		set_number(e, start, e.out->size - start - sizeof(uint32_t), sizeof(uint32_t));
	}
	if (type & SAMPLE_BRANCH_STACK) {
		add_word(e, sample->branch_count);
		buffer_add(e.out, sample->branches.data, sample->branches.size);
	}
	add_word_if(e, type & (SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT),
		    sample->weight | (uint64_t)sample->instruction_latency << 32 |
			    (uint64_t)sample->retire_latency << 48);
	add_word_if(e, type & SAMPLE_DATA_SRC, sample->data_source);
	add_word_if(e, type & SAMPLE_TRANSACTION, sample->transaction);
	add_word_if(e, type & SAMPLE_PHYS_ADDR, sample->physical_address);
	add_word_if(e, type & SAMPLE_CGROUP, sample->cgroup);
	add_word_if(e, type & SAMPLE_DATA_PAGE_SIZE, sample->data_page_size);
	add_word_if(e, type & SAMPLE_CODE_PAGE_SIZE, sample->code_page_size);
}

void encode_sample(struct buffer *out, const struct record *record, const struct sample *sample,
		   const uint64_t *chain, size_t chain_size)
{
	struct encoder e = { out, record->event->big_endian };
	uint64_t type = sample_type_of(record->event);
	size_t start = begin_record(e, TYPE_SAMPLE, (uint16_t)record->mode), taken;

	add_leading_fields(e, record, sample, type);
	taken = out->size - start + sample->raw.size + sample->branches.size + MOST_TRAILING_BYTES;
	chain_size = MIN(chain_size, (UINT16_MAX - MIN(taken, UINT16_MAX)) / FIELD_SIZE);
	add_word(e, chain_size);
	for (size_t i = 0; i < chain_size; i++)
		add_word(e, chain[i]);
	add_trailing_fields(e, sample, type);
	end_record(e, start);
}

void encode_round(struct buffer *out, const struct recording_info *info)
{
	struct encoder e = { out, info->big_endian };

	end_record(e, begin_record(e, TYPE_FINISHED_ROUND, 0));
}

static struct bytes attr_bytes(const struct event *event)
{
	struct bytes bytes = bytes_slice(event->recorded_attr, 0, event->attr.size);

	while (bytes.size && !bytes.data[bytes.size - 1])
		bytes.size--;
	return bytes;
}

/* A file gives all its events the same room. An older perf refuses more than it knows of. */
static size_t attr_size_of(const struct recording_info *info)
{
	size_t size = PLACE_END;

	vector_for_each(event, &info->events)
		size = MAX(size, attr_bytes(*event).size);
	return size + -size % FIELD_SIZE;
}

static void clear_flag(struct encoder e, size_t attr, unsigned flag)
{
	uint8_t *byte = (uint8_t *)e.out->data + attr + PLACE_FLAGS + flag / 8;

	*byte &= (uint8_t) ~(e.big_endian ? 0x80U >> flag % 8 : 1U << flag % 8);
}

static void add_attr(struct encoder e, const struct recording_info *info, const struct event *event,
		     size_t size)
{
	struct bytes recorded = attr_bytes(event);
	uint64_t type = sample_type_of(event), branch_type = event->attr.branch_sample_type;
	size_t attr = e.out->size;

	buffer_add(e.out, recorded.data, recorded.size);
	buffer_add_repeated(e.out, 0, size - recorded.size);
	branch_type &= ~(uint64_t)(BRANCH_HARDWARE_INDEX | BRANCH_COUNTERS);
	/* perf refuses a tracepoint without its format, which simpleperf may not have stored. */
	if (event->attr.type == EVENT_TRACEPOINT && !info->tracing_data.size)
		set_number(e, attr + PLACE_TYPE, EVENT_RAW, sizeof(uint32_t));
	set_number(e, attr + PLACE_SIZE, size, sizeof(uint32_t));
	set_number(e, attr + PLACE_SAMPLE_TYPE, type, FIELD_SIZE);
	set_number(e, attr + PLACE_BRANCH_TYPE, type & SAMPLE_BRANCH_STACK ? branch_type : 0,
		   FIELD_SIZE);
	set_number(e, attr + PLACE_USER_REGISTERS, 0, FIELD_SIZE);
	set_number(e, attr + PLACE_STACK_SIZE, 0, sizeof(uint32_t));
	set_number(e, attr + PLACE_INTERRUPT_REGISTERS, 0, FIELD_SIZE);
	clear_flag(e, attr, ATTR_EXCLUDE_KERNEL_CHAIN);
	clear_flag(e, attr, ATTR_EXCLUDE_USER_CHAIN);
	clear_flag(e, attr, ATTR_DEFER_CALLCHAIN);
	clear_flag(e, attr, ATTR_DEFER_OUTPUT);
}

static void add_ids(struct encoder e, const struct event *event)
{
	vector_for_each(id, &event->ids)
		add_word(e, *id);
}

static void add_padded_text(struct encoder e, const char *text)
{
	size_t start = e.out->size;

	buffer_add(e.out, text, strlen(text) + 1);
	pad_from(e, start, NAME_ALIGNMENT);
}

static void add_sized_text(struct encoder e, const char *text)
{
	size_t start = e.out->size;

	add_number(e, 0, sizeof(uint32_t));
	add_padded_text(e, text);
	set_number(e, start, e.out->size - start - sizeof(uint32_t), sizeof(uint32_t));
}

/* type is 0 in a file's table. */
static void add_build_ids(struct encoder e, const struct recording_info *info, uint32_t type)
{
	vector_for_each(entry, &info->build_ids) {
		size_t start = begin_record(e, type, (uint16_t)(entry->mode | MISC_BUILD_ID_SIZE));

		add_number(e, UINT32_MAX, sizeof(uint32_t)); /* The host, and no guest. */
		buffer_add(e.out, entry->id.bytes, entry->id.size);
		buffer_add_repeated(e.out, 0, BUILD_ID_MAX_SIZE - entry->id.size);
		add_number(e, entry->id.size, 1);
		add_number(e, 0, BUILD_ID_PADDING);
		add_padded_text(e, entry->path);
		if (type)
			pad_from(e, start, FIELD_SIZE);
		end_record(e, start);
	}
}

static void add_event_descriptions(struct encoder e, const struct recording_info *info)
{
	size_t attr_size = attr_size_of(info);

	add_number(e, info->events.count, sizeof(uint32_t));
	add_number(e, attr_size, sizeof(uint32_t));
	vector_for_each(event, &info->events) {
		add_attr(e, info, *event, attr_size);
		add_number(e, (*event)->ids.count, sizeof(uint32_t));
		add_sized_text(e, (*event)->name);
		add_ids(e, *event);
	}
}

static bool has_feature(const struct recording_info *info, unsigned feature)
{
	switch (feature) {
	case FEATURE_TRACING_DATA:
		return info->tracing_data.size;
	case FEATURE_BUILD_ID:
		return info->build_ids.count;
	case FEATURE_ARCH:
		return info->machine;
	case FEATURE_HOSTNAME: /* perf tells the byte order of the list of features by this one. */
	case FEATURE_VERSION:
	case FEATURE_EVENT_DESCRIPTIONS:
		return true;
	case FEATURE_BRANCH_STACK:
		return info->has_feature[feature] &&
		       (sample_type_of(info->events.items[0]) & SAMPLE_BRANCH_STACK);
	default:
		return info->features[feature].size && feature != FEATURE_AUXTRACE &&
		       feature != FEATURE_DIRECTORY && feature != FEATURE_COMPRESSED;
	}
}

static void add_feature(struct encoder e, const struct recording_info *info, unsigned feature)
{
	if (feature == FEATURE_TRACING_DATA)
		buffer_add(e.out, info->tracing_data.data, info->tracing_data.size);
	else if (feature == FEATURE_BUILD_ID)
		add_build_ids(e, info, 0);
	else if (feature == FEATURE_ARCH)
		add_sized_text(e, info->machine);
	else if (feature == FEATURE_VERSION)
		add_sized_text(e, EXPORT_VERSION_PREFIX REPERF_VERSION);
	else if (feature == FEATURE_HOSTNAME)
		add_sized_text(e, info->hostname ?: "");
	else if (feature == FEATURE_EVENT_DESCRIPTIONS)
		add_event_descriptions(e, info);
	else
		buffer_add(e.out, info->features[feature].data, info->features[feature].size);
}

static void add_magic(struct encoder e, uint64_t header_size)
{
	buffer_add_text(e.out, e.big_endian ? "2ELIFREP" : "PERFILE2");
	add_word(e, header_size);
}

/* The data follows its record, and is no part of it. */
static void add_piped_tracing_data(struct encoder e, struct bytes data)
{
	size_t start = begin_record(e, TYPE_TRACING_DATA, 0);
	struct tracing_data parsed;

	/* perf refuses more padding than it would write itself. */
	tracing_data_parse(data, &parsed);
	data.size = parsed.size ?: data.size;
	tracing_data_free(&parsed);
	add_number(e, data.size + -data.size % FIELD_SIZE, sizeof(uint32_t));
	pad_from(e, start, FIELD_SIZE);
	end_record(e, start);
	buffer_add(e.out, data.data, data.size);
	pad_from(e, start, FIELD_SIZE);
}

void encode_pipe_start(struct buffer *out, const struct recording_info *info)
{
	struct encoder e = { out, info->big_endian };
	size_t attr_size = attr_size_of(info);

	add_magic(e, PIPE_HEADER_SIZE);
	vector_for_each(event, &info->events) {
		size_t start = begin_record(e, TYPE_ATTR, 0);

		add_attr(e, info, *event, attr_size);
		add_ids(e, *event);
		end_record(e, start);
	}
	for (unsigned feature = FEATURE_HOSTNAME; feature < FEATURES_OF_PERF; feature++) {
		size_t start;

		/* perf would take the padding after an older, shorter topology for more of it. */
		if (!has_feature(info, feature) ||
		    (feature == FEATURE_CPU_TOPOLOGY && info->features[feature].size % FIELD_SIZE))
			continue;
		start = begin_record(e, TYPE_FEATURE, 0);
		add_word(e, feature);
		add_feature(e, info, feature);
		pad_from(e, start, FIELD_SIZE);
		end_record(e, start);
	}
	if (info->tracing_data.size)
		add_piped_tracing_data(e, info->tracing_data);
	add_build_ids(e, info, TYPE_BUILD_ID);
}

static uint64_t feature_bits(const struct recording_info *info)
{
	uint64_t bits = 0;

	for (unsigned feature = FEATURE_TRACING_DATA; feature < FEATURES_OF_PERF; feature++)
		bits |= (uint64_t)has_feature(info, feature) << feature;
	return bits;
}

void encode_file_start(struct buffer *out, const struct recording_info *info, uint64_t data_size)
{
	struct encoder e = { out, info->big_endian };
	size_t start = out->size, attr_size = attr_size_of(info), stride = attr_size + SECTION_SIZE;
	uint64_t ids_offset = FILE_HEADER_SIZE, attrs_offset = FILE_HEADER_SIZE;

	vector_for_each(event, &info->events)
		attrs_offset += (*event)->ids.count * FIELD_SIZE;
	add_magic(e, FILE_HEADER_SIZE);
	add_word(e, stride);
	add_word(e, attrs_offset);
	add_word(e, info->events.count * stride);
	add_word(e, attrs_offset + info->events.count * stride);
	add_word(e, data_size);
	buffer_add_repeated(out, 0, SECTION_SIZE); /* Event types, long unused. */
	add_word(e, feature_bits(info));
	buffer_add_repeated(out, 0, start + FILE_HEADER_SIZE - out->size);
	vector_for_each(event, &info->events)
		add_ids(e, *event);
	vector_for_each(event, &info->events) {
		add_attr(e, info, *event, attr_size);
		add_word(e, ids_offset);
		add_word(e, (*event)->ids.count * FIELD_SIZE);
		ids_offset += (*event)->ids.count * FIELD_SIZE;
	}
}

void encode_file_end(struct buffer *out, const struct recording_info *info, uint64_t offset)
{
	struct encoder e = { out, info->big_endian };
	uint64_t bits = feature_bits(info);
	size_t start = out->size, entry = start;

	buffer_add_repeated(out, 0, (size_t)__builtin_popcountll(bits) * SECTION_SIZE);
	for (; bits; bits &= bits - 1, entry += SECTION_SIZE) {
		size_t section = out->size;

		add_feature(e, info, (unsigned)__builtin_ctzll(bits));
		set_number(e, entry, offset + section - start, FIELD_SIZE);
		set_number(e, entry + FIELD_SIZE, out->size - section, FIELD_SIZE);
	}
}
