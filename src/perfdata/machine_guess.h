/* A recording that lost its trailer does not name its machine, but its registers give it away. */
#pragma once

#include "perfdata/scan/scanner.h"

/* As `uname -m` would print it; NULL unless exactly one machine fits. It may scan ahead. */
const char *machine_guess(struct scanner *scanner);
