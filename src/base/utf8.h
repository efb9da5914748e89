#pragma once

#include <stddef.h>

/* How many bytes at the start of text are valid UTF-8 with no control character. */
size_t utf8_printable_prefix(const char *text);
