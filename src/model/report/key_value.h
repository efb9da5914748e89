/* The typed values of sort keys. present/key_label.h says how each type reads. */
#pragma once

#include "model/blocks.h"
#include "pipeline/collect/collector.h"

struct histogram_settings;
struct sort_key;
struct key_input;

/* Each has a row in present/key_label.c. The comments name the fields that it uses. */
enum value_type {
	VALUE_NONE,	/* The sample has no such value. */
	VALUE_TEXT,	/* text */
	VALUE_NUMBER,	/* number */
	VALUE_SIGNED,	/* number, as an int64_t */
	VALUE_SIZE,	/* number, in bytes */
	VALUE_PERMILLE, /* number */
	VALUE_SPEED,   /* number: IPC in hundredths in the high half, coverage in thousandths in the
			  low */
	VALUE_ADDRESS, /* number */
	VALUE_CPU,     /* number */
	VALUE_TIME,    /* number, in nanoseconds */
	VALUE_THREAD,  /* number is the pid or tid, and task has its name */
	VALUE_FUNCTION,	       /* function */
	VALUE_FUNCTION_NAME,   /* function, which stands for both inlined and real ones */
	VALUE_FUNCTION_OFFSET, /* function, and number bytes into it */
	VALUE_SOURCE_FILE,     /* text */
	VALUE_SOURCE_LINE,     /* text is the file, and number the line */
	VALUE_UNKNOWN_LINE,    /* text is the function, and number the offset that has no line */
	VALUE_NAMESPACE,       /* text */
	VALUE_SOCKET,	       /* number */
	VALUE_MAPPED_SIZE,     /* number, in bytes */
	VALUE_ACCESS_LEVEL,    /* number is a part of a data source, as in the next four */
	VALUE_ACCESS_SNOOP,
	VALUE_ACCESS_TLB,
	VALUE_ACCESS_LOCK,
	VALUE_ACCESS_BLOCKING,
	VALUE_PLACE,		/* place, or the address in number if that has no symbol */
	VALUE_CACHE_LINE,	/* The same */
	VALUE_PHYSICAL_ADDRESS, /* number, and the mark of place */
	VALUE_DATA_BINARY,	/* text, which is NULL outside every mapping */
	VALUE_PAGE_SIZE,	/* number */
	VALUE_TRANSACTION,	/* number */
	VALUE_MEAN,		/* Of a sum with one part, which is shown for each sample. */
	VALUE_BREAKDOWN,	/* Of a sum whose parts are shown as percentages. */
	VALUE_SHARE,		/* Of a sum that is shown as a percentage. */
	VALUE_TYPE_COUNT,
};

/* The name of an address in memory. */
struct address_name {
	const char *symbol; /* The profile's; NULL if none covers the address. */
	int64_t offset;
	bool has_offset;
	char mark; /* As the k of [k]. */
};

struct key_value {
	/* These four are compared, so they decide which samples share a row. */
	enum value_type type;
	uint64_t number;
	const char *text;
	uint64_t identity; /* Parts values that read alike, such as two functions of one name. */
	/* These are not. They are those of the first sample that had the value. */
	const struct function *function;
	const struct profile_task *task;
	struct address_name place;
	uint64_t rank; /* Rows that tie are ordered by it before all else. */
	/* key_values_get() fills these. */
	const struct sort_key *key;
	const char *label; /* From the settings' spell(). Print it with buffer_add_name(). */
};

/* A function at a location. */
struct site {
	const struct location *location;
	const struct level *level; /* The function that is charged. */
	const struct level *inner; /* Gives the line; inlined into level, or level itself. */
};

/* Keeps each distinct value once. Set the first two fields, and zero the rest. */
struct key_values {
	const struct profile *profile;
	const struct histogram_settings *settings;
	struct table values, last_tasks;
	struct block_table blocks; /* Of the settings' events; for the keys that need them. */
	struct arena arena;
	struct buffer label;
	struct string_set texts; /* Those that a key has had to make up. */
};

/* key is not a sum. Equal values are equal pointers, valid until key_values_free(). */
const struct key_value *key_values_get(struct key_values *values, const struct sort_key *key,
				       const struct key_input *input);
/* An equal value whose label is that of its number, added up over this many samples. */
const struct key_value *key_values_total(struct key_values *values, const struct key_value *value,
					 uint64_t samples);
/* The thread under the last name that it had in a sample; NULL if it has no samples. */
const struct profile_task *key_values_last_task(struct key_values *values, uint64_t number);
void key_values_free(struct key_values *values);

/* These two also serve for values from different histograms of one profile. */
uint64_t key_value_hash(const struct key_value *value);
bool key_value_equals(const struct key_value *a, const struct key_value *b);
/* Numbers are in their own order, and all else in that of the labels. */
int key_value_compare(const struct key_value *a, const struct key_value *b);

/* VALUE_NONE if text is NULL. */
static inline struct key_value value_of_text(const char *text)
{
	return (struct key_value){ .type = text ? VALUE_TEXT : VALUE_NONE, .text = text };
}

static inline struct key_value value_of_number(enum value_type type, uint64_t number)
{
	return (struct key_value){ .type = type, .number = number };
}

/* For a number that is 0 when it is not known. */
static inline struct key_value value_unless_zero(enum value_type type, uint64_t number)
{
	return value_of_number(number ? type : VALUE_NONE, number);
}

/* Where a sample at this location is charged: its real function, and its innermost line. */
struct site site_of_location(const struct location *location);
/* A VALUE_SOURCE_LINE, or failing that a VALUE_UNKNOWN_LINE or VALUE_NONE. */
struct key_value site_source_line(const struct site *site, bool full_path);
