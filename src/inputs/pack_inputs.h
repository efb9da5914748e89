#pragma once

#include "base/output.h"
#include "inputs/input_reader.h"

/* Writes a pack with a member for each of the reader's recordings. The caller closes out. */
bool pack_inputs(struct input_reader *reader, struct output *out, struct error *err);
