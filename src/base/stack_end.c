#include "base/stack_end.h"

const char *stack_end_name(enum stack_end end)
{
	static const char *const names[STACK_END_COUNT] = {
		[STACK_WHOLE] = "whole",
		[STACK_COPY_TOO_SMALL] = "stack-copy-too-small",
		[STACK_NOT_COPIED] = "stack-not-copied",
		[STACK_BINARY_MISSING] = "binary-missing",
		[STACK_WRONG_BUILD_ID] = "wrong-build-id",
		[STACK_NO_UNWIND_INFO] = "no-unwind-information",
		[STACK_BAD_FRAME] = "bad-frame",
		[STACK_DEPTH_LIMIT] = "depth-limit",
		[STACK_NO_USER_REGISTERS] = "no-user-registers",
		[STACK_AS_RECORDED] = "as-recorded",
		[STACK_MAY_SKIP_FRAMES] = "may-skip-frames",
		[STACK_CHAIN_LIMIT] = "chain-limit",
		[STACK_CHAIN_BROKEN] = "chain-broken",
	};

	return names[end];
}
