#include "api/samples/columns.h"

#include "base/clock.h"
#include "base/strings.h"

struct sample_column {
	struct arrow_type type;
	/* member is where its value is in a sample, for a column that is one member. */
	void (*add)(struct arrow_builder *builder, struct stream_row *row, const void *member);
	size_t member_offset;
	unsigned needs;
	bool is_default;
};

#define UNUSED __attribute__((unused))

static void add_text(struct arrow_builder *builder, struct stream_row *row UNUSED,
		     const void *member)
{
	arrow_add_text(builder, *(const char *const *)member);
}

static void add_id(struct arrow_builder *builder, struct stream_row *row UNUSED, const void *member)
{
	arrow_add_32(builder, *(const uint32_t *)member);
	if (*(const int32_t *)member == -1)
		arrow_set_null(builder);
}

static void add_count(struct arrow_builder *builder, struct stream_row *row UNUSED,
		      const void *member)
{
	arrow_add_64(builder, *(const uint64_t *)member);
}

static void add_time(struct arrow_builder *builder, struct stream_row *row, const void *member)
{
	add_count(builder, row, member);
	if (*(const int64_t *)member == -1)
		arrow_set_null(builder);
}

static void add_address(struct arrow_builder *builder, struct stream_row *row, const void *member)
{
	add_count(builder, row, member);
	if (!*(const uint64_t *)member)
		arrow_set_null(builder);
}

/* Spark and Python's datetime have no nanoseconds. */
static void add_timestamp(struct arrow_builder *builder, struct stream_row *row,
			  const void *member UNUSED)
{
	int64_t time = row->sample.timestamp;

	add_time(builder, row, &(int64_t){ time < 0 ? -1 : time / NANOSECONDS_PER_MICROSECOND });
}

static void add_function(struct arrow_builder *builder, struct stream_row *row,
			 const void *member UNUSED)
{
	arrow_add_text(builder, row->steps[0]->frames[0].label);
}

static void add_binary(struct arrow_builder *builder, struct stream_row *row,
		       const void *member UNUSED)
{
	arrow_add_text(builder, row->steps[0]->frames[0].binary);
}

/* This is nearly all of a table's bytes, so it copies an inline chain at a time. */
static void add_stack(struct arrow_builder *builder, struct stream_row *row,
		      const void *member UNUSED)
{
	struct arrow_builder *labels = builder->children;

	for (uint32_t i = 0; i < row->step_count; i++) {
		const struct frame_copy *named = row->steps[i];
		uint32_t start = (uint32_t)labels->text.size, count = named->count;
		uint32_t *ends = (uint32_t *)buffer_reserve(&labels->values, count * sizeof(*ends));

		for (uint32_t j = 0; j < count; j++)
			ends[j] = start + named->label_ends[j];
		labels->values.size += count * sizeof(*ends);
		labels->length += count;
		buffer_add(&labels->text, named->labels, named->label_ends[count - 1]);
	}
	arrow_end_list(builder);
}

static const struct arrow_type frame_members[] = {
	{ .name = "function", ARROW_TEXT },  { .name = "binary", ARROW_TEXT },
	{ .name = "address", ARROW_UINT64 }, { .name = "file", ARROW_TEXT },
	{ .name = "line", ARROW_INT32 },     { .name = "inlined", ARROW_BOOL },
	{ .name = "kernel", ARROW_BOOL },
};

static void add_frame(struct arrow_builder *builder, const struct reperf_frame *frame)
{
	struct arrow_builder *member = builder->children;

	arrow_add_text(member++, frame->function);
	arrow_add_text(member++, frame->binary);
	add_address(member++, NULL, &frame->address);
	arrow_add_text(member++, frame->file);
	add_id(member++, NULL, &(uint32_t){ frame->line ?: UINT32_MAX });
	arrow_add_bool(member++, frame->is_inlined);
	arrow_add_bool(member, frame->is_kernel);
	arrow_end_struct(builder);
}

static void add_frames(struct arrow_builder *builder, struct stream_row *row,
		       const void *member UNUSED)
{
	for (uint32_t i = 0; i < row->step_count; i++) {
		for (uint32_t j = 0; j < row->steps[i]->count; j++)
			add_frame(builder->children, &row->steps[i]->frames[j]);
	}
	arrow_end_list(builder);
}

