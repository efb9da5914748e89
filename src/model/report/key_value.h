/* The values of sort keys, each kept once with its label. */
#pragma once

#include "base/buffer.h"
#include "model/report/histogram_settings.h"

#define INLINED_MARK " (inlined)"

/* A function at a location. */
struct spot {
	const struct location *location;
	const struct level *level; /* The function that is charged. */
	const struct level *inner; /* Gives the line; inlined into level, or level itself. */
};

/* What a key is asked about. A key of a place needs only the spot. */
struct subject {
	struct spot spot;
	const struct tally *tally;
	const struct function *parent;
};

struct key_value {
	enum sort_key key;
	const char *label; /* Not escaped: print it with buffer_add_name(). */
	uint64_t identity; /* With the label, tells values apart in any histogram of the profile. */
	const struct function *function; /* If the key names one. */
};

/* Set the first two, and zero the rest. */
struct key_values {
	const struct profile *profile;
	const struct histogram_settings *settings;
	struct table values, last_tasks;
	struct arena arena;
	struct buffer label;
};

/* key is not a sum. Equal values are equal pointers, valid until key_values_free(). */
const struct key_value *key_values_get(struct key_values *values, enum sort_key key,
				       const struct subject *subject);
void key_values_free(struct key_values *values);
int key_value_compare(const struct key_value *a, const struct key_value *b);

/* Where a sample at this location is charged: its real function, and its innermost line. */
struct spot spot_of_location(const struct location *location);
/* FILE:LINE, or failing that FUNCTION+OFFSET. Not escaped. */
void spot_add_source_line(struct buffer *label, const struct spot *spot, bool full_path);
