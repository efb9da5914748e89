#include "api/samples/arrow.h"

#include <limits.h>

#include "base/strings.h"

#define MOST_BUFFERS 3

/* A reader may move a child out, and then releases it by itself. */
static void release_schema(struct ArrowSchema *schema)
{
	for (int64_t i = 0; i < schema->n_children; i++) {
		if (schema->children[i]->release)
			schema->children[i]->release(schema->children[i]);
		free(schema->children[i]);
	}
	free(schema->children);
	schema->release = NULL;
}

void arrow_export_schema(const struct arrow_type *type, struct ArrowSchema *out)
{
	*out = (struct ArrowSchema){
		.format = type->format,
		.name = type->name,
		.flags = type->is_never_null ? 0 : ARROW_FLAG_NULLABLE,
		.n_children = (int64_t)type->child_count,
		.children = must_zalloc(type->child_count, sizeof(void *)),
		.release = release_schema,
	};
	for (size_t i = 0; i < type->child_count; i++) {
		out->children[i] = NEW(struct ArrowSchema);
		arrow_export_schema(&type->children[i], out->children[i]);
	}
}

static bool is_of(const struct arrow_builder *builder, const char *format)
{
	return string_equals(builder->type->format, format);
}

void arrow_builder_init(struct arrow_builder *builder, const struct arrow_type *type)
{
	*builder = (struct arrow_builder){
		.type = type,
		.children = must_zalloc(type->child_count, sizeof(*builder)),
	};
	if (is_of(builder, ARROW_TEXT) || is_of(builder, ARROW_LIST) || is_of(builder, ARROW_MAP))
		buffer_add_repeated(&builder->values, 0, sizeof(uint32_t));
	for (size_t i = 0; i < type->child_count; i++)
		arrow_builder_init(&builder->children[i], &type->children[i]);
}

/* Gives the last of count bits the value. Those before it that are new are set. */
static void set_last_bit(struct buffer *bits, size_t count, bool value)
{
	size_t last = count - 1;

	if (bits->size <= last / CHAR_BIT)
		buffer_add_repeated(bits, (char)UCHAR_MAX, last / CHAR_BIT + 1 - bits->size);
	if (!value)
		((uint8_t *)bits->data)[last / CHAR_BIT] &= (uint8_t) ~(1U << last % CHAR_BIT);
}

void arrow_set_null(struct arrow_builder *builder)
{
	set_last_bit(&builder->validity, builder->length, false);
	builder->null_count++;
}

void arrow_add_bool(struct arrow_builder *builder, bool value)
{
	set_last_bit(&builder->values, ++builder->length, value);
}

static void release_array(struct ArrowArray *array)
{
	for (int64_t i = 0; i < array->n_children; i++) {
		if (array->children[i]->release)
			array->children[i]->release(array->children[i]);
		free(array->children[i]);
	}
	for (int64_t i = 0; i < array->n_buffers; i++)
		free((void *)array->buffers[i]);
	free(array->children);
	free(array->buffers);
	array->release = NULL;
}

/* Some readers take no NULL, even for an empty buffer. */
static void add_buffer(struct ArrowArray *array, struct buffer *buffer)
{
	array->buffers[array->n_buffers++] = buffer->data ?: must_zalloc(1, sizeof(uint64_t));
}

void arrow_builder_finish(struct arrow_builder *builder, struct ArrowArray *out)
{
	size_t child_count = builder->type->child_count;

	*out = (struct ArrowArray){
		.length = (int64_t)builder->length,
		.null_count = (int64_t)builder->null_count,
		.n_children = (int64_t)child_count,
		.buffers = must_zalloc(MOST_BUFFERS, sizeof(void *)),
		.children = must_zalloc(child_count, sizeof(void *)),
		.release = release_array,
	};
	if (builder->null_count)
		set_last_bit(&builder->validity, builder->length, true);
	out->buffers[out->n_buffers++] = builder->validity.data;
	if (!is_of(builder, ARROW_STRUCT))
		add_buffer(out, &builder->values);
	if (is_of(builder, ARROW_TEXT))
		add_buffer(out, &builder->text);
	for (size_t i = 0; i < child_count; i++) {
		out->children[i] = NEW(struct ArrowArray);
		arrow_builder_finish(&builder->children[i], out->children[i]);
	}
	free(builder->children);
}
