/* The code behind a frame. Any thread may ask. */
#pragma once

#include "unwind/frame.h"
#include "unwind/rows/analysis.h"

/* What precedes a caller's address. */
enum call_check {
	CALL_NOT_CHECKED_YET,
	CALL_ABSENT,
	CALL_UNSEEN,	    /* The code is missing, or generated. */
	CALL_WITHIN_BINARY, /* A direct call of a function that is no PLT stub. */
	CALL_ANYWHERE,	    /* Any other call, or a signal handler or a fiber returns here. */
};

/* False if the code is missing. Fills in only the site's pc, follows_call and entry_point. */
bool frame_code(const struct frame *frame, struct code *code, struct code_site *site);
/* Fills in the rest, which takes reading the binary's symbols. */
void frame_locate_function(const struct frame *frame, const struct code *code,
			   struct code_site *site);

/* The symbol that covers its instruction, which for a caller is the call; or NULL. */
const struct symbol *frame_function(const struct frame *frame);
/* Whether the caller's call instruction names the start of the callee's function. */
bool frame_calls(const struct frame *caller, const struct frame *callee);
/* Whether a caller is the code that starts main, a thread or a fiber, whatever the tables say. */
bool frame_is_entry(const struct frame *caller);

/* False if the code shows that no system call instruction comes just before a leaf. */
bool frame_may_be_in_system_call(const struct frame *leaf);

/* Go's runtime makes up return addresses, to end a goroutine and to preempt one. */
bool frame_may_return_anywhere(const struct frame *caller);
/* Whether the code shows that an entry of a recorded chain is no return address. */
bool frame_is_false_entry(const struct frame *entry);

enum call_check frame_examine_call(struct frame *caller);

static inline enum call_check frame_check_call(struct frame *caller)
{
	enum call_check check = atomic_load_explicit(&caller->call_check, memory_order_relaxed);

	return check ? check : frame_examine_call(caller);
}
