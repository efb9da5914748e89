#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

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

/* What was asked of the kernel: the fields of perf_event_attr. */
struct event_attr {
	uint32_t type;
	uint64_t config;
	uint64_t sample_period; /* Or the frequency. */
	uint64_t sample_type, read_format, branch_sample_type;
	uint64_t sample_regs_user, sample_regs_intr;
	uint32_t sample_stack_user;
};

/* One of the things that were counted. It lasts as long as its recording. */
struct event {
	size_t index;
	const char *name;
	struct event_attr attr;
	bool swap;		    /* The byte order of its samples. */
	bool is_dummy;		    /* It only carries mappings and task records. */
	bool has_lbr_call_stack;    /* Its branch stack is the user call stack. */
	const struct event *leader; /* Of its group; itself if it is in none. */
	size_t group_size;	    /* On a leader: 1, or the members with itself. */
	const char *group_name;	    /* On a leader; NULL for an anonymous group. */
};
