/*
 * The two failures that no function returns. Each has one handler, chosen when linking: the weak
 * ones in fatal.c print and abort, and a program or a library may define its own.
 */
#pragma once

/* An allocation that cannot fail has failed. Any thread may call this; it must not allocate. */
_Noreturn void on_out_of_memory(void);

/* Our own code is wrong, whatever the input. */
_Noreturn void on_bug(const char *file, int line, const char *what);

#define BUG(what) on_bug(__FILE__, __LINE__, what)