static void spell_field(struct buffer *text, const struct reperf_field *field)
{
	if (field->text)
		buffer_add_text(text, field->text);
	if (field->is_array)
		buffer_add_char(text, '[');
	for (size_t i = 0; i < field->count; i++) {
		if (i)
			buffer_add_char(text, ',');
		if (field->is_signed)
			buffer_add_signed(text, field->numbers[i], 0);
		else
			buffer_add_unsigned(text, (uint64_t)field->numbers[i], 0, ' ');
	}
	if (field->is_array)
		buffer_add_char(text, ']');
}

static void add_fields(struct arrow_builder *builder, struct stream_row *row,
		       const void *member UNUSED)
{
	struct arrow_builder *entries = builder->children, *values = &entries->children[1];

	for (struct reperf_field *field = NULL; (field = row_next_field(row, field));) {
		arrow_add_text(&entries->children[0], field->name);
		spell_field(&values->text, field);
		arrow_end_text(values);
		arrow_end_struct(entries);
	}
	arrow_end_list(builder);
}

static void add_numbers(struct arrow_builder *builder, struct stream_row *row,
			const void *member UNUSED)
{
	struct arrow_builder *entries = builder->children;

	for (struct reperf_field *field = NULL; (field = row_next_field(row, field));) {
		if (field->is_array || field->count != 1)
			continue;
		arrow_add_text(&entries->children[0], field->name);
		arrow_add_64(&entries->children[1], (uint64_t)field->numbers[0]);
		arrow_end_struct(entries);
	}
	arrow_end_list(builder);
}

#define WITH(types) .children = (types), .child_count = ARRAY_SIZE(types)
#define MEMBER(member, format, adder) \
	{ .name = #member, format }, .add = (adder), \
				     .member_offset = offsetof(struct reperf_sample, member)

/* clang-format off */
static const struct arrow_type label_item[] = { { .name = "item", ARROW_TEXT } };
static const struct arrow_type frame_item[] = { { "item", ARROW_STRUCT, WITH(frame_members) } };
static const struct arrow_type text_pair[] = {
	{ "key", ARROW_TEXT, .is_never_null = true }, { .name = "value", ARROW_TEXT } };
static const struct arrow_type number_pair[] = {
	{ "key", ARROW_TEXT, .is_never_null = true }, { .name = "value", ARROW_INT64 } };
static const struct arrow_type text_entries[] = {
	{ "entries", ARROW_STRUCT, WITH(text_pair), .is_never_null = true } };
static const struct arrow_type number_entries[] = {
	{ "entries", ARROW_STRUCT, WITH(number_pair), .is_never_null = true } };

static const struct sample_column sample_columns[] = {
	{ MEMBER(time, ARROW_INT64, add_time), .is_default = true },
	{ MEMBER(event, ARROW_TEXT, add_text), .is_default = true },
	{ MEMBER(period, ARROW_INT64, add_count), .is_default = true },
	{ MEMBER(comm, ARROW_TEXT, add_text), .is_default = true },
	{ MEMBER(pid, ARROW_INT32, add_id), .is_default = true },
	{ MEMBER(tid, ARROW_INT32, add_id), .is_default = true },
	{ MEMBER(cpu, ARROW_INT32, add_id), .is_default = true },
	{ MEMBER(host, ARROW_TEXT, add_text), .is_default = true },
	{ { "stack", ARROW_LIST, WITH(label_item) }, add_stack, .needs = ROW_STACK, .is_default = true },
	{ { .name = "function", ARROW_TEXT }, add_function, .needs = ROW_LEAF },
	{ { .name = "binary", ARROW_TEXT }, add_binary, .needs = ROW_LEAF },
	{ { "frames", ARROW_LIST, WITH(frame_item) }, add_frames, .needs = ROW_STACK | ROW_LINES },
	{ MEMBER(stack_end, ARROW_TEXT, add_text), .needs = ROW_STACK_END },
	{ MEMBER(timestamp, ARROW_MICROSECONDS, add_timestamp), .needs = ROW_TIMESTAMP },
	{ MEMBER(recording, ARROW_TEXT, add_text) },
	{ MEMBER(cgroup, ARROW_TEXT, add_text) },
	{ MEMBER(ip, ARROW_UINT64, add_address) },
	{ MEMBER(data_address, ARROW_UINT64, add_address) },
	{ MEMBER(state, ARROW_TEXT, add_text), .needs = ROW_WAITS },
	{ MEMBER(waker, ARROW_TEXT, add_text), .needs = ROW_WAITS | ROW_WAKER },
	{ { "fields", ARROW_MAP, WITH(text_entries) }, add_fields, .needs = ROW_FIELDS },
	{ { "numbers", ARROW_MAP, WITH(number_entries) }, add_numbers, .needs = ROW_FIELDS },
};
/* clang-format on */

const char *reperf_column(size_t index, bool *is_default)
{
	if (index >= ARRAY_SIZE(sample_columns))
		return NULL;
	if (is_default)
		*is_default = sample_columns[index].is_default;
	return sample_columns[index].type.name;
}

static void choose(struct column_choice *choice, const struct sample_column *column)
{
	vector_push(&choice->columns, column);
	vector_push(&choice->types, column->type);
	choice->needs |= column->needs;
}

static bool choose_named(struct column_choice *choice, const char *name, struct error *err)
{
	AUTO_BUFFER struct buffer names = { 0 };

	vector_for_each(type, &choice->types) {
		if (string_equals(type->name, name))
			return error_usage(err, "the column %s is named twice", name);
	}
	for (size_t i = 0; i < ARRAY_SIZE(sample_columns); i++) {
		if (string_equals(sample_columns[i].type.name, name)) {
			choose(choice, &sample_columns[i]);
			return true;
		}
		buffer_format(&names, "%s%s", i ? ", " : "", sample_columns[i].type.name);
	}
	return error_usage(err, "there is no column '%s'; choose among %s", name,
			   buffer_string(&names));
}

bool column_choice_read(const char *const *names, struct column_choice *out, struct error *err)
{
	*out = (struct column_choice){ 0 };
	for (const char *const *name = names; name && *name; name++) {
		if (!choose_named(out, *name, err))
			return false;
	}
	if (out->columns.count)
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(sample_columns); i++) {
		if (sample_columns[i].is_default)
			choose(out, &sample_columns[i]);
	}
	return true;
}

