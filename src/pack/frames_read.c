#include "pack/binaries.h"
#include "pack/fields.h"
#include "pack/frames.h"
#include "pack/sections.h"

#define NUMBERS_PER_SOURCE_FRAME 4

struct frame_reader {
	struct cursor columns[FRAME_COLUMNS];
	struct packed_binaries *binaries;
	struct frame_table *table;
	struct frame_list *list;
	const char **strings;	/* Here and among the symbols, number 0 stands for NULL. */
	uint32_t *declarations; /* The last of each function, by the number of its name. */
	size_t string_count, symbol_count, chains_used, chain_room;
	uint64_t binary, offset, symbol; /* The last that were read. */
	bool is_malformed;
};

static uint64_t take_string_number(struct frame_reader *reader, struct cursor *c)
{
	uint64_t number = take_number(c);

	reader->is_malformed |= number > reader->string_count;
	return reader->is_malformed ? 0 : number;
}

static const char *take_numbered_string(struct frame_reader *reader, struct cursor *c)
{
	return reader->strings[take_string_number(reader, c)];
}

static void read_symbols(struct frame_reader *reader)
{
	uint64_t start = 0;

	for (size_t i = 1; i <= reader->symbol_count; i++) {
		struct cursor row = take_row(&reader->columns[FRAME_SYMBOLS]);
		struct symbol *symbol = &reader->list->symbols[i];

		symbol->start = take_change(&row, &start);
		symbol->end = start + take_number(&row);
		symbol->name = take_numbered_string(reader, &row);
		symbol->binding = (uint8_t)take_number(&row);
		symbol->is_unsized = take_number(&row);
		symbol->is_thumb = take_number(&row);
		symbol->is_ifunc = take_number(&row);
		symbol->is_found = take_number(&row);
		reader->is_malformed |= !symbol->name;
	}
}

static bool read_chain(struct frame_reader *reader, uint64_t length, struct packed_name *name)
{
	struct source_frame *chain = reader->list->chains + reader->chains_used;
	struct cursor *c = &reader->columns[FRAME_CHAINS];
	struct cursor *declared = &reader->columns[FRAME_DECLARATIONS];

	if (!length || length > MIN(MAX_INLINE_DEPTH, reader->chain_room - reader->chains_used))
		return false;
	reader->chains_used += length;
	name->chain = chain;
	name->chain_length = (uint16_t)length;
	for (size_t i = length; i--;) {
		uint64_t function = take_string_number(reader, c);

		chain[i].function = reader->strings[function];
		chain[i].declaration = reader->declarations[function] ^=
			(uint32_t)take_number(declared);
		chain[i].scope = take_numbered_string(reader, declared);
		chain[i].file = take_numbered_string(reader, c);
		chain[i].discriminator = (uint32_t)take_number(c);
		chain[i].line = (uint32_t)take_number(c);
	}
	return true;
}

static bool read_name(struct frame_reader *reader, struct cursor *row, struct packed_name *name)
{
	uint64_t past_address, chain_length;

	name->has_address = take_number(row);
	name->address = unzigzag(take_number(row)) + (name->has_address ? name->offset : 0);
	if (take_change(row, &reader->symbol) > reader->symbol_count)
		return false;
	past_address = take_number(row);
	if (reader->symbol) {
		name->symbol = &reader->list->symbols[reader->symbol];
		name->symbol_offset = name->address - name->symbol->start + past_address;
	}
	chain_length = take_number(row);
	name->label = take_numbered_string(reader, row);
	name->is_false_entry = take_number(row);
	name->variant = (uint32_t)take_number(row);
	name->sharer = take_numbered_string(reader, row);
	name->sharer_count = (uint32_t)take_number(row);
	return (name->symbol || !name->sharer) && read_chain(reader, chain_length, name);
}

static bool read_frame(struct frame_reader *reader, struct packed_name *name)
{
	struct cursor row = take_row(&reader->columns[FRAME_NAMES]);
	uint64_t number = take_number(&reader->columns[FRAME_NUMBERS]);
	uint64_t previous = reader->binary, index = take_change(&row, &reader->binary);
	uint64_t kind = take_number(&row);
	struct frame_list *list = reader->list;
	struct packed_binary *packed;

	if (number >= list->count || list->by_number[number] || index < previous ||
	    index >= reader->binaries->all.count || kind >= FRAME_KIND_COUNT)
		return false;
	name->offset = take_change(&reader->columns[FRAME_OFFSETS], &reader->offset);
	name->kind = (uint8_t)kind;
	packed = reader->binaries->all.items[index].packed;
	if (!packed->name_count++)
		packed->names = name;
	list->by_number[number] = frame_table_get(
		reader->table, reader->binaries->all.items[index].binary, name->offset, kind);
	if (!read_name(reader, &row, name))
		return false;
	if (name->variant)
		list->by_number[number] =
			frame_table_variant(reader->table, list->by_number[number], name->variant);
	packed->has_folded_code |= name->variant || name->sharer;
	return true;
}

static bool read_frames(struct frame_reader *reader)
{
	for (size_t i = 1; i <= reader->string_count; i++)
		reader->strings[i] = take_string(&reader->columns[FRAME_STRINGS]);
	read_symbols(reader);
	for (size_t i = 0; i < reader->list->count; i++) {
		if (!read_frame(reader, &reader->list->names[i]))
			return false;
	}
	return !reader->is_malformed;
}

bool frames_read(struct bytes section, struct packed_binaries *binaries, struct frame_table *table,
		 const char *path, struct frame_list *out, struct error *err)
{
	struct frame_reader reader = { .binaries = binaries, .table = table, .list = out };
	AUTO_FREE const char **strings = NULL;
	AUTO_FREE uint32_t *declarations = NULL;

	take_columns(section, reader.columns, FRAME_COLUMNS);
	reader.string_count = count_rows(reader.columns[FRAME_STRINGS]);
	reader.symbol_count = count_rows(reader.columns[FRAME_SYMBOLS]);
	reader.chain_room = cursor_left(&reader.columns[FRAME_CHAINS]) / NUMBERS_PER_SOURCE_FRAME;
	reader.strings = strings = try_zalloc(reader.string_count + 1, sizeof(const char *));
	reader.declarations = declarations = try_zalloc(reader.string_count + 1, sizeof(uint32_t));
	out->count = count_rows(reader.columns[FRAME_NAMES]);
	out->by_number = try_zalloc(out->count + 1, sizeof(struct frame *));
	out->names = try_zalloc(out->count + 1, sizeof(struct packed_name));
	out->symbols = try_zalloc(reader.symbol_count + 1, sizeof(struct symbol));
	out->chains = try_zalloc(reader.chain_room + 1, sizeof(struct source_frame));
	if (!strings || !declarations || !out->by_number || !out->names || !out->symbols ||
	    !out->chains)
		return pack_lacks_memory(path, err);
	return read_frames(&reader) || pack_is_damaged(path, "its frames are malformed", err);
}

void frame_list_free(struct frame_list *list)
{
	free(list->by_number);
	free(list->names);
	free(list->symbols);
	free(list->chains);
}
