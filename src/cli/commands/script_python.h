/* `script -s FILE.py`, `script report NAME` and `script -g python`. */
#pragma once

#include "cli/options/arguments.h"

/* Whether the command line has one of those, or words that only they could take. */
bool script_wants_python(const struct arguments *args);
/* Whether the words after the operands so far are all the script's. */
bool script_takes_the_rest(const struct arguments *args);
bool run_script_python(const struct arguments *args, struct notes *notes, struct error *err);
