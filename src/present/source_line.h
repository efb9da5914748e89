/* How a place in the source is spelled. */
#pragma once

#include "base/buffer.h"
#include "base/strings.h"

/* "FILE:LINE", with "??" for a file that is NULL. */
static inline void source_line_add(struct buffer *text, const char *file, uint32_t line,
				   bool full_path)
{
	buffer_add_name(text, !file ? "??" : full_path ? file : path_base_name(file));
	buffer_add_char(text, ':');
	buffer_add_unsigned(text, line, 0, ' ');
}
