/*
 * Nearly every unwind row, boiled down to eight bytes. It tracks only the stack pointer, the frame
 * pointers and the return address.
 */
#pragma once

#include "arch/arch.h"

enum rule_kind {
	RULE_NOT_YET,
	RULE_SHORT,
	RULE_GENERAL, /* Only the whole row will do. */
	RULE_OUTERMOST,
	RULE_ABSENT,
};

/* A slot is an offset from the CFA, in units of SLOT_UNIT bytes, or one of these. */
enum {
	SLOT_UNIT = 4,
	SLOT_NOT_SAVED = 0,
	SLOT_LOST = -4096,
};

struct short_rule {
	int64_t cfa_offset : 19;
	int64_t return_slot : 13; /* If not saved, it is still in the link register. */
	int64_t first_fp_slot : 13;
	int64_t second_fp_slot : 13;
	uint64_t base : 2; /* 0 for the stack pointer, else 1 + the index of a frame pointer. */
	uint64_t kind : 3;
	uint64_t is_guess : 1;
};

struct short_rule short_rule_from_row(const struct arch *arch, const struct unwind_row *row);
