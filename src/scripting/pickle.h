/*
 * Writes Python's pickle format, which is a program for a stack machine: values are pushed, and
 * instructions join them or call functions with them. So Python's own C code builds each handler's
 * arguments and calls it, and no line of Python runs between one sample and the next.
 */
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/table.h"

/* The instructions that have no operand. Some take all that was pushed since the last mark. */
enum pickle_instruction {
	PICKLE_MARK = '(',
	PICKLE_NONE = 'N',
	PICKLE_EMPTY_TUPLE = ')',
	PICKLE_EMPTY_LIST = ']',
	PICKLE_TUPLE = 't',    /* From the mark. */
	PICKLE_LIST = 'l',     /* From the mark. */
	PICKLE_DICT = 'd',     /* From the mark: keys and values in turn. */
	PICKLE_SET_ITEM = 's', /* Takes a key and a value, and puts them in the dict below. */
	PICKLE_CALL = 'R',     /* Takes a function and a tuple, and pushes the result. */
	PICKLE_DROP = '0',
};

/* Zeroed means that the reader remembers nothing yet. Set out before writing. */
struct pickler {
	struct buffer *out;
	struct table slots; /* By key: 1 + the place in the reader's memory. */
	struct buffer escaped;
};

void pickler_free(struct pickler *pickler);
/* Each wraps instructions for one load(). They must leave one value on the stack, or none. */
void pickle_add_value(struct buffer *out, const struct buffer *instructions);
void pickle_add_statements(struct buffer *out, const struct buffer *instructions);

static inline void pickle_do(struct pickler *pickler, enum pickle_instruction instruction)
{
	buffer_add_char(pickler->out, (char)instruction);
}

void pickle_bool(struct pickler *pickler, bool value);
void pickle_signed(struct pickler *pickler, int64_t number);
void pickle_unsigned(struct pickler *pickler, uint64_t number);
void pickle_bytes(struct pickler *pickler, struct bytes bytes);
void pickle_bytearray(struct pickler *pickler, struct bytes bytes);
/* It must be valid UTF-8. */
void pickle_text(struct pickler *pickler, const char *text, size_t size);
/* Spelled as buffer_add_name() does. NULL is None. */
void pickle_name(struct pickler *pickler, const char *name);

/* The reader keeps the value that is on top. key is any address that stands for it. */
void pickle_remember(struct pickler *pickler, const void *key);
/* Pushes that value again. False if there is none. */
bool pickle_recall(struct pickler *pickler, const void *key);

/* These two are sent once, and known by their address, so they must outlive the pickler. */
void pickle_lasting_name(struct pickler *pickler, const char *name);
/* "driver.NAME" is from python/driver.py, and "script.NAME" a handler. */
void pickle_object(struct pickler *pickler, const char *name);

/* The arguments are pushed between these two. The result is dropped. */
static inline void pickle_begin_call(struct pickler *pickler, const char *function)
{
	pickle_object(pickler, function);
	pickle_do(pickler, PICKLE_MARK);
}

static inline void pickle_end_call(struct pickler *pickler)
{
	pickle_do(pickler, PICKLE_TUPLE);
	pickle_do(pickler, PICKLE_CALL);
	pickle_do(pickler, PICKLE_DROP);
}

/* Pushes a dict's key, and gives pickler for pushing its value. */
static inline struct pickler *pickle_key(struct pickler *pickler, const char *lasting_name)
{
	pickle_lasting_name(pickler, lasting_name);
	return pickler;
}
