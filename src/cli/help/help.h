#pragma once

#include "base/buffer.h"
#include "cli/options/options.h"

void help_overview(struct buffer *text);
void help_command(struct buffer *text, const struct command *command);
