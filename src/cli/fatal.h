/*
 * Ending the program from any thread, at any moment: on a signal, when an input shrinks under its
 * mapping, and in the handlers of base/fatal.h. The terminal is restored and temporary folders are
 * removed first.
 */
#pragma once

/* Call it once, before any thread starts. */
void fatal_catch_signals(void);
