#pragma once

#include "model/report/sort_key.h"

/* The key with the title that it has on a machine (`uname -m`, or NULL). Most have only one. */
const struct sort_key *memory_key_on(const struct sort_key *key, const char *machine);
