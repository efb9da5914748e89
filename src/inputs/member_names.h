/* Telling apart the recordings of several packs, which are often all called perf.data. */
#pragma once

#include "inputs/input_list.h"

/* A member whose name also comes from another file is renamed to PACK/NAME. */
void member_names_separate(struct input_list *list, struct notes *notes);
