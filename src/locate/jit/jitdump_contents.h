/* What a jitdump holds, once it is parsed. */
#pragma once

#include "base/arena.h"
#include "base/cursor.h"
#include "base/vector.h"

struct jit_function {
	/* Unique in the dump: start, unless other code was there at another time. */
	uint64_t address;
	uint64_t start; /* Where it was first put. */
	const char *name;
	struct bytes code;
	struct bytes lines; /* Undecoded. */
	const char *script; /* Set only if the file names in lines are garbled. */
	size_t number;	    /* In the order of the file. */
};

/* From this time on, a function is at this place. */
struct jit_load {
	uint64_t time, start, size;
	uint64_t address; /* The function's. */
	int32_t pid;	  /* A forked child may go on writing to its parent's dump. */
	bool is_shared;	  /* Another load overlaps it. */
};

/* Zeroed means empty. */
struct jitdump {
	bool swap;
	bool counts_cycles; /* Its times are not nanoseconds. */
	bool is_cut;
	bool is_from_v8;
	bool has_shifted_lines;
	VECTOR(struct jit_function) functions; /* By address. */
	VECTOR(struct jit_load) loads;	       /* By time. */
	struct arena scripts;
};
