/*
 * The things that a histogram can be split, ordered and shown by. A key is one row and one small
 * function, in the file of its group (key_groups.h). All other code goes by what the row says.
 */
#pragma once

#include "base/error.h"
#include "model/report/key_value.h"

/* What a key's value depends on. A narrower scope lets the value be found less often. */
enum key_scope {
	SCOPE_SAMPLE,	/* Anything in the tally. */
	SCOPE_THREAD,	/* Only the tally's task. */
	SCOPE_CODE,	/* A site in the code, so each caller on a stack has its own value. */
	SCOPE_FUNCTION, /* The same, but one value serves a whole function. */
	SCOPE_SUM, /* It adds samples up. It orders rows, largest first, and never splits them. */
};

/* What each row of a histogram adds up. */
enum sum_kind {
	SUM_CHILDREN, /* The period, with that of the callees if the settings have children. */
	SUM_OVERHEAD,
	SUM_KERNEL,
	SUM_USER,
	SUM_GUEST_KERNEL,
	SUM_GUEST_USER,
	SUM_SAMPLES,
	SUM_PERIOD,
	/* Each period divided by the number of threads that were running: its wall-clock time. */
	SUM_LATENCY,
	SUM_LATENCY_CHILDREN,
	SUM_KIND_COUNT,
};

/* What must be collected, or set, before a key has values. These are bits. */
enum key_need {
	NEEDS_LINES = 1 << 0,
	NEEDS_INLINES = 1 << 1,
	NEEDS_STACKS = 1 << 2,
	NEEDS_TIME = 1 << 3,
	NEEDS_PAYLOAD = 1 << 4,
	NEEDS_PARENT = 1 << 5,
	NEEDS_BRANCHES = 1 << 6,
	NEEDS_HISTORY = 1 << 20, /* It sums up a row's branch histories, and splits no rows. */
	NEEDS_BLOCKS = 1 << 21,
	NEEDS_WAITS = 1 << 7,
	NEEDS_WAKERS = 1 << 8,
};

/* A key of one end of a branch is a key of the code, which is given that end to read. */
enum branch_end {
	NO_BRANCH_END,
	BRANCH_SOURCE,
	BRANCH_TARGET,
};

/* What a key's function is given. */
struct key_input {
	const struct sort_key *key;
	struct key_values *values; /* With the profile and the histogram's settings. */
	struct site site;	   /* For the scopes of code, and for a branch's end. */
	const struct tally *tally; /* For the scopes of samples and threads, as is parent. */
	const struct function *parent;
	const struct branch_sums *branches; /* A row's, once they are known. */
};

#define MOST_KEY_PARTS 7

/* The numbers that a sum keeps for itself. Rows have room for them only if the key is used. */
struct key_parts {
	void (*add)(const struct key_input *input, uint64_t *parts); /* Adds the input's tally. */
	size_t count;
	const char *titles[MOST_KEY_PARTS];
};

struct sort_key {
	const char *name, *title;
	enum key_scope scope;
	enum value_type type; /* Of its usual values. It decides how the column is laid out. */
	/* NULL for a sum. Text in the result need only last until the next call. */
	struct key_value (*read)(const struct key_input *input);
	const struct dimension *dimension; /* The column of the profile that it reads, if any. */
	const char *absent;		   /* What stands for VALUE_NONE; NULL for nothing. */
	unsigned width; /* The least that its column has, if that is more than the title's. */
	unsigned needs;
	enum branch_end end;
	enum sum_kind sum;
	const struct key_parts *parts; /* NULL unless it is a sum that is no enum sum_kind. */
	const struct dimension *const *more_dimensions; /* NULL, or a list that ends with NULL. */
	/* The enum sample_field that it comes from and perf record's flag for that, if optional. */
	uint64_t sample_field;
	const char *record_flag;
	const void *context; /* For read(), when several keys share one function. */
	/* If set, only the tables of the events that it accepts have the key. */
	bool (*is_for_event)(const struct sort_key *key, const char *event_name);
	/*
	 * Which release first had the key, from 1; leave it 0 in a new row. An abbreviation goes
	 * to the oldest key that it fits, so a new key cannot take one that users have typed.
	 */
	unsigned release;
	bool is_right_aligned;
	bool shows_total; /* It splits rows by a number, but shows that times the row's samples. */
};

#define KEY_LIST_CAPACITY 128

/* No key is in it twice. Zeroed means empty. */
struct key_list {
	size_t count;
	const struct sort_key *items[KEY_LIST_CAPACITY];
};

/* Makes the keys that depend on the recording, such as a tracepoint's fields. It owns them. */
struct key_maker {
	/* Adds those that a word names, while the list has room. False if it names none. */
	bool (*add)(void *context, const char *word, struct key_list *list);
	void *context;
};

static inline bool key_is_sum(const struct sort_key *key)
{
	return key->scope == SCOPE_SUM;
}

static inline bool key_is_of_code(const struct sort_key *key)
{
	return key->scope == SCOPE_CODE || key->scope == SCOPE_FUNCTION;
}

/* The tally's value in the key's dimension. */
static inline union tally_cell input_cell(const struct key_input *input)
{
	return tally_cell(input->values->profile, input->tally, input->key->dimension->name);
}

/* The rows of the table in turn; NULL past the last. */
const struct sort_key *key_at(size_t index);
/* The key that a user means by a name or its start, in either case; NULL if there is none. */
const struct sort_key *key_find(const char *word);
/* For names in our own code, which must be whole and right. */
const struct sort_key *key_named(const char *name);
const struct sort_key *key_of_sum(enum sum_kind sum);

/* Whether the profile has the columns that the key reads. */
bool key_is_collected(const struct sort_key *key, const struct profile *profile);

bool key_list_has(const struct key_list *list, const struct sort_key *key);
/* These skip keys that the list has. */
void key_list_add(struct key_list *list, const struct sort_key *key);
void key_list_add_all(struct key_list *list, const struct key_list *more);
/*
 * Adds the keys of a text with commas between. maker, which may be NULL, is asked about each
 * word that the first release did not take. option is for the error.
 */
bool key_list_parse(struct key_list *list, const char *option, const char *text,
		    const struct key_maker *maker, struct error *err);
/* The first key that has one of these needs, or NULL. */
const struct sort_key *key_list_needing(const struct key_list *list, unsigned needs);
/* Where a key's parts start among those of the list. For NULL, how many the list has. */
size_t key_list_first_part(const struct key_list *list, const struct sort_key *key);
/* Whether every key has this scope. */
bool key_list_is_all(const struct key_list *list, enum key_scope scope);
/* Adds to options what a profile must hold to be split by these keys. */
void key_list_require(const struct key_list *list, struct profile_options *options);
