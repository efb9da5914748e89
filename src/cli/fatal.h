/*
 * Ending the program from any thread, at any moment: on a signal, when an input shrinks under its
 * mapping, and in the handlers of base/fatal.h. The terminal is restored and temporary folders are
 * removed first.
 */
#pragma once

#include <stdbool.h>

/* Call it once, before any thread starts. */
void fatal_catch_signals(void);
/* The next Ctrl-C is only noted, so that the command can finish with what it has read. */
void fatal_defer_interrupt(void);
bool fatal_was_interrupted(void); /* Since that call. */
