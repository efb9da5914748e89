#include "base/parallel.h"
#include "pack/fields.h"
#include "pack/frames.h"
#include "unwind/frame_code.h"
#include "unwind/frame_name.h"

#define FRAMES_PER_JOB 128

struct named_frame {
	const struct frame *frame;
	uint32_t number;
	struct packed_name name;
};

struct frame_writer {
	struct named_frame *frames;
	size_t count;
	struct arena *arenas; /* By worker. */

	struct buffer *columns;
	struct buffer row;
	struct string_set strings;
	struct table string_numbers,
		symbol_numbers;	       /* From pointers to numbers, which start at 1. */
	VECTOR(uint32_t) declarations; /* The last of each function, by the number of its name. */
	uint64_t binary, offset, symbol, symbol_start; /* The last that were written. */
};

uint32_t frame_numbers_add(struct frame_numbers *numbers, const struct frame *frame)
{
	while (numbers->by_id.count <= frame->id)
		vector_add(&numbers->by_id);
	vector_push(&numbers->frames, frame);
	numbers->by_id.items[frame->id] = (uint32_t)numbers->frames.count;
	return (uint32_t)numbers->frames.count - 1;
}

void frame_numbers_free(struct frame_numbers *numbers)
{
	vector_free(&numbers->frames);
	vector_free(&numbers->by_id);
}

static int compare_frames(const void *a, const void *b)
{
	const struct frame *x = ((const struct named_frame *)a)->frame;
	const struct frame *y = ((const struct named_frame *)b)->frame;

	return COMPARE(x->binary->index, y->binary->index)
		       ?: COMPARE(x->offset, y->offset) ?: COMPARE(x->kind, y->kind) ?: COMPARE(frame_variant_number(x), frame_variant_number(y));
}

static void name_frames(void *context, size_t job, unsigned worker)
{
	struct frame_writer *writer = context;
	size_t end = MIN((job + 1) * FRAMES_PER_JOB, writer->count);
	struct frame_name name;

	for (size_t i = job * FRAMES_PER_JOB; i < end; i++) {
		const struct frame *frame = writer->frames[i].frame;

		frame_name_find_mangled(frame, NAME_INLINES | NAME_DECLARATIONS, &name);
		writer->frames[i].name = (struct packed_name){
			.address = name.address,
			.symbol_offset = name.symbol_offset,
			.symbol = name.symbol,
			.label = name.label,
			.sharer = name.sharer,
			.sharer_count = name.sharer_count,
			.chain = arena_copy(&writer->arenas[worker], name.chain.frames,
					    name.chain.count * sizeof(struct source_frame)),
			.chain_length = (uint16_t)name.chain.count,
			.has_address = name.has_address,
			.is_false_entry = frame_is_false_entry(frame),
		};
	}
}

/* 0 stands for NULL. */
static uint64_t number_string(struct frame_writer *writer, const char *text)
{
	uintptr_t number;

	if (!text)
		return 0;
	text = string_set_add(&writer->strings, text);
	number = (uintptr_t)table_get(&writer->string_numbers, (uintptr_t)text);
	if (!number) {
		number = writer->string_numbers.count + 1;
		table_put(&writer->string_numbers, (uintptr_t)text, (void *)number);
		put_string(&writer->columns[FRAME_STRINGS], text);
	}
	return number;
}

/* 0 stands for NULL. */
static uint64_t number_symbol(struct frame_writer *writer, const struct symbol *symbol)
{
	uintptr_t number = (uintptr_t)table_get(&writer->symbol_numbers, (uintptr_t)symbol);
	struct buffer *row = &writer->row;

	if (number || !symbol)
		return number;
	number = writer->symbol_numbers.count + 1;
	table_put(&writer->symbol_numbers, (uintptr_t)symbol, (void *)number);
	put_change(row, &writer->symbol_start, symbol->start);
	put_number(row, symbol->end - symbol->start);
	put_number(row, number_string(writer, symbol->name));
	put_number(row, symbol->binding);
	put_number(row, symbol->is_unsized);
	put_number(row, symbol->is_thumb);
	put_number(row, symbol->is_ifunc);
	put_number(row, symbol->is_found);
	put_row(&writer->columns[FRAME_SYMBOLS], row);
	return number;
}

