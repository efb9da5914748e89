#include "image/dwarf/line_table.h"

#include "base/sort.h"
#include "image/dwarf/debug_file.h"
#include "image/dwarf/line_files.h"

#define ROWS_PER_CHECKPOINT 16

struct line_row {
	uint64_t address;
	uint32_t file, line, discriminator;
	bool ends_sequence;
};

struct checkpoint {
	struct line_row row;
	const uint8_t *next; /* Where the program goes on. */
};

struct sequence {
	size_t first_checkpoint, checkpoint_count;
};

/* What a special opcode adds. */
struct advance {
	uint16_t address;
	int16_t line;
};

struct line_table {
	size_t size;
	struct cursor program;
	uint8_t instruction_size, opcode_base;
	struct bytes operand_counts;
	struct advance advances[UINT8_MAX + 1];
	struct line_files files;
	VECTOR(struct checkpoint) checkpoints;
	VECTOR(struct sequence) sequences;
	struct range_index index; /* Of the sequences. */
};

static const struct line_row first_row = { .file = 1, .line = 1 };

static bool read_opcodes(struct line_table *table, struct cursor *c, uint16_t version)
{
	int8_t line_base;
	uint8_t line_range;

	table->instruction_size = cursor_u8(c);
	cursor_skip(c, version >= 4 ? 2 : 1); /* Operations per instruction; is_stmt. */
	line_base = (int8_t)cursor_u8(c);
	line_range = cursor_u8(c);
	table->opcode_base = cursor_u8(c);
	if (!line_range || !table->opcode_base)
		return false;
	table->operand_counts = cursor_bytes(c, table->opcode_base - 1);
	for (unsigned i = 0; i + table->opcode_base <= UINT8_MAX; i++)
		table->advances[i + table->opcode_base] =
			(struct advance){ (uint16_t)(i / line_range * table->instruction_size),
					  (int16_t)(line_base + (int)(i % line_range)) };
	return !c->overrun;
}

static bool read_header(struct line_table *table, const struct unit *unit)
{
	struct cursor c = debug_file_lines(unit->file, unit->file_list.number), header;
	struct encoding encoding = unit->encoding;

	c = form_read_contribution(&c, &encoding.is_64);
	table->size = cursor_left(&c);
	encoding.version = cursor_u16(&c);
	if (encoding.version >= 5)
		cursor_skip(&c, 2); /* The sizes of addresses and segment selectors. */
	header = cursor_split(&c, cursor_word(&c, encoding.is_64));
	if (encoding.version < 2 || encoding.version > 5 ||
	    !read_opcodes(table, &header, encoding.version))
		return false;
	line_files_read(&table->files, &header, unit, encoding);
	table->program = c;
	return true;
}

static void run_extended_opcode(struct cursor operands, struct line_row *row)
{
	switch (cursor_u8(&operands)) {
	case DW_LNE_end_sequence:
		row->ends_sequence = true;
		break;
	case DW_LNE_set_address:
		row->address = cursor_word(&operands, cursor_left(&operands) == 8);
		break;
	case DW_LNE_set_discriminator:
		row->discriminator = (uint32_t)cursor_uleb(&operands);
		break;
	default:
		break;
	}
}

