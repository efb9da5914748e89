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
	STACK_END_COUNT,
};

/* One word, for text that scripts read. */
const char *stack_end_name(enum stack_end end);
