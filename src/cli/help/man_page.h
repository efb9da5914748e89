#pragma once

#include "base/buffer.h"
#include "cli/options/options.h"

/* The page of a command, or reperf(1) if command is NULL. */
void man_page_write(struct buffer *text, const struct command *command);
