#include "pack/stacks.h"

#include "pack/fields.h"
#include "pack/sections.h"

#define ROOT_NODE 0

/*
 * A bias is an address in the process less its frame's offset. A placement lists one for each run
 * of frames in the same binary, outermost first, or for each frame where a run has several.
 */
struct placement {
	uint64_t leaf_bias;
	uint32_t first_bias, bias_count;
	uint64_t culprit; /* 1 + the index of the judgement's binary, or 0. */
	uint8_t end, judged_end;
	bool has_bias_per_frame;
};

struct written_placement {
	struct bytes row;
	uint32_t number;
};

struct node_key {
	const struct stack_node *all;
	struct stack_node wanted;
};

static uint64_t bias_of(const struct step *step)
{
	return step->address - step->frame->offset;
}

static bool nodes_are_equal(const struct stack_node *a, const struct stack_node *b)
{
	return a->parent == b->parent && a->frame == b->frame && a->size == b->size;
}

static bool is_wanted_node(const void *item, const void *key)
{
	const struct node_key *node = key;

	return nodes_are_equal(&node->all[(uintptr_t)item], &node->wanted);
}

static uint32_t intern_node(struct stack_writer *writer, struct stack_node node)
{
	struct node_key key = { writer->nodes.items, node };
	uint64_t hash = hash_combine((uint64_t)node.parent << 32 | node.frame, node.size);
	uintptr_t number = (uintptr_t)table_find(&writer->children, hash, is_wanted_node, &key);

	if (!number) {
		number = writer->nodes.count;
		vector_push(&writer->nodes, node);
		table_insert(&writer->children, hash, (void *)number);
	}
	return (uint32_t)number;
}

static void add_path(struct stack_writer *writer, struct frame_numbers *frames,
		     const struct sample_steps *steps, struct packed_stack *out)
{
	size_t known = writer->last_path.count;
	uint64_t caller_pointer = 0;

	if (!writer->nodes.count)
		vector_add(&writer->nodes);
	vector_reserve(&writer->last_path, steps->depth);
	out->node = ROOT_NODE;
	out->stack_pointer = 0;
	for (size_t i = 0; i < steps->depth; i++) {
		const struct step *step = &steps->stack[steps->depth - 1 - i];
		struct stack_node node = { out->node, frame_numbers_get(frames, step->frame), 0 };
		uint32_t *last = &writer->last_path.items[i];

		if (step->sp && !out->stack_pointer)
			out->stack_pointer = caller_pointer = step->sp;
		if (step->sp) {
			node.size = 1 + zigzag(caller_pointer - step->sp);
			caller_pointer = step->sp;
		}
		if (i >= known || !nodes_are_equal(&writer->nodes.items[*last], &node))
			*last = intern_node(writer, node);
		out->node = *last;
	}
	writer->last_path.count = steps->depth;
}

static bool continues_run(const struct sample_steps *steps, size_t index)
{
	return index + 1 < steps->depth &&
	       steps->stack[index].frame->binary == steps->stack[index + 1].frame->binary;
}

static void describe_placement(struct stack_writer *writer, const struct sample_steps *steps)
{
	bool is_per_frame = false;

	for (size_t i = 0; i < steps->depth; i++)
		is_per_frame |= continues_run(steps, i) &&
				bias_of(&steps->stack[i]) != bias_of(&steps->stack[i + 1]);
	for (size_t i = steps->depth; i--;) {
		if (is_per_frame || !continues_run(steps, i))
			put_number(&writer->biases, zigzag(bias_of(&steps->stack[i])));
	}
	writer->placement.size = 0;
	put_row(&writer->placement, &writer->biases);
	put_number(&writer->placement, is_per_frame);
	put_number(&writer->placement, zigzag(bias_of(&steps->leaf)));
	put_number(&writer->placement, steps->end);
	put_number(&writer->placement, steps->judgement.end);
	put_number(&writer->placement,
		   steps->judgement.culprit ? 1 + steps->judgement.culprit->index : 0);
}

static bool is_same_placement(const void *item, const void *row)
{
	return bytes_equal(((const struct written_placement *)item)->row, buffer_bytes(row));
}

static uint32_t intern_placement(struct stack_writer *writer)
{
	const struct buffer *row = &writer->placement;
	uint64_t hash = hash_bytes(row->data, row->size);
	struct written_placement *placement =
		table_find(&writer->placements, hash, is_same_placement, row);

	if (!placement) {
		placement = ARENA_NEW(&writer->arena, struct written_placement);
		placement->row = (struct bytes){ arena_copy(&writer->arena, row->data, row->size),
						 row->size };
		placement->number = (uint32_t)writer->placements.count;
		table_insert(&writer->placements, hash, placement);
		put_bytes(&writer->placement_rows, placement->row);
	}
	return placement->number;
}

