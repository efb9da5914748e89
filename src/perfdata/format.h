/* The numbers of the perf.data format, and the frame around each record. */
#pragma once

#include "base/cursor.h"
#include "base/prefetch.h"

enum record_type {
	TYPE_MMAP = 1,
	TYPE_LOST = 2,
	TYPE_COMM = 3,
	TYPE_EXIT = 4,
	TYPE_THROTTLE = 5,
	TYPE_UNTHROTTLE = 6,
	TYPE_FORK = 7,
	TYPE_SAMPLE = 9,
	TYPE_MMAP2 = 10,
	TYPE_LOST_SAMPLES = 13,
	TYPE_SWITCH = 14,
	TYPE_SWITCH_CPU_WIDE = 15,
	TYPE_NAMESPACES = 16,
	TYPE_KSYMBOL = 17,
	TYPE_BPF_EVENT = 18,
	TYPE_CGROUP = 19,
	TYPE_TEXT_POKE = 20,
	TYPE_CALLCHAIN_DEFERRED = 22,
	TYPE_LAST_KERNEL = TYPE_CALLCHAIN_DEFERRED,

	/* The recorder writes these itself. They have no time. */
	TYPE_ATTR = 64,
	TYPE_FIRST_TOOL = TYPE_ATTR,
	TYPE_EVENT_TYPE = 65,
	TYPE_TRACING_DATA = 66,
	TYPE_BUILD_ID = 67,
	TYPE_FINISHED_ROUND = 68,
	TYPE_AUXTRACE = 71,
	TYPE_EVENT_UPDATE = 78,
	TYPE_FEATURE = 80,
	TYPE_COMPRESSED = 81,
	TYPE_COMPRESSED2 = 83,
	TYPE_LIMIT = 87,

	TYPE_SIMPLEPERF_KERNEL_SYMBOL = 32769,
	TYPE_FIRST_SIMPLEPERF = TYPE_SIMPLEPERF_KERNEL_SYMBOL,
	TYPE_SIMPLEPERF_DSO = 32770,
	TYPE_SIMPLEPERF_SYMBOL = 32771,
	TYPE_SIMPLEPERF_SPLIT = 32772,
	TYPE_SIMPLEPERF_SPLIT_END = 32773,
	TYPE_SIMPLEPERF_EVENT_ID = 32774,
	TYPE_SIMPLEPERF_TRACING_DATA = 32777,
	TYPE_LAST_SIMPLEPERF = 32778,
};

/* A bit's meaning depends on the record's type. */
enum record_misc {
	MISC_MODE_MASK = 7,
	MISC_MMAP_TIMED_OUT = 1 << 12,
	MISC_MMAP_DATA = 1 << 13,
	MISC_COMM_EXEC = 1 << 13,
	MISC_FORK_SYNTHESIZED = 1 << 13,
	MISC_SWITCH_OUT = 1 << 13,
	MISC_SWITCH_PREEMPTED = 1 << 14,
	MISC_MMAP_BUILD_ID = 1 << 14,
	MISC_BUILD_ID_SIZE = 1 << 15,
	MISC_LOST_BY_FILTER = 1 << 15,
};

/* How FEATURE_VERSION starts in a recording that reperf has exported. */
#define EXPORT_VERSION_PREFIX "reperf "

enum feature {
	FEATURE_TRACING_DATA = 1,
	FEATURE_BUILD_ID,
	FEATURE_HOSTNAME,
	FEATURE_OS_RELEASE,
	FEATURE_VERSION,
	FEATURE_ARCH,
	FEATURE_CPU_COUNT,
	FEATURE_CPU_DESCRIPTION,
	FEATURE_CPU_ID,
	FEATURE_TOTAL_MEMORY,
	FEATURE_COMMAND_LINE,
	FEATURE_EVENT_DESCRIPTIONS,
	FEATURE_CPU_TOPOLOGY,
	FEATURE_NUMA_TOPOLOGY,
	FEATURE_BRANCH_STACK,
	FEATURE_PMU_MAPPINGS,
	FEATURE_GROUPS,
	FEATURE_AUXTRACE,
	FEATURE_STAT,
	FEATURE_CACHE,
	FEATURE_SAMPLE_TIME,
	FEATURE_MEMORY_TOPOLOGY,
	FEATURE_CLOCK_ID,
	FEATURE_DIRECTORY,
	FEATURE_BPF_PROGRAMS,
	FEATURE_BPF_BTF,
	FEATURE_COMPRESSED,
	FEATURE_CPU_PMU_CAPABILITIES,
	FEATURE_CLOCK_DATA,
	FEATURE_HYBRID_TOPOLOGY,
	FEATURE_PMU_CAPABILITIES,

