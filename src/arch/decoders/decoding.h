/* What decoders are written with. */
#pragma once

#include "arch/decoders/decoders.h"

static inline uint32_t bits(uint32_t word, unsigned low, unsigned count)
{
	return word >> low & ((UINT32_C(1) << count) - 1);
}

static inline int32_t sign_extend(uint32_t value, unsigned count)
{
	return (int32_t)(value << (32 - count)) >> (32 - count);
}

static inline int32_t signed_bits(uint32_t word, unsigned low, unsigned count)
{
	return sign_extend(word >> low, count);
}

static inline bool bits_match(uint32_t word, uint32_t mask, uint32_t value)
{
	return (word & mask) == value;
}

/* A five-bit register field, on a machine whose register 0 always reads as zero. */
static inline unsigned register_at(uint32_t word, unsigned low)
{
	return bits(word, low, 5) ? bits(word, low, 5) : REGISTER_ZERO;
}

static inline void emit(struct instruction *in, enum operation_kind kind, unsigned target,
			unsigned source, int64_t value)
{
	if (in->operation_count < MAX_OPERATIONS)
		in->operations[in->operation_count++] =
			(struct operation){ (uint8_t)kind, (uint8_t)target, (uint8_t)source,
					    (int32_t)value };
}

static inline void emit_add(struct instruction *in, unsigned target, unsigned source, int64_t value)
{
	emit(in, OPERATION_ADD, target, source, value);
}

static inline void emit_constant(struct instruction *in, unsigned target, int64_t value)
{
	emit_add(in, target, REGISTER_ZERO, value);
}

static inline void emit_clobber(struct instruction *in, unsigned target)
{
	emit(in, OPERATION_CLOBBER, target, REGISTER_ZERO, 0);
}

static inline void emit_transfer(struct instruction *in, bool is_load, unsigned target,
				 unsigned base, int64_t offset)
{
	emit(in, is_load ? OPERATION_LOAD : OPERATION_STORE, target, base, offset);
}

/* A call or a jump, at a distance from this instruction. */
static inline void flow_to(struct instruction *in, enum flow flow, int64_t distance)
{
	in->flow = (uint8_t)flow;
	in->destination = in->address + (uint64_t)distance;
}

static inline void flow_branch(struct instruction *in, int64_t distance)
{
	flow_to(in, FLOW_JUMP, distance);
	in->may_fall_through = true;
}

static inline void flow_via(struct instruction *in, enum flow flow, unsigned via)
{
	in->flow = (uint8_t)flow;
	in->via = (uint8_t)via;
}
