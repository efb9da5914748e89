/*
 * A pack's records, in blocks that can each be read alone. A shape is what many records share: all
 * of one but its time, its period and its stack. A record is a few numbers that name a shape and
 * those three, so that reading it is little more than a copy.
 */
#pragma once

#include "base/buffer.h"
#include "pack/stacks.h"
#include "perfdata/metadata.h"

#define RECORDS_PER_BLOCK 65536

enum block_column {
	BLOCK_SHAPES,
	BLOCK_SHAPE_NUMBERS, /* This and the next have a number for each record, */
	BLOCK_TIMES,
	BLOCK_PERIODS, /* and the rest for each sample. */
	BLOCK_NODES,
	BLOCK_PLACEMENTS,
	BLOCK_LEAVES,
	BLOCK_STACK_POINTERS,
	BLOCK_COLUMNS,
};

/* What the next sample's numbers are differences from. */
struct sample_base {
	uint64_t period, stack_pointer;
};

/* Zeroed means empty. */
struct block_writer {
	struct buffer columns[BLOCK_COLUMNS];
	struct buffer shape, body; /* Of the record at hand. */
	struct table shapes;
	struct arena arena;
	size_t record_count;
	uint64_t time, highest_node;
	struct sample_base base; /* For a new shape. */
};

/* stack is for a sample. Returns whether the record's shape is new to the block. */
bool block_add(struct block_writer *block, const struct record *record,
	       const struct packed_stack *stack);
bool block_is_full(const struct block_writer *block);
/* Leaves it empty. */
void block_writer_free(struct block_writer *block);

struct block;

/* It takes the section's memory, and borrows metadata. */
struct block *block_open(struct bytes section, const struct metadata *metadata);
void block_free(struct block *block);

enum block_result {
	BLOCK_RECORD,
	BLOCK_END,
	BLOCK_MALFORMED,
};

/* What *out points to lasts as long as the block. A sample's resolution is a packed_stack. */
enum block_result block_next(struct block *block, struct record *out);
