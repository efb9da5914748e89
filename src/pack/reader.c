#include "pack/reader.h"

#include "pack/binaries.h"
#include "pack/blocks.h"
#include "pack/fields.h"
#include "pack/header.h"
#include "pack/sections.h"

/* A block whose records are still in use. */
struct lent_block {
	struct block *block;
	uint64_t mark; /* The first that was taken after its last record. */
};

struct pack_reader {
	struct mapped_file file;
	char *path;
	struct notes *notes;
	struct pack_section tables[PACK_RECORDS]; /* By kind; zeroed if it is missing. */
	struct bytes contents[PACK_RECORDS];
	VECTOR(struct pack_section) record_sections;

	const struct metadata *metadata;
	struct packed_binaries binaries;
	struct frame_list frames;
	struct stack_reader *stacks;

	size_t blocks_opened;
	struct block *block;
	VECTOR(struct lent_block) lent;
};

static void list_sections(struct pack_reader *reader, uint64_t member_offset)
{
	struct cursor c = cursor_at(reader->file.bytes, member_offset, false);
	struct pack_section section;

	pack_next_section(&c, &section);
	while (pack_next_section(&c, &section) && section.kind > PACK_MEMBER) {
		/* An unknown kind with a wrong checksum may have been records, so it is reported as
		 * such. */
		if (section.kind < PACK_RECORDS)
			reader->tables[section.kind] = section;
		else if (section.kind == PACK_RECORDS || !pack_section_is_intact(&section))
			vector_push(&reader->record_sections, section);
	}
}

static bool read_table(struct pack_reader *reader, enum pack_section_kind kind, struct error *err)
{
	if (!reader->tables[kind].kind)
		return pack_is_damaged(reader->path, "a table is missing", err);
	return pack_section_read(&reader->tables[kind], reader->path, &reader->contents[kind], err);
}

static void note_lost_records(struct pack_reader *reader, const struct error *err)
{
	notes_add(reader->notes, "%s; some of its samples are missing", err->message);
}

static bool open_next_block(struct pack_reader *reader)
{
	while (reader->blocks_opened < reader->record_sections.count) {
		struct bytes contents;
		struct error err;

		if (pack_section_read(&reader->record_sections.items[reader->blocks_opened++],
				      reader->path, &contents, &err)) {
			reader->block = block_open(contents, reader->metadata);
			return true;
		}
		note_lost_records(reader, &err);
	}
	return false;
}

static bool next_record(void *context, uint64_t coming_mark, struct record *out)
{
	struct pack_reader *reader = context;

	while (reader->block || open_next_block(reader)) {
		enum block_result result = block_next(reader->block, out);
		struct error err;

		if (result == BLOCK_RECORD &&
		    (out->kind != RECORD_SAMPLE ||
		     stack_reader_has(reader->stacks, out->sample.resolution)))
			return true;
		if (result != BLOCK_END &&
		    !pack_is_damaged(reader->path, "a record is malformed", &err))
			note_lost_records(reader, &err);
		vector_push(&reader->lent, (struct lent_block){ reader->block, coming_mark });
		reader->block = NULL;
	}
	return false;
}

static void release_blocks(void *context, uint64_t mark)
{
	struct pack_reader *reader = context;
	size_t kept = 0;

	vector_for_each(lent, &reader->lent) {
		if (lent->mark <= mark)
			block_free(lent->block);
		else
			reader->lent.items[kept++] = *lent;
	}
	reader->lent.count = kept;
}

static double measure_progress(const void *context)
{
	const struct pack_reader *reader = context;

	return (double)(reader->blocks_opened - (reader->block != NULL)) /
	       (double)MAX(reader->record_sections.count, 1);
}

static bool describe(void *context, struct metadata *metadata, struct record_counts *counts,
		     struct error *err)
{
	struct pack_reader *reader = context;

	reader->metadata = metadata;
	return read_table(reader, PACK_HEADER, err) &&
	       (header_read(reader->contents[PACK_HEADER], metadata, counts, reader->notes) ||
		pack_is_damaged(reader->path, "its header is malformed", err));
}