void stack_writer_add(struct stack_writer *writer, struct frame_numbers *frames,
		      const struct sample_steps *steps, struct packed_stack *out)
{
	add_path(writer, frames, steps, out);
	describe_placement(writer, steps);
	out->placement = intern_placement(writer);
	out->leaf = steps->leaf.frame == steps->stack[0].frame
			    ? 0
			    : 1 + frame_numbers_get(frames, steps->leaf.frame);
}

/*
 * A node mostly follows its parent, its frame is often the first use of the next number, and a
 * frame's size is nearly always what it was the last time. Each of those is written as 0.
 */
void stack_writer_finish(const struct stack_writer *writer, size_t frame_count,
			 struct buffer columns[STACK_COLUMNS])
{
	AUTO_FREE uint64_t *last_sizes = must_zalloc(frame_count + 1, sizeof(uint64_t));
	uint64_t next_frame = 0;

	for (size_t i = 1; i < writer->nodes.count; i++) {
		const struct stack_node *node = &writer->nodes.items[i];

		put_number(&columns[STACK_PARENTS], node->parent == i - 1 ? 0 : 1 + node->parent);
		put_number(&columns[STACK_FRAMES], node->frame == next_frame ? 0 : 1 + node->frame);
		next_frame = MAX(next_frame, 1 + node->frame);
		put_change(&columns[STACK_FRAME_SIZES], &last_sizes[node->frame], node->size);
	}
	buffer_add(&columns[STACK_PLACEMENTS], writer->placement_rows.data,
		   writer->placement_rows.size);
}

void stack_writer_free(struct stack_writer *writer)
{
	vector_free(&writer->nodes);
	vector_free(&writer->last_path);
	table_free(&writer->children);
	table_free(&writer->placements);
	buffer_free(&writer->placement);
	buffer_free(&writer->biases);
	buffer_free(&writer->placement_rows);
	arena_free(&writer->arena);
}

struct read_node {
	struct frame *frame;
	uint64_t size;
	uint32_t parent, depth;
};

struct stack_reader {
	const struct frame_list *frames;
	struct read_node *nodes;
	struct placement *placements;
	uint64_t *biases;
	size_t node_count, placement_count;
};

static bool read_nodes(struct stack_reader *reader, struct cursor columns[STACK_COLUMNS],
		       uint64_t *last_sizes)
{
	uint64_t next_frame = 0;

	for (reader->node_count = 1; cursor_left(&columns[STACK_PARENTS]); reader->node_count++) {
		uint64_t parent = take_number(&columns[STACK_PARENTS]);
		uint64_t frame = take_number(&columns[STACK_FRAMES]);

		parent = (parent ? parent : reader->node_count) - 1;
		frame = frame ? frame - 1 : next_frame;
		if (parent >= reader->node_count || frame >= reader->frames->count ||
		    reader->nodes[parent].depth == MAX_STACK_DEPTH)
			return false;
		next_frame = MAX(next_frame, 1 + frame);
		reader->nodes[reader->node_count] = (struct read_node){
			.frame = reader->frames->by_number[frame],
			.size = take_change(&columns[STACK_FRAME_SIZES], &last_sizes[frame]),
			.parent = (uint32_t)parent,
			.depth = reader->nodes[parent].depth + 1,
		};
	}
	return true;
}

static bool read_placements(struct stack_reader *reader, struct cursor rows)
{
	uint32_t bias_count = 0;

	while (cursor_left(&rows)) {
		struct placement *placement = &reader->placements[reader->placement_count++];
		struct cursor row = take_row(&rows), biases = take_row(&row);
		uint64_t end, judged_end;

		placement->first_bias = bias_count;
		while (cursor_left(&biases))
			reader->biases[bias_count++] = unzigzag(take_number(&biases));
		placement->bias_count = bias_count - placement->first_bias;
		placement->has_bias_per_frame = take_number(&row);
		placement->leaf_bias = unzigzag(take_number(&row));
		end = take_number(&row);
		judged_end = take_number(&row);
		placement->culprit = take_number(&row);
		if (end >= STACK_END_COUNT || judged_end >= STACK_END_COUNT)
			return false;
		placement->end = (uint8_t)end;
		placement->judged_end = (uint8_t)judged_end;
	}
	return true;
}

