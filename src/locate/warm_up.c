/* Reading what naming will need, shared out so that no thread waits while there is work. */
#include "locate/binary.h"
#include "locate/binary_state.h"

bool binary_is_warm(struct binary *binary, bool with_lines)
{
	if (binary->packed)
		return true;
	return once_is_done(&binary->state->warming_symbols) &&
	       (!with_lines || once_is_done(&binary->state->warming_lines));
}

void binary_warm_up(struct binary *binary, bool with_lines, bool with_tables)
{
	if (once_try_begin(&binary->state->warming_symbols)) {
		binary_symbols(binary);
		once_end(&binary->state->warming_symbols);
	}
	/* Until then, the thread that took the symbols may be in a long search for the file. */
	if (!with_lines ||
	    !(binary_was_sought(binary) || once_is_done(&binary->state->warming_symbols)))
		return;
	if (once_try_begin(&binary->state->warming_lines)) {
		binary_prepare_lines(binary, with_tables);
		once_end(&binary->state->warming_lines);
	} else if (!once_is_done(&binary->state->warming_lines)) {
		binary_prepare_lines(binary, with_tables);
	}
}
