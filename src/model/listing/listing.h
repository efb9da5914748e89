/*
 * One function's instructions with their costs, targets and source. It prints nothing. Names and
 * source are raw text from files: whoever shows them escapes them.
 */
#pragma once

#include "model/listing/annotator.h"

#define NO_INSTRUCTION SIZE_MAX

struct listed_instruction {
	uint64_t address;
	struct bytes bytes;
	uint8_t word_size; /* Of the numbers that the bytes are shown as. */
	enum instruction_kind kind;
	const char *text;     /* As objdump has it, with our names: "je     40018a <leaf.cold>". */
	const char *mnemonic; /* With its prefixes. */
	const char *operands; /* With labels and names for addresses: "10", "leaf.cold". */

	/* Of a jump or call, if the code says where it goes. */
	bool has_target;
	uint64_t target;
	/* The function that it goes to; NULL if that is unknown, or for a jump within this one. */
	const struct symbol *target_symbol;
	size_t target_index; /* The instruction here, or NO_INSTRUCTION. */
	bool is_label;	     /* Another instruction here goes to this one. */

	const struct source_frame *frames; /* Outermost first, with demangled names. */
	uint32_t frame_count;
	struct cost *costs; /* By event. */
};

/* What the blocks in the recorded branch stacks did at an instruction. */
struct instruction_flow {
	uint64_t entries;			 /* Runs that start here. */
	uint64_t taken, predicted, mispredicted; /* Runs that end here. */
	uint64_t passes_at_next_branch; /* Runs over the first instruction from here on that ends
					   any. */
	uint64_t average_cycles;	/* Of the runs that end here; 0 if unknown. */
	double instructions_per_cycle;	/* Of the longest of them; 0 if unknown. */
};

/* An instruction, or a line of source before the instructions that it became. */
struct listing_row {
	const struct listed_instruction *instruction; /* NULL for source. */
	struct source_frame source;
	const char *text; /* NULL if the source file was not found. */
	uint32_t depth;	  /* How many calls deep it was inlined. */
};

struct listing {
	struct annotator *annotator;
	struct binary *binary;
	const struct symbol *symbol;
	const char *name;
	struct cost *totals; /* By event. */
	VECTOR(struct listed_instruction) instructions;
	struct instruction_flow
		*flows; /* By instruction; NULL if the profile has no blocks here. */
	bool has_cycles;
	VECTOR(struct listing_row) rows;
	struct arena arena;
};

/* What objdump must know of the machine that a binary is for. */
bool listing_find_target(struct binary *binary, struct code_target *target, struct error *err);

/* Lists any symbol, sampled or not. On success the caller owns *out, which borrows annotator. */
bool listing_build(struct annotator *annotator, struct binary *binary, const struct symbol *symbol,
		   struct listing **out, struct error *err);
void listing_free(struct listing *listing); /* Accepts NULL. */

/* The caller fills the first two fields. Afterwards it owns the listing, or else the failure. */
struct listing_request {
	struct binary *binary;
	const struct symbol *symbol;
	struct listing *listing;
	char *failure;
};

/* Much faster than one at a time: it uses all threads, and one objdump for many functions. */
void listing_build_many(struct annotator *annotator, struct listing_request *requests,
			size_t count);

/* The index of the instruction that covers an address, or NO_INSTRUCTION. */
size_t listing_find(const struct listing *listing, uint64_t address);
/* "↑", "↓", "→", "←" or none. */
enum instruction_arrow {
	ARROW_NONE,
	ARROW_UP,
	ARROW_DOWN,
	ARROW_OUT,
	ARROW_BACK
};
enum instruction_arrow instruction_arrow(const struct listed_instruction *instruction);

/* perf's --percent-type. Zeroed is its default, local-period. */
struct percent_type {
	bool is_global, counts_samples;
};

double listing_percent(const struct listing *listing, struct percent_type type, size_t event,
		       struct cost cost);

/* For listing_build(). */
void listing_add_instructions(struct listing *listing, const struct arch *arch,
			      const struct code_piece *piece, const struct objdump_line *lines,
			      size_t count);
void listing_add_costs(struct listing *listing);
void listing_add_flows(struct listing *listing);
void listing_add_rows(struct listing *listing);
