#pragma once

#include "base/buffer.h"

/* Adds a quoted JSON string with the text that buffer_add_name() gives, or null for NULL. */
void json_add_name(struct buffer *buffer, const char *name);