/* Turns a row into the one after it. False at the end of the program. */
FORM_INLINE bool next_row(const struct line_table *table, struct cursor *c, struct line_row *row)
{
	row->discriminator = 0;
	while (cursor_left(c)) {
		uint8_t opcode = cursor_u8(c);

		if (opcode >= table->opcode_base) {
			row->address += table->advances[opcode].address;
			row->line += (uint32_t)table->advances[opcode].line;
			return true;
		}
		switch (opcode) {
		case 0:
			run_extended_opcode(cursor_split(c, cursor_uleb(c)), row);
			if (row->ends_sequence)
				return true;
			break;
		case DW_LNS_copy:
			return true;
		case DW_LNS_advance_pc:
			row->address += cursor_uleb(c) * table->instruction_size;
			break;
		case DW_LNS_advance_line:
			row->line += (uint32_t)cursor_sleb(c);
			break;
		case DW_LNS_set_file:
			row->file = (uint32_t)cursor_uleb(c);
			break;
		case DW_LNS_set_column:
			cursor_uleb(c);
			break;
		case DW_LNS_negate_stmt:
			break;
		case DW_LNS_const_add_pc:
			row->address += table->advances[UINT8_MAX].address;
			break;
		case DW_LNS_fixed_advance_pc:
			row->address += cursor_u16(c);
			break;
		default:
			for (uint8_t i = table->operand_counts.data[opcode - 1]; i && !c->overrun;
			     i--)
				cursor_uleb(c);
		}
	}
	return false;
}

static void index_sequence(struct line_table *table, struct cursor *program,
			   const struct code_bounds *code)
{
	size_t first = table->checkpoints.count;
	struct cursor c = *program;
	struct line_row row = first_row;
	uint64_t start;

	for (size_t i = 0; next_row(table, &c, &row) && !row.ends_sequence; i++) {
		if (i % ROWS_PER_CHECKPOINT == 0)
			vector_push(&table->checkpoints, (struct checkpoint){ row, c.pos });
	}
	*program = c;
	if (table->checkpoints.count == first)
		return;
	start = table->checkpoints.items[first].row.address;
	if (!code_bounds_hold(code, start)) {
		table->checkpoints.count = first;
		return;
	}
	range_index_add(&table->index, start, row.address, table->sequences.count);
	vector_push(&table->sequences,
		    (struct sequence){ first, table->checkpoints.count - first });
}

struct line_table *line_table_read(const struct unit *unit)
{
	struct line_table *table = NEW(struct line_table);

	if (unit->lines.form && read_header(table, unit)) {
		for (struct cursor c = table->program; cursor_left(&c);)
			index_sequence(table, &c, &unit->file->code);
		range_index_finish(&table->index);
	}
	return table;
}

struct line_table *line_table_read_files(const struct unit *unit)
{
	struct line_table *table = NEW(struct line_table);

	if (unit->file_list.form)
		read_header(table, unit);
	return table;
}

void line_table_free(struct line_table *table)
{
	if (!table)
		return;
	line_files_free(&table->files);
	vector_free(&table->checkpoints);
	vector_free(&table->sequences);
	range_index_free(&table->index);
	free(table);
}

static const struct checkpoint *checkpoint_before(const struct line_table *table,
						  struct sequence sequence, uint64_t address)
{
	const struct checkpoint *first = &table->checkpoints.items[sequence.first_checkpoint];

	return &first[count_at_or_below(first + 1, sequence.checkpoint_count - 1, sizeof(*first),
					address)];
}

bool line_table_find(struct line_table *table, uint64_t address, struct source_frame *frame)
{
	const struct checkpoint *checkpoint;
	struct cursor c = table->program;
	struct line_row found, row;
	uint32_t sequence;

	if (!range_index_find(&table->index, address, &sequence))
		return false;
	checkpoint = checkpoint_before(table, table->sequences.items[sequence], address);
	c.pos = checkpoint->next;
	found = row = checkpoint->row;
	while (next_row(table, &c, &row) && !row.ends_sequence && row.address <= address)
		found = row;
	frame->file = line_table_file(table, found.file);
	frame->line = found.line;
	frame->discriminator = found.discriminator;
	return true;
}

const char *line_table_file(struct line_table *table, uint64_t number)
{
	return line_files_path(&table->files, number);
}

size_t line_table_size(const struct line_table *table)
{
	return table->size;
}

void line_table_add_ranges(const struct line_table *table, struct range_index *index, size_t value)
{
	vector_for_each(range, &table->index.ranges)
		range_index_add(index, range->low, range->high, value);
}
