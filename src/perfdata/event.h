#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/cursor.h"
#include "base/vector.h"

/* The bits of sample_type. */
enum sample_field {
	SAMPLE_IP = 1 << 0,
	SAMPLE_TID = 1 << 1,
	SAMPLE_TIME = 1 << 2,
	SAMPLE_ADDR = 1 << 3,
	SAMPLE_READ = 1 << 4,
	SAMPLE_CALLCHAIN = 1 << 5,
	SAMPLE_ID = 1 << 6,
	SAMPLE_CPU = 1 << 7,
	SAMPLE_PERIOD = 1 << 8,
	SAMPLE_STREAM_ID = 1 << 9,
	SAMPLE_RAW = 1 << 10,
	SAMPLE_BRANCH_STACK = 1 << 11,
	SAMPLE_REGS_USER = 1 << 12,
	SAMPLE_STACK_USER = 1 << 13,
	SAMPLE_WEIGHT = 1 << 14,
	SAMPLE_DATA_SRC = 1 << 15,
	SAMPLE_IDENTIFIER = 1 << 16,
	SAMPLE_TRANSACTION = 1 << 17,
	SAMPLE_REGS_INTR = 1 << 18,
	SAMPLE_PHYS_ADDR = 1 << 19,
	SAMPLE_AUX = 1 << 20,
	SAMPLE_CGROUP = 1 << 21,
	SAMPLE_DATA_PAGE_SIZE = 1 << 22,
	SAMPLE_CODE_PAGE_SIZE = 1 << 23,
	SAMPLE_WEIGHT_STRUCT = 1 << 24,
};

enum event_type {
	EVENT_HARDWARE,
	EVENT_SOFTWARE,
	EVENT_TRACEPOINT,
	EVENT_HARDWARE_CACHE,
	EVENT_RAW,
	EVENT_BREAKPOINT,
};

/* The bits of read_format. */
enum read_field {
	READ_TIME_ENABLED = 1 << 0,
	READ_TIME_RUNNING = 1 << 1,
	READ_ID = 1 << 2,
	READ_GROUP = 1 << 3,
	READ_LOST = 1 << 4,
};

/* Bits of branch_sample_type. */
enum branch_option {
	BRANCH_ANY = 1 << 3,
	BRANCH_CHOSEN_KINDS = 0x3ff << 4, /* Each of these asks for one kind, such as calls. */
	BRANCH_CALL_STACK = 1 << 11,
	BRANCH_HARDWARE_INDEX = 1 << 17,
	BRANCH_COUNTERS = 1 << 19,
};

/* Bit numbers in an attr's flags. */
enum attr_flag {
	ATTR_INHERIT = 1,
	ATTR_EXCLUDE_USER = 4,
	ATTR_EXCLUDE_KERNEL = 5,
	ATTR_EXCLUDE_HYPERVISOR = 6,
	ATTR_FREQUENCY = 10,
	ATTR_ENABLE_ON_EXEC = 12,
	ATTR_PRECISE_IP = 15, /* Two bits. */
	ATTR_SAMPLE_ID_ALL = 18,
	ATTR_EXCLUDE_HOST = 19,
	ATTR_EXCLUDE_GUEST = 20,
	ATTR_USE_CLOCK_ID = 25,
	ATTR_CONTEXT_SWITCH = 26,
	ATTR_DEFER_CALLCHAIN = 38,
};

/* What was asked of the kernel: the fields of perf_event_attr. */
struct event_attr {
	uint32_t type;
	uint64_t config;
	uint64_t sample_period; /* Or the frequency. */
	uint64_t sample_type, read_format, branch_sample_type;
	uint64_t sample_regs_user, sample_regs_intr;
	uint32_t sample_stack_user;
	uint32_t size;
	uint64_t flags; /* Numbered as on a little-endian machine. */
	uint32_t wakeup_events, breakpoint_type;
	uint64_t config1, config2, config3, signal_data;
	int32_t clock_id;
	uint32_t aux_watermark, aux_sample_size;
	uint16_t sample_max_stack;
};

static inline bool attr_has(const struct event_attr *attr, enum attr_flag flag)
{
	return attr->flags >> flag & 1;
}

static inline unsigned attr_precision(const struct event_attr *attr)
{
	return attr->flags >> ATTR_PRECISE_IP & 3;
}

/* Where an event's fields lie, in bytes. */
struct event_layout {
	uint8_t tid, time, cpu, period; /* From the start of a sample's body. */
	uint8_t fixed_size;		/* Of the fields up to the period. */
	uint8_t trailer_size;		/* Of the ids that end its other records. */
};

/* One of the things that were counted. It lasts as long as its recording. */
struct event {
	size_t index;
	const char *name;
	struct event_attr attr;
	struct bytes recorded_attr; /* What that was parsed from. */
	bool swap;		    /* The byte order of its samples. */
	bool is_dummy;		    /* It only carries mappings and task records. */
	bool has_lbr_call_stack;    /* Its branch stack is the user call stack. */
	const struct event *leader; /* Of its group; itself if it is in none. */
	size_t group_size;	    /* On a leader: 1, or the members with itself. */
	const char *group_name;	    /* On a leader; NULL for an anonymous group. */
	bool big_endian;
	bool is_off_cpu; /* A BPF program wrote its samples, with the real fields in the raw data.
			  */
	bool is_thread_time; /* It was not recorded: its samples are stretches of a thread's life.
			      */
	bool has_plain_samples; /* Each record is one sample, whole and true as it stands. */
	struct event_layout layout;
	VECTOR(uint64_t) ids;
};
