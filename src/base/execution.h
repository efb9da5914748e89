/* How a piece of code is run, in the words that recordings and profiles share. */
#pragma once

enum execution {
	EXECUTION_NATIVE,
	EXECUTION_INTERPRETED, /* Bytecode in a dex file. */
	EXECUTION_JIT,
	EXECUTION_AOT, /* Bytecode that was compiled ahead of time, into an OAT file. */
	EXECUTION_COUNT,
};

static inline const char *execution_name(enum execution execution)
{
	static const char *const names[EXECUTION_COUNT] = { "native", "interpreted", "jit", "aot" };

	return names[execution];
}