	FEATURE_SIMPLEPERF_FILE = 128,
	FEATURE_SIMPLEPERF_META_INFO = 129,
	FEATURE_SIMPLEPERF_FILE2 = 132,
	FEATURE_SIMPLEPERF_INIT_MAP = 134,
	FEATURE_LIMIT = 256,
};

#define ALWAYS_INLINE __attribute__((always_inline)) static inline

#define RECORD_HEADER_SIZE 8
#define SECTION_SIZE 16 /* An offset in the file, and a size. */
#define FIELD_SIZE sizeof(uint64_t)

struct raw_record {
	uint32_t type;
	uint16_t misc;
	uint32_t size; /* With the header. */
	const uint8_t *start;
};

static inline bool type_is_simpleperf(uint32_t type)
{
	return type >= TYPE_FIRST_SIMPLEPERF && type <= TYPE_LAST_SIMPLEPERF;
}

/* For these three, the caller has checked that the bytes are there. */
ALWAYS_INLINE uint32_t u32_at(const uint8_t *field, bool swap)
{
	struct cursor c = { field, field + sizeof(uint32_t), swap, false };

	return cursor_u32(&c);
}

ALWAYS_INLINE uint64_t u64_at(const uint8_t *field, bool swap)
{
	struct cursor c = { field, field + sizeof(uint64_t), swap, false };

	return cursor_u64(&c);
}

ALWAYS_INLINE struct raw_record kernel_record_at(const uint8_t *start, bool swap)
{
	struct cursor c = { start, start + RECORD_HEADER_SIZE, swap, false };
	struct raw_record raw = { .start = start };

	raw.type = cursor_u32(&c);
	raw.misc = cursor_u16(&c);
	raw.size = cursor_u16(&c);
	return raw;
}

/* For a record of any type. */
static inline struct raw_record raw_record_at(const uint8_t *start, bool swap)
{
	struct raw_record raw = kernel_record_at(start, swap);

	if (type_is_simpleperf(raw.type))
		raw.size |= (uint32_t)raw.misc << 16;
	return raw;
}

/*
 * Each header says where the next one is, so a walk waits for memory at every step. Among small
 * records, this fetches everything that lies distance bytes ahead. Large ones tend to be of one
 * size, which gives a good guess at a later header.
 */
static inline void raw_record_prefetch(const struct raw_record *raw, size_t distance)
{
	const size_t line = 64, lines = 4, records_ahead = 6;

	if (raw->size > 2 * lines * line) {
		prefetch_at(raw->start, records_ahead * raw->size);
		return;
	}
	for (size_t i = 0; i < lines; i++)
		prefetch_at(raw->start, distance + i * line);
}

static inline struct cursor raw_record_body(const struct raw_record *raw, bool swap)
{
	return (struct cursor){ raw->start + RECORD_HEADER_SIZE, raw->start + raw->size, swap,
				false };
}

/* The next count items, or none if fewer are left. */
static inline struct bytes cursor_array(struct cursor *c, uint64_t count, size_t item_size)
{
	return cursor_bytes(c, count > UINT32_MAX ? UINT64_MAX : count * item_size);
}

static inline struct bytes cursor_rest(struct cursor *c)
{
	return cursor_bytes(c, cursor_left(c));
}

/* A feature's string: a length, then the text and its padding. */
static inline const char *cursor_sized_string(struct cursor *c)
{
	return bytes_string(cursor_bytes(c, cursor_u32(c)), 0);
}

/* As perf spells it, without PERF_RECORD_; NULL for an unknown type. */
const char *record_type_name(uint32_t type);
