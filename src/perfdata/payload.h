/*
 * The typed fields of a tracepoint's payloads. Their layout differs by kernel and architecture, so
 * it is read from the recording once; a field then costs a load or two, on any thread:
 *
 *	const struct payload_layout *layout = payload_layout_of(layouts, record->event);
 *	struct cursor payload = payload_of_sample(layout, record, sample);
 *	uint64_t pid = payload_number(&payload, payload_find_field(layout, "pid"));
 *
 * The readers leave the cursor at the payload's start. If a field lies beyond its end, they give
 * zero or nothing and mark the cursor as overrun.
 */
#pragma once

#include "perfdata/recording.h"
#include "perfdata/sample.h"

enum payload_type {
	PAYLOAD_NUMBER, /* payload_number() */
	PAYLOAD_TEXT,	/* payload_text() */
	PAYLOAD_ARRAY,	/* payload_elements(). A value of an unknown type is an array of bytes. */
};

enum payload_place {
	PAYLOAD_FIXED,
	PAYLOAD_DATA_LOC, /* The field holds the value's length, and its offset in the payload. */
	PAYLOAD_REL_LOC,  /* Likewise, but the offset counts from the field's end. */
	PAYLOAD_REST,	  /* From the field's offset to the payload's end. */
};

struct payload_field {
	const char *name;
	const char *declared_type; /* As in "unsigned long", without brackets or __data_loc. */
	enum payload_type type;
	enum payload_place place;
	uint16_t offset, size;
	uint8_t element_size; /* 1, 2, 4 or 8. A number is one element. */
	bool is_signed, is_pointer;
};

struct payload_layout {
	const char *system, *name; /* "sched" and "sched_switch" */
	uint64_t id;
	bool swap;
	uint8_t long_size;
	const struct payload_field *fields;
	size_t field_count;
	size_t common_count; /* The first fields are common_type and the others that all have. */
	const char *print_format; /* The kernel's printf format and its arguments, as C. */
};

struct payload_layouts;

/* The caller owns the result. It keeps no pointer into info. */
struct payload_layouts *payload_layouts_new(const struct recording_info *info);
void payload_layouts_free(struct payload_layouts *layouts); /* Accepts NULL. */

/* NULL if the event is no tracepoint, or its format was not recorded. */
const struct payload_layout *payload_layout_of(const struct payload_layouts *layouts,
					       const struct event *event);
/* NULL if it has no such field. */
const struct payload_field *payload_find_field(const struct payload_layout *layout,
					       const char *name);

/* Empty if the sample has none. A group's members come with their leader's, which is not theirs. */
static inline struct cursor payload_of_sample(const struct payload_layout *layout,
					      const struct record *record,
					      const struct sample *sample)
{
	return cursor_over(record->sample.writer == record->event ? sample->raw
								  : (struct bytes){ 0 },
			   layout->swap);
}

/* The next element of an array. That of a signed field is extended, so cast it to int64_t. */
static inline uint64_t payload_next_element(struct cursor *elements,
					    const struct payload_field *field)
{
	unsigned unused_bits = 64 - 8 * field->element_size;
	uint64_t bits = field->element_size == 1 ? cursor_u8(elements)
			: field->element_size == 2
				? cursor_u16(elements)
				: cursor_word(elements, field->element_size == 8);

	return field->is_signed ? (uint64_t)((int64_t)(bits << unused_bits) >> unused_bits) : bits;
}

/* Extended likewise. A NULL field gives 0. */
static inline uint64_t payload_number(struct cursor *payload, const struct payload_field *field)
{
	struct cursor c = *payload;
	uint64_t number;

	if (!field)
		return 0;
	cursor_skip(&c, field->offset);
	number = payload_next_element(&c, field);
	payload->overrun = c.overrun;
	return number;
}

/* The value of a field of any type, as it was recorded. A NULL field gives nothing. */
static inline struct bytes payload_bytes(struct cursor *payload, const struct payload_field *field)
{
	struct cursor c = *payload;
	struct bytes value;
	uint64_t size;

	if (!field)
		return (struct bytes){ 0 };
	cursor_skip(&c, field->offset);
	size = field->place == PAYLOAD_REST ? cursor_left(&c) : field->size;
	if (field->place == PAYLOAD_DATA_LOC || field->place == PAYLOAD_REL_LOC) {
		uint32_t location = cursor_u32(&c);

		if (field->place == PAYLOAD_DATA_LOC)
			c.pos = payload->pos;
		cursor_skip(&c, location & UINT16_MAX);
		size = location >> 16;
	}
	value = cursor_bytes(&c, size);
	payload->overrun = c.overrun;
	return value;
}

/* Up to the first NUL, which the result lacks. The bytes need not be valid UTF-8. */
static inline struct bytes payload_text(struct cursor *payload, const struct payload_field *field)
{
	struct bytes text = payload_bytes(payload, field);

	if (text.size)
		text.size = strnlen((const char *)text.data, text.size);
	return text;
}

/* The same as a string, for the caller to free. */
char *payload_copy_text(struct cursor *payload, const struct payload_field *field);

/* A cursor over an array's whole elements: call payload_next_element() while it has some left. */
static inline struct cursor payload_elements(struct cursor *payload,
					     const struct payload_field *field)
{
	struct bytes all = payload_bytes(payload, field);

	all.size -= all.size % field->element_size;
	return cursor_over(all, payload->swap);
}

/* Whether every field lies within the payload. */
bool payload_is_whole(const struct payload_layout *layout, struct cursor payload);
