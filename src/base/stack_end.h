#pragma once

/* Why a stack has no more frames. */
enum stack_end {
	STACK_WHOLE,
	STACK_COPY_TOO_SMALL,
	STACK_NOT_COPIED, /* It goes on past an untouched page, or on another stack. */
	STACK_BINARY_MISSING,
	STACK_WRONG_BUILD_ID,
	STACK_NO_UNWIND_INFO,
	STACK_BAD_FRAME,
	STACK_DEPTH_LIMIT,
	STACK_NO_USER_REGISTERS,
	STACK_AS_RECORDED, /* The recorder walked it, and does not say why it stopped. */
	/* It reaches the entry, by a frame pointer that may have been an ancestor's. */
	STACK_MAY_SKIP_FRAMES,
	/* Only a judgement on a recorded chain is one of these two. */
	STACK_CHAIN_LIMIT,  /* It has as many entries as the kernel lists. */
	STACK_CHAIN_BROKEN, /* It ends short of the entry and of that limit. */
	STACK_END_COUNT,
};

/* One word, for text that scripts read. */
const char *stack_end_name(enum stack_end end);