void column_choice_free(struct column_choice *choice)
{
	vector_free(&choice->columns);
	vector_free(&choice->types);
}

static struct arrow_type type_of_table(const struct column_choice *choice)
{
	return (struct arrow_type){ "", ARROW_STRUCT, choice->types.items, choice->types.count,
				    .is_never_null = true };
}

void column_choice_schema(const struct column_choice *choice, struct ArrowSchema *out)
{
	struct arrow_type type = type_of_table(choice);

	arrow_export_schema(&type, out);
}

static void reserve_exactly(struct buffer *buffer, size_t more)
{
	buffer->capacity = buffer->size + more + 1;
	buffer->data = must_resize(buffer->data, buffer->capacity, 1);
	prefer_huge_pages(buffer->data, buffer->capacity);
}

/* Growing these would copy them, and a page fault costs more than filling the page. */
static void reserve_labels(struct arrow_builder *labels, const struct row_block *block,
			   size_t start)
{
	size_t count = 0, size = 0;

	row_block_for_each(row, block, start) {
		for (uint32_t i = 0; i < row->step_count; i++) {
			count += row->steps[i]->count;
			size += row->steps[i]->label_ends[row->steps[i]->count - 1];
		}
	}
	reserve_exactly(&labels->values, count * sizeof(uint32_t));
	reserve_exactly(&labels->text, size);
}

void column_choice_batch(const struct column_choice *choice, const struct row_block *block,
			 size_t start, struct ArrowArray *out)
{
	struct arrow_type type = type_of_table(choice);
	struct arrow_builder table;

	arrow_builder_init(&table, &type);
	for (size_t i = 0; i < choice->columns.count; i++) {
		if (choice->columns.items[i]->add == add_stack)
			reserve_labels(table.children[i].children, block, start);
	}
	row_block_for_each(row, block, start) {
		for (size_t i = 0; i < choice->columns.count; i++) {
			const struct sample_column *column = choice->columns.items[i];

			column->add(&table.children[i], row,
				    (const char *)&row->sample + column->member_offset);
		}
		arrow_end_struct(&table);
	}
	arrow_builder_finish(&table, out);
}