/* Its number is a hash, which does not compress. So it is given only where it has changed. */
static void write_declaration(struct frame_writer *writer, const struct source_frame *source)
{
	struct buffer *out = &writer->columns[FRAME_DECLARATIONS];
	uint64_t function = number_string(writer, source->function);
	uint32_t *last;

	while (writer->declarations.count <= function)
		vector_add(&writer->declarations);
	last = &writer->declarations.items[function];
	put_number(out, *last ^ source->declaration);
	*last = source->declaration;
	put_number(out, number_string(writer, source->scope));
}

static void write_chain(struct frame_writer *writer, const struct packed_name *name)
{
	struct buffer *out = &writer->columns[FRAME_CHAINS];

	/* Outermost first, as that is the part that neighbours share. */
	for (size_t i = name->chain_length; i--;) {
		put_number(out, number_string(writer, name->chain[i].function));
		put_number(out, number_string(writer, name->chain[i].file));
		put_number(out, name->chain[i].discriminator);
		put_number(out, name->chain[i].line);
		write_declaration(writer, &name->chain[i]);
	}
}

static void write_frame(struct frame_writer *writer, const struct named_frame *named)
{
	const struct packed_name *name = &named->name;
	const struct frame *frame = named->frame;
	uint64_t symbol = number_symbol(writer, name->symbol);
	struct buffer *row = &writer->row;

	put_number(&writer->columns[FRAME_NUMBERS], named->number);
	put_change(&writer->columns[FRAME_OFFSETS], &writer->offset, frame->offset);
	put_change(row, &writer->binary, frame->binary->index);
	put_number(row, frame->kind);
	put_number(row, name->has_address);
	put_number(row, name->has_address ? zigzag(name->address - frame->offset) : 0);
	put_change(row, &writer->symbol, symbol);
	put_number(row, symbol ? name->symbol_offset - (name->address - name->symbol->start) : 0);
	put_number(row, name->chain_length);
	put_number(row, number_string(writer, name->label));
	put_number(row, name->is_false_entry);
	put_number(row, frame_variant_number(frame));
	put_number(row, number_string(writer, name->sharer));
	put_number(row, name->sharer_count);
	put_row(&writer->columns[FRAME_NAMES], row);
	write_chain(writer, name);
}

void frames_write(const struct frame_numbers *numbers, unsigned threads,
		  struct buffer columns[FRAME_COLUMNS])
{
	struct frame_writer writer = {
		.frames = must_zalloc(numbers->frames.count, sizeof(struct named_frame)),
		.count = numbers->frames.count,
		.arenas = must_zalloc(threads, sizeof(struct arena)),
		.columns = columns,
	};

	for (uint32_t i = 0; i < writer.count; i++)
		writer.frames[i] = (struct named_frame){ numbers->frames.items[i], .number = i };
	qsort(writer.frames, writer.count, sizeof(struct named_frame), compare_frames);
	parallel_for(threads, (writer.count + FRAMES_PER_JOB - 1) / FRAMES_PER_JOB, name_frames,
		     &writer);
	for (size_t i = 0; i < writer.count; i++)
		write_frame(&writer, &writer.frames[i]);

	for (unsigned i = 0; i < threads; i++)
		arena_free(&writer.arenas[i]);
	free(writer.arenas);
	free(writer.frames);
	buffer_free(&writer.row);
	vector_free(&writer.declarations);
	string_set_free(&writer.strings);
	table_free(&writer.string_numbers);
	table_free(&writer.symbol_numbers);
}
