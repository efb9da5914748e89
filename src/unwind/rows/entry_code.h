/* Knows the code that has no caller by its look: it seldom has tables or a symbol. */
#pragma once

#include "image/symtab.h"
#include "unwind/rows/analysis.h"

#define MAX_ENTRY_SIZE 256 /* Bytes of the code at a file's entry point. */

bool entry_code_starts_program(const struct code *code, const struct code_site *site);
/* A new thread calls its function through a pointer, and exits with the result. */
bool entry_code_ends_thread(const struct code *code, const struct code_site *site);
/* The C library calls main through a pointer, and its own exit() with the result. */
bool entry_code_runs_main(const struct code *code, const struct code_site *site,
			  const struct symtab *symbols);
/* A fiber's function is jumped to, and given a return address where the process exits. */
bool entry_code_ends_fiber(const struct code *code, const struct code_site *site,
			   const struct symtab *symbols);
/* For code in libstdc++. It starts a std::thread with two virtual calls: to run, and to delete. */
bool entry_code_runs_cxx_thread(const struct code *code, const struct code_site *site);
