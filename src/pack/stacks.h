/*
 * A pack's stacks: one tree of frames for all processes, grown from the outermost frame inwards.
 * What differs between processes, such as where each binary was loaded, is a placement. Stack
 * pointers are kept too, though no stack memory is, so that stitching works on a pack.
 */
#pragma once

#include "base/buffer.h"
#include "pack/frames.h"
#include "unwind/unwinder.h"

/* A sample's frames, as numbers in the pack's tables. */
struct packed_stack {
	uint32_t node; /* Of the innermost frame. */
	uint32_t placement;
	uint32_t leaf; /* 1 + the sampled instruction's frame, or 0 if that is the innermost. */
	uint64_t stack_pointer;	    /* The outermost that is known. */
	struct bytes branch_frames; /* A number for the source and the target of each branch. */
};

/* The same, as the pipeline has them. */
struct sample_steps {
	struct step leaf;
	const struct step *stack; /* Innermost first. */
	size_t depth;
	enum stack_end end;
	struct stack_judgement judgement;
};

enum stack_column {
	STACK_PARENTS,
	STACK_FRAMES,
	STACK_FRAME_SIZES,
	STACK_PLACEMENTS,
	STACK_COLUMNS,
};

struct stack_node {
	uint32_t parent, frame; /* Node 0 is the root, and has no frame. */
	/* 0 without a stack pointer, else 1 + the zigzag of how far below its caller's that is. */
	uint64_t size;
};

/* Zeroed means empty. */
struct stack_writer {
	VECTOR(struct stack_node) nodes;
	struct table children;	    /* Node numbers, by parent, frame and size. */
	VECTOR(uint32_t) last_path; /* The nodes of the stack before, which is often alike. */
	struct table placements;
	struct buffer placement, biases; /* Of the sample at hand. */
	struct buffer placement_rows;
	struct arena arena;
};

/* Fills all of *out but the branches. */
void stack_writer_add(struct stack_writer *writer, struct frame_numbers *frames,
		      const struct sample_steps *steps, struct packed_stack *out);
void stack_writer_finish(const struct stack_writer *writer, size_t frame_count,
			 struct buffer columns[STACK_COLUMNS]);
void stack_writer_free(struct stack_writer *writer);

struct stack_reader;

/* Both borrow frames. The caller frees *out even on failure, and may free the section at once. */
bool stack_reader_open(struct bytes section, const struct frame_list *frames, const char *path,
		       struct stack_reader **out, struct error *err);
void stack_reader_free(struct stack_reader *reader); /* Accepts NULL. */
/* Whether all its numbers are in the tables. The rest take that for granted; any thread may ask. */
bool stack_reader_has(const struct stack_reader *reader, const struct packed_stack *stack);
void stack_reader_prefetch(const struct stack_reader *reader, const struct packed_stack *stack);
struct step stack_reader_leaf(const struct stack_reader *reader, const struct packed_stack *stack);
/* Appends the stack, innermost first, and says why it ends. */
enum stack_end stack_reader_expand(const struct stack_reader *reader,
				   const struct packed_stack *stack, size_t max_depth,
				   struct steps *out, struct stack_judgement *judgement);
