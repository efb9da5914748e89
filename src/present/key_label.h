/* How the values and titles of sort keys, and the entries of a call graph, read. */
#pragma once

#include "model/report/histogram_settings.h"

#define INLINED_MARK " (inlined)"

struct column_title {
	char text[96];
};

/* This is the spell() of a histogram's settings. The text is not escaped. */
void key_add_label(struct buffer *label, const struct key_value *value,
		   const struct histogram_settings *settings);
/* Indented, if need be, to line up with the key's labels. */
struct column_title key_title(const struct sort_key *key);
/* The width that perf gives a column for this value, where that may be more than its label. */
size_t key_label_room(const struct key_value *value);
/* Whether perf leaves the key's labels without padding when they end a line. */
bool key_is_open_ended(const struct sort_key *key);

/* An entry of a call graph. The result is not escaped, and may lie in scratch. */
const char *site_label(const struct site *site, const struct histogram_settings *settings,
		       struct buffer *scratch);
