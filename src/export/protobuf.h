/* The wire format of protocol buffers. An inner message is put together in a buffer of its own. */
#pragma once

#include "base/buffer.h"

/* Also one element of a packed field. */
/* Zero, being every field's default, is left out. */
void protobuf_number(struct buffer *message, unsigned field, uint64_t value);
/* Adds a string, a packed field or an inner message, and empties contents for the next. */
void protobuf_move(struct buffer *message, unsigned field, struct buffer *contents);
