/*
 * A distinct place in some binary's code, with what the unwinder has worked out about it, so a
 * sample pays one probe of the table for each. Any thread may look up and add frames. Other layers
 * keep what they know of a frame in tables of their own, indexed by its id.
 */
#pragma once

#include "locate/binary.h"
#include "unwind/short_rule.h"

enum frame_kind {
	FRAME_EXACT,	    /* The instruction that was about to run. */
	FRAME_CALLER,	    /* An unwound return address, stepped back by one. */
	FRAME_CHAIN_CALLER, /* A return address, as the kernel's chain has it. */
	FRAME_DATA,	    /* An address that was read or written, which is never in a stack. */
	FRAME_TAIL_CALL,    /* The last byte of the jump by which a function has left the stack. */
	FRAME_TAIL_CALLER,  /* The start of such a function, if it is not known which jump it took.
			     */
	FRAME_KIND_COUNT,
};

struct frame {
	struct binary *binary;
	uint64_t offset;
	_Atomic struct short_rule rule;
	_Atomic(const struct unwind_row *) row; /* Kept once the general walk has needed it. */
	/* Dense, from 0. Threads race for ids, so no output may depend on their order. */
	uint32_t id;
	uint8_t kind;
	_Atomic uint8_t call_check; /* See frame_code.h. */
	bool is_label : 1, is_variant : 1;
};

/* What tells frames apart. */
struct frame_key {
	struct binary *binary;
	uint64_t offset;
	enum frame_kind kind;
};

/* Whether it was put back into a stack that a tail call had taken it from. */
static inline bool frame_is_tail_call(const struct frame *frame)
{
	return frame->kind == FRAME_TAIL_CALL || frame->kind == FRAME_TAIL_CALLER;
}

/* A frame in code that several functions share, once it is known which of them it is in. */
struct variant_frame {
	struct frame frame;
	uint32_t number; /* 1 + the function's place among those of symtab_folded(). */
};

/* 0 for any other frame. */
static inline uint32_t frame_variant_number(const struct frame *frame)
{
	return frame->is_variant ? ((const struct variant_frame *)frame)->number : 0;
}

/* A frame that is no code, such as "[off CPU, no stack]". It is only a name. */
struct label_frame {
	struct frame frame;
	char text[];
};

/* Lookups take no lock. Outgrown arrays are kept, as a thread may still be reading one. */
struct frame_slots {
	struct frame_slots *outgrown;
	size_t mask;
	_Atomic(struct frame *) slots[];
};

struct frame_table {
	_Atomic(struct frame_slots *) current;
	char apart_from_writes[CACHE_LINE];
	pthread_mutex_t lock;
	size_t count;
	struct table variants; /* No lookup by address finds them. */
	struct arena arena;
};

void frame_table_init(struct frame_table *table);
void frame_table_free(struct frame_table *table);
struct frame *frame_table_add(struct frame_table *table, struct binary *binary, uint64_t offset,
			      enum frame_kind kind);

struct frame *frame_table_variant(struct frame_table *table, const struct frame *frame,
				  uint32_t number);
/* The label's offset is a hash of its text, so it is the same in every recording. */
struct frame *frame_table_label(struct frame_table *table, struct binary *binary, const char *text);

static inline size_t frame_hash(const struct binary *binary, uint64_t offset)
{
	return (size_t)hash_number(offset + ((uint64_t)(uintptr_t)binary << 20));
}

static inline struct frame *frame_slots_find(struct frame_slots *slots, const struct binary *binary,
					     uint64_t offset, enum frame_kind kind)
{
	for (size_t i = frame_hash(binary, offset);; i++) {
		struct frame *frame =
			atomic_load_explicit(&slots->slots[i & slots->mask], memory_order_acquire);

		if (!frame ||
		    (frame->offset == offset && frame->binary == binary && frame->kind == kind))
			return frame;
	}
}

/* Where a lookup will start, for prefetching. */
static inline _Atomic(struct frame *) *
frame_table_first_slot(struct frame_table *table, const struct binary *binary, uint64_t offset)
{
	struct frame_slots *slots = atomic_load_explicit(&table->current, memory_order_acquire);

	return &slots->slots[frame_hash(binary, offset) & slots->mask];
}

/* Fetches the frame in that slot. */
static inline void frame_table_prefetch(struct frame_table *table, const struct binary *binary,
					uint64_t offset)
{
	const struct frame *frame = atomic_load_explicit(
		frame_table_first_slot(table, binary, offset), memory_order_relaxed);

	prefetch(frame);
	prefetch_at(frame, sizeof(*frame) - 1);
}

/* The result lasts as long as the table. */
static inline struct frame *frame_table_get(struct frame_table *table, struct binary *binary,
					    uint64_t offset, enum frame_kind kind)
{
	struct frame *frame = frame_slots_find(
		atomic_load_explicit(&table->current, memory_order_acquire), binary, offset, kind);

	return __builtin_expect(frame != NULL, 1) ? frame
						  : frame_table_add(table, binary, offset, kind);
}