bool stack_reader_open(struct bytes section, const struct frame_list *frames, const char *path,
		       struct stack_reader **out, struct error *err)
{
	struct stack_reader *reader = *out = NEW(struct stack_reader);
	AUTO_FREE uint64_t *last_sizes = try_zalloc(frames->count + 1, sizeof(uint64_t));
	struct cursor columns[STACK_COLUMNS];

	take_columns(section, columns, STACK_COLUMNS);
	reader->frames = frames;
	/* No number is shorter than a byte. */
	reader->nodes =
		try_zalloc(cursor_left(&columns[STACK_PARENTS]) + 1, sizeof(struct read_node));
	reader->placements =
		try_zalloc(count_rows(columns[STACK_PLACEMENTS]) + 1, sizeof(struct placement));
	reader->biases = try_zalloc(cursor_left(&columns[STACK_PLACEMENTS]) + 1, sizeof(uint64_t));
	if (!last_sizes || !reader->nodes || !reader->placements || !reader->biases)
		return pack_lacks_memory(path, err);
	return (read_nodes(reader, columns, last_sizes) &&
		read_placements(reader, columns[STACK_PLACEMENTS])) ||
	       pack_is_damaged(path, "its stacks are malformed", err);
}

void stack_reader_free(struct stack_reader *reader)
{
	if (!reader)
		return;
	free(reader->nodes);
	free(reader->placements);
	free(reader->biases);
	free(reader);
}

bool stack_reader_has(const struct stack_reader *reader, const struct packed_stack *stack)
{
	return stack->node != ROOT_NODE && stack->node < reader->node_count &&
	       stack->placement < reader->placement_count && stack->leaf <= reader->frames->count;
}

void stack_reader_prefetch(const struct stack_reader *reader, const struct packed_stack *stack)
{
	prefetch(&reader->nodes[stack->node]);
}

struct step stack_reader_leaf(const struct stack_reader *reader, const struct packed_stack *stack)
{
	struct frame *frame = stack->leaf ? reader->frames->by_number[stack->leaf - 1]
					  : reader->nodes[stack->node].frame;

	return (struct step){ frame, frame->offset + reader->placements[stack->placement].leaf_bias,
			      0 };
}

/* The steps come with their frames, and with their nodes' sizes in place of stack pointers. */
static void place_steps(const struct stack_reader *reader, const struct packed_stack *stack,
			struct step *steps, size_t depth)
{
	const struct placement *placement = &reader->placements[stack->placement];
	const uint64_t *next_bias = reader->biases + placement->first_bias;
	const uint64_t *biases_end = next_bias + placement->bias_count;
	uint64_t bias = 0, pointer = stack->stack_pointer;
	const struct binary *binary = NULL;

	for (size_t i = depth; i--;) {
		struct step *step = &steps[i];

		if ((step->frame->binary != binary || placement->has_bias_per_frame) &&
		    next_bias < biases_end)
			bias = *next_bias++;
		binary = step->frame->binary;
		step->address = step->frame->offset + bias;
		if (step->sp)
			step->sp = pointer -= unzigzag(step->sp - 1);
	}
}

enum stack_end stack_reader_expand(const struct stack_reader *reader,
				   const struct packed_stack *stack, size_t max_depth,
				   struct steps *out, struct stack_judgement *judgement)
{
	const struct placement *placement = &reader->placements[stack->placement];
	const struct read_node *node = &reader->nodes[stack->node];
	size_t depth = node->depth;
	struct step *steps;

	vector_reserve(&out->all, depth);
	steps = out->all.items + out->all.count;
	for (size_t i = 0; i < depth; i++, node = &reader->nodes[node->parent]) {
		steps[i].frame = node->frame;
		steps[i].sp = node->size;
	}
	place_steps(reader, stack, steps, depth);
	if (!max_depth)
		steps[0] = stack_reader_leaf(reader, stack);
	out->all.count += MIN(depth, MAX(max_depth, 1));
	*judgement = (struct stack_judgement){ depth > max_depth ? STACK_DEPTH_LIMIT
								 : placement->judged_end,
					       NULL };
	if (depth > max_depth)
		return STACK_DEPTH_LIMIT;
	for (size_t i = 0; i < depth && placement->culprit && !judgement->culprit; i++) {
		if (1 + steps[i].frame->binary->index == placement->culprit)
			judgement->culprit = steps[i].frame->binary;
	}
	return placement->end;
}
