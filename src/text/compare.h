/* What `reperf compare` prints. */
#pragma once

#include "base/buffer.h"
#include "model/compare/explanation.h"

/* These two fit one screen, unless all findings are asked for. */
void compare_print(struct buffer *text, const struct explanation *explanation, bool all_findings);
void compare_print_markdown(struct buffer *text, const struct explanation *explanation,
			    bool all_findings);
void compare_print_json(struct buffer *text, const struct explanation *explanation);
