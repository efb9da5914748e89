#include "pack/writer.h"

#include "pack/binaries.h"
#include "pack/blocks.h"
#include "pack/fields.h"
#include "pack/header.h"
#include "pack/sections.h"
#include "unwind/data_place.h"
#include "unwind/frame_name.h"

struct pack_writer {
	struct binary_set *binaries;
	struct frame_table *frame_table;
	const struct tail_call_answers *tail_calls;
	struct frame_numbers frames;
	struct stack_writer stacks;
	struct block_writer block;
	struct buffer branch_frames; /* Of the sample at hand. */
	/* The finished sections of records. They wait, so that the tables can come before them. */
	struct buffer blocks;
};

struct pack_writer *pack_writer_new(struct binary_set *binaries, struct frame_table *frames,
				    const struct tail_call_answers *tail_calls)
{
	struct pack_writer *writer = NEW(struct pack_writer);

	writer->binaries = binaries;
	writer->frame_table = frames;
	writer->tail_calls = tail_calls;
	return writer;
}

void pack_writer_free(struct pack_writer *writer)
{
	frame_numbers_free(&writer->frames);
	stack_writer_free(&writer->stacks);
	block_writer_free(&writer->block);
	buffer_free(&writer->branch_frames);
	buffer_free(&writer->blocks);
	free(writer);
}

static void end_block(struct pack_writer *writer)
{
	if (!pack_add_section(&writer->blocks, PACK_RECORDS, writer->block.columns, BLOCK_COLUMNS))
		BUG("a block of records outgrew a section");
	block_writer_free(&writer->block);
}

void pack_writer_add_record(struct pack_writer *writer, const struct record *record)
{
	block_add(&writer->block, record, NULL);
	if (block_is_full(&writer->block))
		end_block(writer);
}

/* For an address that is in no stack, but that a view may ask the name of. */
static void keep_if_named(struct pack_writer *writer, struct binary *binary, uint64_t offset,
			  enum frame_kind kind)
{
	struct frame_name name;

	frame_name_find_mangled(&(struct frame){ binary, offset, .kind = kind }, NAME_SYMBOL,
				&name);
	if (name.symbol)
		frame_numbers_get(&writer->frames,
				  frame_table_get(writer->frame_table, binary, offset, kind));
}

static void keep_data_name(struct pack_writer *writer, const struct address_view *view,
			   uint64_t address)
{
	struct data_place place = data_place_find(view, CPU_MODE_USER, address);

	if (!place.binary)
		place = data_place_find(view, CPU_MODE_KERNEL, address);
	if (!place.binary)
		return;
	keep_if_named(writer, place.binary, place.offset, FRAME_DATA);
	keep_if_named(writer, place.binary, place.offset, FRAME_EXACT); /* If it is a function. */
}

/* A tracepoint's format may print any of its fields as the name of a kernel function. */
static void keep_payload_names(struct pack_writer *writer, struct binary *kernel,
			       struct bytes payload, bool swap)
{
	const struct arch *arch = writer->binaries->arch;

	for (struct cursor c = cursor_over(payload, swap); cursor_left(&c);) {
		uint64_t word = cursor_word(&c, !arch || arch->is_64);

		if (word)
			keep_if_named(writer, kernel, word, FRAME_EXACT);
	}
}

void pack_writer_add_sample(struct pack_writer *writer, const struct record *record,
			    const struct sample *sample, const struct address_view *view,
			    const struct sample_steps *steps, const struct step *branches)
{
	struct packed_stack stack;
	bool has_new_shape;

	stack_writer_add(&writer->stacks, &writer->frames, steps, &stack);
	writer->branch_frames.size = 0;
	for (size_t i = 0; i < 2 * sample->branch_count; i++)
		put_number(&writer->branch_frames,
			   frame_numbers_get(&writer->frames, branches[i].frame));
	stack.branch_frames = buffer_bytes(&writer->branch_frames);
	has_new_shape = block_add(&writer->block, record, &stack);
	if (sample->address)
		keep_data_name(writer, view, sample->address);
	if (has_new_shape && record->event->attr.type == EVENT_TRACEPOINT)
		keep_payload_names(writer, view->core_kernel, sample->raw, record->event->swap);
	if (block_is_full(&writer->block))
		end_block(writer);
}

/* It empties the columns. */
static bool move_section(struct buffer *file, enum pack_section_kind kind, struct buffer *columns,
			 size_t count)
{
	bool fits = pack_add_section(file, kind, columns, count);

	for (size_t i = 0; i < count; i++)
		buffer_free(&columns[i]);
	return fits;
}

bool pack_writer_finish(struct pack_writer *writer, const struct recording *recording,
			unsigned threads, struct buffer *file, struct error *err)
{
	struct buffer header[HEADER_COLUMNS] = { 0 }, frames[FRAME_COLUMNS] = { 0 };
	struct buffer stacks[STACK_COLUMNS] = { 0 }, binaries = { 0 }, member = { 0 };
	const char *name = recording_info(recording)->path;
	bool fits;

	if (writer->block.record_count)
		end_block(writer);
	put_string(&member, name);
	stack_writer_finish(&writer->stacks, writer->frames.frames.count, stacks);
	tail_calls_write(writer->tail_calls, &writer->frames, &frames[FRAME_TAIL_CALLS]);
	frames_write(&writer->frames, threads, frames);
	binaries_write(writer->binaries, &binaries);
	notes_sort(writer->binaries->notes);
	header_write(recording, writer->binaries->notes, header);

	fits = move_section(file, PACK_MEMBER, &member, 1);
	fits &= move_section(file, PACK_HEADER, header, HEADER_COLUMNS);
	fits &= move_section(file, PACK_BINARIES, &binaries, 1);
	fits &= move_section(file, PACK_FRAMES, frames, FRAME_COLUMNS);
	fits &= move_section(file, PACK_STACKS, stacks, STACK_COLUMNS);
	buffer_add(file, writer->blocks.data, writer->blocks.size);
	return fits || error_set(err, ERROR_LIMIT,
				 "%s has more than 1 GiB of distinct stacks or names, the limit of "
				 "a pack; pack it in parts with --time",
				 name);
}
