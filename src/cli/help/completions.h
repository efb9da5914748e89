/* Shell completion scripts, from the option table. */
#pragma once

#include "base/buffer.h"

void completions_for_bash(struct buffer *text);
void completions_for_zsh(struct buffer *text);
void completions_for_fish(struct buffer *text);
