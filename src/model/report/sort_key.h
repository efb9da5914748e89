/* The things that a histogram can be split, ordered and shown by. */
#pragma once

#include "base/error.h"
#include "pipeline/profile.h"

enum sort_key {
	/* Sums. They order rows, largest first, and never split them. */
	KEY_CHILDREN,
	KEY_OVERHEAD,
	KEY_OVERHEAD_SYS,
	KEY_OVERHEAD_US,
	KEY_OVERHEAD_GUEST_SYS,
	KEY_OVERHEAD_GUEST_US,
	KEY_SAMPLES,
	KEY_PERIOD,
	/* Of a place in the code: each caller has its own. */
	KEY_DSO,
	KEY_SYMBOL,
	KEY_SYMBOL_OFFSET,
	KEY_SYMBOL_SIZE,
	KEY_INLINE,
	KEY_SOURCE_LINE,
	KEY_SOURCE_FILE,
	KEY_ADDRESS,
	/* Of a whole sample. */
	KEY_COMM,
	KEY_PID,
	KEY_TGID,
	KEY_TID,
	KEY_CPU,
	KEY_PARENT,
	KEY_TIME,
	KEY_UNWIND,
	KEY_TRACE,
	/* Of a branch. */
	KEY_DSO_FROM,
	KEY_DSO_TO,
	KEY_SYMBOL_FROM,
	KEY_SYMBOL_TO,
	KEY_SOURCE_LINE_FROM,
	KEY_SOURCE_LINE_TO,
	KEY_ADDRESS_FROM,
	KEY_ADDRESS_TO,
	KEY_MISPREDICT,
	KEY_CYCLES,
	KEY_COUNT,
};

/* No key is in it twice. Zeroed means empty. */
struct key_list {
	size_t count;
	enum sort_key items[KEY_COUNT];
};

static inline bool key_is_sum(enum sort_key key)
{
	return key < KEY_DSO;
}

static inline bool key_is_of_place(enum sort_key key)
{
	return key >= KEY_DSO && key < KEY_COMM;
}

static inline bool key_is_of_branch(enum sort_key key)
{
	return key >= KEY_DSO_FROM;
}

const char *key_name(enum sort_key key);
const char *key_title(enum sort_key key);

bool key_list_has(const struct key_list *list, enum sort_key key);
/* These skip keys that the list has. */
void key_list_add(struct key_list *list, enum sort_key key);
void key_list_add_all(struct key_list *list, const struct key_list *more);
/* Adds names with commas between, which may be cut short. option is for the error. */
bool key_list_parse(struct key_list *list, const char *option, const char *text, struct error *err);
/* Adds to options what a profile must hold to be split by these keys, but for the time quantum. */
void key_list_require(const struct key_list *list, struct profile_options *options);
