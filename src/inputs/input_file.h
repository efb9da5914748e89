/* The inputs that one file stands for. It is for input_list.c alone. */
#pragma once

#include "inputs/input_list.h"

struct expander {
	struct input_list *list;
	struct notes *notes;
	struct error *err;
};

/* Adds one input, or one for each member of a pack. A file that cannot be read is still added. */
bool expand_file(struct expander *expander, const char *path);
