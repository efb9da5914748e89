#include "pack/blocks.h"

#include "pack/fields.h"
#include "perfdata/decode.h"
#include "perfdata/sample_fields.h"

/* Keeps a block small where every record has a payload of its own. */
#define MOST_SHAPE_BYTES ((size_t)4 << 20)

struct written_shape {
	struct bytes bytes;
	uint32_t number;
	struct sample_base base;
};

static void add_sample_shape(struct block_writer *block, const struct record *record,
			     const struct packed_stack *stack)
{
	struct buffer *shape = &block->shape;

	sample_add_stripped(&block->body, record->sample.writer, record->sample.body);
	put_row(shape, &block->body);
	put_number(shape, record->sample.writer->index);
	put_number(shape, record->mode);
	put_number(shape, (uint32_t)record->pid);
	put_number(shape, (uint32_t)record->tid);
	put_number(shape, record->cpu);
	put_bytes(shape, stack->branch_frames);
}

static void make_shape(struct block_writer *block, const struct record *record,
		       const struct packed_stack *stack)
{
	block->shape.size = 0;
	put_number(&block->shape, record->kind == RECORD_SAMPLE);
	put_number(&block->shape, record->event->index);
	if (record->kind == RECORD_SAMPLE) {
		add_sample_shape(block, record, stack);
	} else {
		side_band_add(&block->body, record, 0);
		put_row(&block->shape, &block->body);
	}
}

static bool is_same_shape(const void *item, const void *shape)
{
	return bytes_equal(((const struct written_shape *)item)->bytes, buffer_bytes(shape));
}

static struct written_shape *add_shape(struct block_writer *block, uint64_t hash)
{
	struct written_shape *shape = ARENA_NEW(&block->arena, struct written_shape);

	shape->bytes.data = arena_copy(&block->arena, block->shape.data, block->shape.size);
	shape->bytes.size = block->shape.size;
	shape->base = block->base;
	table_insert(&block->shapes, hash, shape);
	shape->number = (uint32_t)block->shapes.count;
	put_bytes(&block->columns[BLOCK_SHAPES], shape->bytes);
	return shape;
}

/* A stack that is new has a node just above the highest so far, which is a small number. */
static void add_node(struct block_writer *block, uint64_t node)
{
	bool is_highest = node > block->highest_node;

	put_number(&block->columns[BLOCK_NODES],
		   (is_highest ? node - block->highest_node : node) << 1 | is_highest);
	block->highest_node = MAX(block->highest_node, node);
}

bool block_add(struct block_writer *block, const struct record *record,
	       const struct packed_stack *stack)
{
	struct buffer *columns = block->columns;
	struct written_shape *known, *shape;
	uint64_t hash;

	make_shape(block, record, stack);
	hash = hash_bytes(block->shape.data, block->shape.size);
	known = table_find(&block->shapes, hash, is_same_shape, &block->shape);
	shape = known ? known : add_shape(block, hash);
	put_number(&columns[BLOCK_SHAPE_NUMBERS], known ? shape->number : 0);
	put_change(&columns[BLOCK_TIMES], &block->time, record->time);
	block->record_count++;
	if (record->kind == RECORD_SAMPLE) {
		put_change(&columns[BLOCK_PERIODS], &shape->base.period, record->sample.period);
		add_node(block, stack->node);
		put_number(&columns[BLOCK_PLACEMENTS], stack->placement);
		put_number(&columns[BLOCK_LEAVES], stack->leaf);
		put_change(&columns[BLOCK_STACK_POINTERS], &shape->base.stack_pointer,
			   stack->stack_pointer);
		block->base = shape->base;
	}
	return !known;
}

bool block_is_full(const struct block_writer *block)
{
	return block->record_count == RECORDS_PER_BLOCK ||
	       block->columns[BLOCK_SHAPES].size >= MOST_SHAPE_BYTES;
}

void block_writer_free(struct block_writer *block)
{
	for (size_t i = 0; i < BLOCK_COLUMNS; i++)
		buffer_free(&block->columns[i]);
	buffer_free(&block->shape);
	buffer_free(&block->body);
	table_free(&block->shapes);
	arena_free(&block->arena);
	*block = (struct block_writer){ 0 };
}

struct read_shape {
	struct record record;
	struct bytes branch_frames;
	struct sample_base base;
	bool is_unused; /* A later release knows this type of record, and we do not. */
};

struct block {
	const struct metadata *metadata;
	struct bytes section;
	struct cursor columns[BLOCK_COLUMNS];
	VECTOR(struct read_shape) shapes;
	struct packed_stack *stacks; /* Never moved, as records point to them. */
	size_t stack_count, stack_room;
	uint64_t time, highest_node;
	struct sample_base base;
};

