/* Builds Arrow arrays, a value at a time. It knows nothing of samples. */
#pragma once

#include "api/samples/arrow_abi.h"
#include "base/buffer.h"

#define ARROW_BOOL "b"
#define ARROW_INT32 "i"
#define ARROW_INT64 "l"
#define ARROW_UINT64 "L"
#define ARROW_TEXT "u"
#define ARROW_MICROSECONDS "tsu:UTC"
#define ARROW_LIST "+l"
#define ARROW_MAP "+m" /* A list of structures, each of a key and a value. */
#define ARROW_STRUCT "+s"

struct arrow_type {
	const char *name, *format;
	const struct arrow_type *children;
	size_t child_count;
	bool is_never_null;
};

struct arrow_builder {
	const struct arrow_type *type;
	size_t length, null_count;
	struct buffer validity; /* It reaches only to the last null. */
	struct buffer values;	/* For texts and lists, where each ends. */
	struct buffer text;
	struct arrow_builder *children;
};

/* The schema borrows the strings of type. */
void arrow_export_schema(const struct arrow_type *type, struct ArrowSchema *out);

void arrow_builder_init(struct arrow_builder *builder, const struct arrow_type *type);
/* The array takes over all that the builder has. */
void arrow_builder_finish(struct arrow_builder *builder, struct ArrowArray *out);

/* Marks the value that was added last. */
void arrow_set_null(struct arrow_builder *builder);
void arrow_add_bool(struct arrow_builder *builder, bool value);

static inline void arrow_add_32(struct arrow_builder *builder, uint32_t value)
{
	buffer_add(&builder->values, &value, sizeof(value));
	builder->length++;
}

static inline void arrow_add_64(struct arrow_builder *builder, uint64_t value)
{
	buffer_add(&builder->values, &value, sizeof(value));
	builder->length++;
}

/* Ends a value that was written into the builder's text. */
static inline void arrow_end_text(struct arrow_builder *builder)
{
	arrow_add_32(builder, (uint32_t)builder->text.size);
}

static inline void arrow_add_text(struct arrow_builder *builder, const char *text)
{
	if (text)
		buffer_add_text(&builder->text, text);
	arrow_end_text(builder);
	if (!text)
		arrow_set_null(builder);
}

/* These end a value whose parts were added to the builder's children. */
static inline void arrow_end_list(struct arrow_builder *builder)
{
	arrow_add_32(builder, (uint32_t)builder->children->length);
}

static inline void arrow_end_struct(struct arrow_builder *builder)
{
	builder->length++;
}