bool pack_reader_open(const char *path, uint64_t member_offset, const char *shown_path,
		      struct notes *notes, struct pack_reader **out, struct recording **recording,
		      struct error *err)
{
	struct pack_reader *reader = NEW(struct pack_reader);
	struct record_source source = { reader, describe, next_record, release_blocks,
					measure_progress };

	reader->path = must_strdup(shown_path);
	reader->notes = notes;
	if (file_map(path, &reader->file, err)) {
		list_sections(reader, member_offset);
		if (recording_open_source(&source, shown_path, recording, err)) {
			*out = reader;
			return true;
		}
	}
	pack_reader_free(reader);
	return false;
}

/* The usual remedies name options that look for files, and those do nothing for a pack. */
static void note_missing_files(const struct pack_reader *reader)
{
	vector_for_each(listed, &reader->binaries.all) {
		const struct packed_binary *packed = listed->binary->packed;

		if (packed && packed->name_count && packed->status != BINARY_FOUND) {
			notes_add(
				reader->notes,
				"files were missing when a pack was made, and its names are fixed; "
				"pack the recording again with those files");
			return;
		}
	}
}

bool pack_reader_load_tables(struct pack_reader *reader, struct binary_set *binaries,
			     struct frame_table *frames, struct tail_call_answers *tail_calls,
			     struct error *err)
{
	struct bytes *contents = reader->contents;
	bool ok = read_table(reader, PACK_BINARIES, err) && read_table(reader, PACK_FRAMES, err) &&
		  read_table(reader, PACK_STACKS, err) &&
		  (binaries_read(contents[PACK_BINARIES], binaries, &reader->binaries) ||
		   pack_is_damaged(reader->path, "its list of binaries is malformed", err)) &&
		  frames_read(contents[PACK_FRAMES], &reader->binaries, frames, reader->path,
			      &reader->frames, err) &&
		  (tail_calls_read(contents[PACK_FRAMES], &reader->frames, &reader->binaries,
				   tail_calls) ||
		   pack_is_damaged(reader->path, "its tail calls are malformed", err)) &&
		  stack_reader_open(contents[PACK_STACKS], &reader->frames, reader->path,
				    &reader->stacks, err);

	if (ok)
		note_missing_files(reader);
	free((void *)contents[PACK_STACKS].data);
	contents[PACK_STACKS] = (struct bytes){ 0 };
	return ok;
}

void pack_reader_free(struct pack_reader *reader)
{
	if (!reader)
		return;
	if (reader->block)
		block_free(reader->block);
	release_blocks(reader, UINT64_MAX);
	vector_free(&reader->lent);
	stack_reader_free(reader->stacks);
	frame_list_free(&reader->frames);
	packed_binaries_free(&reader->binaries);
	for (size_t kind = 0; kind < ARRAY_SIZE(reader->contents); kind++)
		free((void *)reader->contents[kind].data);
	vector_free(&reader->record_sections);
	file_unmap(&reader->file);
	free(reader->path);
	free(reader);
}

const struct stack_reader *pack_reader_stacks(const struct pack_reader *reader)
{
	return reader->stacks;
}

/* A pack with samples has frames, so there is a last one to stand in for a number past the end. */
static struct step branch_end(const struct pack_reader *reader, struct cursor *numbers,
			      uint64_t address)
{
	uint64_t number = take_number(numbers);

	return (struct step){ reader->frames.by_number[MIN(number, reader->frames.count - 1)],
			      address, 0 };
}

void pack_reader_add_branches(const struct pack_reader *reader, const struct record *record,
			      const struct sample *sample, struct steps *out)
{
	const struct packed_stack *stack = record->sample.resolution;
	struct cursor numbers = cursor_over(stack->branch_frames, false);

	for (size_t i = 0; i < sample->branch_count; i++) {
		struct branch branch = sample_branch(record->event, sample, i);

		vector_push(&out->all, branch_end(reader, &numbers, branch.from));
		vector_push(&out->all, branch_end(reader, &numbers, branch.to));
	}
}
