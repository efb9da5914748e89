/* Which fields `script` prints for each event: perf's defaults, and its -F grammar. */
#pragma once

#include "base/error.h"
#include "perfdata/recording.h"

enum script_field {
	FIELD_COMM = 1 << 0,
	FIELD_PID = 1 << 1,
	FIELD_TID = 1 << 2,
	FIELD_CPU = 1 << 3,
	FIELD_MISC = 1 << 4,
	FIELD_TIME = 1 << 5,
	FIELD_PERIOD = 1 << 6,
	FIELD_EVENT = 1 << 7,
	FIELD_TRACE = 1 << 8,
	FIELD_ADDR = 1 << 9,
	FIELD_WEIGHT = 1 << 10,
	FIELD_IP = 1 << 11,
	FIELD_SYM = 1 << 12,
	FIELD_SYMOFF = 1 << 13,
	FIELD_DSO = 1 << 14,
	FIELD_DSOFF = 1 << 15,
	FIELD_SRCLINE = 1 << 16,
	FIELD_SRCCODE = 1 << 17,
	FIELD_IREGS = 1 << 18,
	FIELD_UREGS = 1 << 19,
	FIELD_BRSTACK = 1 << 20,
	FIELD_BRSTACKSYM = 1 << 21,
	FIELD_BRSTACKOFF = 1 << 22,
	FIELD_PHYS_ADDR = 1 << 23,
	FIELD_UNWIND = 1 << 24,
	FIELD_DATA_SRC = 1 << 25,
	FIELD_INS_LAT = 1 << 26,
	FIELD_RETIRE_LAT = 1 << 27,
	FIELD_DATA_PAGE_SIZE = 1 << 28,
	FIELD_CODE_PAGE_SIZE = 1 << 29,
	FIELD_TOD = 1 << 30,
	FIELD_CGROUP = 1ULL << 31,
	FIELD_INSN = 1ULL << 32,
	FIELD_INSNLEN = 1ULL << 33,
	FIELD_DISASM = 1ULL << 34,
	FIELD_BRSTACKINSN = 1ULL << 35,
	FIELD_BRSTACKINSNLEN = 1ULL << 36,
	FIELD_BRSTACKDISASM = 1ULL << 37,
	FIELD_BRCNTR = 1ULL << 38,
	FIELD_FLAGS = 1ULL << 39,
	FIELD_BPF_OUTPUT = 1ULL << 40,
};

/* Any of these lists the instructions that ran before a sample. */
#define EXECUTION_FIELDS (FIELD_BRSTACKINSN | FIELD_BRSTACKINSNLEN | FIELD_BRSTACKDISASM)

#define FIELD_EVENT_TYPES (EVENT_BREAKPOINT + 2) /* The last is for all other types. */

struct field_choice {
	bool is_list;
	uint64_t added, removed;
};

/* Zeroed means the defaults. */
struct script_fields {
	struct field_choice by_type[FIELD_EVENT_TYPES];
};

/* Applies one -F: "[TYPE:]a,b" or "[TYPE:]+a,-b". */
bool script_fields_parse(struct script_fields *fields, const char *text, struct error *err);
uint64_t script_fields_of(const struct script_fields *fields, const struct event *event,
			  bool shows_stack);
/* Whether a field that describes an address was asked for, but no address. */
bool script_fields_lack_address(const struct script_fields *fields, const struct event *event);
/* Fails if a field was asked for that no event recorded. */
bool script_fields_check(const struct script_fields *fields, const struct recording_info *info,
			 struct error *err);
