/*
 * A whole recording as tables of distinct things, which every view but `script` is computed from.
 * Each table is in order of first appearance, whatever the thread count, and an id is an index.
 */
#pragma once

#include "base/buffer.h"
#include "pipeline/session.h"
#include "unwind/frame_name.h"

/* A real function is one symbol. An inlined one is a name in a binary, wherever it was inlined. */
struct function {
	uint32_t id;
	const char *name; /* Demangled. NULL for an unnamed place, which is a function to itself. */
	struct binary *binary;
	const struct symbol *symbol; /* NULL if inlined or unnamed. */
	uint64_t offset;	     /* Of an unnamed place, in the binary. */
	bool is_inlined;
};

/* One function at a location. The line is the instruction's, or that of the inlined call. */
struct level {
	const struct function *function;
	const char *file; /* NULL if unknown. Equal names need not be equal pointers. */
	uint32_t line;
};

/* A distinct frame. */
struct location {
	const struct frame *frame; /* Its binary, offset and kind. */
	uint64_t run_time_address; /* In the first process that had it. */
	uint64_t address;	   /* As in struct frame_name. */
	uint64_t symbol_offset;
	bool has_address;
	uint32_t level_count;
	struct level *levels; /* Innermost first; the last is the real function. */
};

struct stack {
	uint32_t id, depth;
	uint8_t end; /* An enum stack_end. */
	bool is_stitched;
	uint32_t locations[]; /* Leaf first. */
};

/* The samples that are alike in all that was asked for. */
struct tally {
	uint32_t event, task, stack;
	uint32_t leaf; /* The sampled instruction's location, which is nearly always the stack's
			  first. */
	uint32_t cpu;  /* NO_CPU unless asked for. */
	uint8_t mode;  /* An enum cpu_mode. */
	bool is_filtered;
	bool is_mispredicted; /* This and cycles are of a branch. */
	uint16_t cycles;
	uint32_t payload; /* 1 + an index among the payloads; 0 if it has none. */
	uint64_t time;	  /* Rounded down to the quantum; 0 unless asked for. */
	uint64_t samples, period;
};

/* One sample. */
struct moment {
	uint64_t time, period;
	uint32_t tally, cpu;
};

struct entry;

struct profile_options {
	bool stacks; /* Without, nothing is unwound, and a stack is its leaf. */
	/* Each branch is a sample of period 1, whose leaf is its target and whose stack is its
	 * source and target. */
	bool branches;
	enum name_detail detail;
	bool filtered_samples; /* Keep those that task, binary and symbol filters refuse, marked. */
	bool by_cpu;
	uint64_t time_quantum; /* In nanoseconds; 0 to ignore time. */
	bool timeline;
	/* If set, samples differ by the text that this adds. It is called by one thread at a time.
	 */
	void (*describe_payload)(void *context, const struct entry *entry, struct buffer *text);
	void *payload_context;
};

struct profile {
	struct session *session;
	struct profile_options options;
	VECTOR(const struct task *) tasks;
	VECTOR(struct location) locations;
	VECTOR(struct function *) functions;
	VECTOR(struct stack *) stacks;
	VECTOR(struct tally) tallies;
	VECTOR(const char *) payloads;
	struct string_set payload_texts;
	VECTOR(struct moment) timeline; /* In time order, without filtered samples. */
	uint64_t first_time, last_time;
	struct arena arena;
};

/* Runs the session's pipeline. The caller owns the result, which borrows session. */
struct profile *profile_collect(struct session *session, const struct profile_options *options);
void profile_free(struct profile *profile); /* Accepts NULL. */

/* For profile_collect(): fills the locations' names, and the functions. */
void profile_name_locations(struct profile *profile);

static inline const struct level *location_real_level(const struct location *location)
{
	return &location->levels[location->level_count - 1];
}
