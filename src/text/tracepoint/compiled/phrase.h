/* An argument of a print format that is a string: a field, or words for a number. */
#pragma once

#include "text/tracepoint/compiled/compiler.h"

struct phrase;

/* How %s fits each word. A zero width and a precision of SIZE_MAX leave it as it is. */
struct word_fit {
	size_t width, precision;
	bool is_left_aligned;
};

/* NULL if the compiler fails. */
const struct phrase *phrase_compile(struct format_compiler *compiler,
				    const struct tep_print_arg *arg);
void phrase_print(const struct phrase *phrase, const struct word_fit *fit,
		  struct payload_printing *printing);

/* Two digits for each byte. separator may be 0. */
void phrase_add_hex(struct buffer *text, struct bytes bytes, char separator);