struct block *block_open(struct bytes section, const struct metadata *metadata)
{
	struct block *block = NEW(struct block);

	block->metadata = metadata;
	block->section = section;
	take_columns(section, block->columns, BLOCK_COLUMNS);
	block->stack_room = MIN(cursor_left(&block->columns[BLOCK_NODES]), RECORDS_PER_BLOCK);
	block->stacks = must_resize(NULL, block->stack_room + 1, sizeof(struct packed_stack));
	return block;
}

void block_free(struct block *block)
{
	free((void *)block->section.data);
	free(block->stacks);
	vector_free(&block->shapes);
	free(block);
}

static const struct event *take_event(struct cursor *c, const struct recording_info *info)
{
	uint64_t index = take_number(c);

	return index < info->events.count ? info->events.items[index] : NULL;
}

static bool read_sample_shape(struct cursor *row, const struct recording_info *info,
			      struct read_shape *shape)
{
	struct record *record = &shape->record;

	record->kind = RECORD_SAMPLE;
	record->sample.body = take_bytes(row);
	record->sample.writer = take_event(row, info);
	record->mode = cpu_mode_from(take_number(row));
	record->pid = (int32_t)take_number(row);
	record->tid = (int32_t)take_number(row);
	record->writer_pid = record->writer_tid = -1;
	record->cpu = (uint32_t)take_number(row);
	shape->branch_frames = take_bytes(row);
	return record->sample.writer;
}

static bool read_side_band_shape(struct cursor *row, struct read_shape *shape)
{
	const struct event *event = shape->record.event;
	struct bytes bytes = take_bytes(row);
	enum decode_result result;
	struct raw_record raw;

	if (bytes.size < RECORD_HEADER_SIZE)
		return false;
	raw = kernel_record_at(bytes.data, event->swap);
	if (raw.size != bytes.size)
		return false;
	result = decode_side_band(&raw, event, &shape->record);
	shape->is_unused = result == DECODE_UNUSED;
	return result != DECODE_MALFORMED;
}

static struct read_shape *read_shape(struct block *block)
{
	const struct recording_info *info = &block->metadata->info;
	struct cursor row = take_row(&block->columns[BLOCK_SHAPES]);
	bool is_sample = take_number(&row);
	struct read_shape *shape;

	if (block->shapes.count == RECORDS_PER_BLOCK)
		return NULL;
	shape = vector_add(&block->shapes);
	shape->base = block->base;
	shape->record.event = take_event(&row, info);
	if (!shape->record.event)
		return NULL;
	return (is_sample ? read_sample_shape(&row, info, shape)
			  : read_side_band_shape(&row, shape))
		       ? shape
		       : NULL;
}

static void read_sample(struct block *block, struct read_shape *shape, struct sample_record *out)
{
	struct packed_stack *stack = &block->stacks[block->stack_count++];
	struct cursor *columns = block->columns;
	uint64_t node = take_number(&columns[BLOCK_NODES]);

	out->period = take_change(&columns[BLOCK_PERIODS], &shape->base.period);
	out->resolution = stack;
	stack->node = (uint32_t)(node & 1 ? (block->highest_node += node >> 1) : node >> 1);
	stack->placement = (uint32_t)take_number(&columns[BLOCK_PLACEMENTS]);
	stack->leaf = (uint32_t)take_number(&columns[BLOCK_LEAVES]);
	stack->stack_pointer =
		take_change(&columns[BLOCK_STACK_POINTERS], &shape->base.stack_pointer);
	stack->branch_frames = shape->branch_frames;
	block->base = shape->base;
}

enum block_result block_next(struct block *block, struct record *out)
{
	struct cursor *numbers = &block->columns[BLOCK_SHAPE_NUMBERS];

	while (cursor_left(numbers)) {
		uint64_t number = take_number(numbers);
		struct read_shape *shape = !number ? read_shape(block)
					   : number <= block->shapes.count
						   ? &block->shapes.items[number - 1]
						   : NULL;

		if (!shape)
			return BLOCK_MALFORMED;
		*out = shape->record;
		out->time = take_change(&block->columns[BLOCK_TIMES], &block->time);
		if (shape->is_unused)
			continue;
		if (out->kind == RECORD_SAMPLE && block->stack_count == block->stack_room)
			return BLOCK_MALFORMED;
		if (out->kind == RECORD_SAMPLE)
			read_sample(block, shape, &out->sample);
		return BLOCK_RECORD;
	}
	return BLOCK_END;
}
