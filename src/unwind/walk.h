/*
 * What the two walks through a copy of the user stack share. The short walk follows short rules.
 * When a frame needs more, the general walk starts again from the leaf, with all registers and
 * whole rows.
 */
#pragma once

#include "unwind/frame_code.h"
#include "unwind/registers.h"
#include "unwind/unwinder.h"

struct walk {
	struct unwinder *unwinder;
	const struct arch *arch;
	uint64_t code_bits; /* Those of a return address that say where it is. */
	struct stack_copy stack;
	struct registers leaf_registers;
	const struct binary *skipping; /* The first in which a caller may have been passed over. */
};

/* Appends the user frames of samples that have registers, and sets their ends. */
void walk_short(struct unwind_job *const *jobs, size_t count);
/* The leaf is the unwinder's last step. */
enum stack_end walk_general(struct walk *walk);

/* Why a frame without a row has none. */
enum stack_end walk_end_without_row(struct frame *frame);

/* Why the stack ends at its last frame, whose row reads an address that was not copied. */
enum stack_end walk_end_outside_copy(const struct walk *walk, uint64_t address);

/* Starts a job's walk with its leaf. False if the stack ends there, or before. */
bool walk_start(struct walk *walk, struct unwind_job *job);

/* 0 if it is unknown. */
static inline uint64_t walk_leaf_value(const struct walk *walk, uint8_t number)
{
	const struct registers *registers = &walk->leaf_registers;

	return register_is_known(registers, number) ? registers->values[number] : 0;
}

static inline bool walk_caller_follows_call(const struct walk *walk)
{
	return frame_check_call(vector_last(&walk->unwinder->out->all)->frame) != CALL_ABSENT;
}

/* Appends the frame that goes on at pc, or says why the stack ends before it. */
static inline bool walk_push_caller(struct walk *walk, uint64_t pc, uint64_t sp,
				    enum frame_kind kind, enum stack_end *end)
{
	uint64_t address = pc - (kind == FRAME_CALLER);
	const struct mapping *mapping = unwinder_user_mapping(walk->unwinder, address);

	if (!mapping || !mapping->is_executable) {
		*end = pc ? STACK_BAD_FRAME : STACK_WHOLE;
		return false;
	}
	*end = STACK_DEPTH_LIMIT;
	return unwinder_push(
		walk->unwinder,
		(struct step){ unwinder_frame_in(walk->unwinder, mapping, address, kind), address,
			       sp });
}
