#include "text/report/blocks.h"

#include <inttypes.h>

#include "present/branch_label.h"

enum cycles_column {
	COLUMN_CYCLES_SHARE,
	COLUMN_CYCLES,
	COLUMN_AVERAGE_SHARE,
	COLUMN_AVERAGE,
	COLUMN_RANGE,
	COLUMN_BINARY,
};

static const struct column columns[] = {
	[COLUMN_CYCLES_SHARE] = { .title = { "Sampled Cycles%" }, .width = 15, .is_number = true },
	[COLUMN_CYCLES] = { .title = { "Sampled Cycles" }, .width = 14, .is_number = true },
	[COLUMN_AVERAGE_SHARE] = { .title = { "Avg Cycles%" }, .width = 11, .is_number = true },
	[COLUMN_AVERAGE] = { .title = { "Avg Cycles" }, .width = 10, .is_number = true },
	[COLUMN_RANGE] = { .title = { "[Program Block Range]" },
			   .width = BLOCK_RANGE_WIDTH,
			   .is_number = true },
	[COLUMN_BINARY] = { .title = { "Shared Object" }, .width = 20, .is_number = true },
};

struct block_printer {
	struct buffer *text;
	const struct report_options *options;
	uint64_t cycles, sum_of_averages;
	struct buffer cell;
};

static void add_share(struct block_printer *printer, enum cycles_column column, uint64_t part,
		      uint64_t whole)
{
	const struct table_style *style = &printer->options->table;
	double percent = 100.0 * (double)part / (double)whole;

	table_add_separator(printer->text, style, column == COLUMN_CYCLES_SHARE);
	report_begin_heat(printer->text, percent, style->has_colour);
	report_add_percent(printer->text, percent, columns[column].width);
	report_end_heat(printer->text, percent, style->has_colour);
}

/* Adds the cell's text, and empties it. */
static void end_cell(struct block_printer *printer, enum cycles_column column)
{
	table_add_separator(printer->text, &printer->options->table, false);
	table_add_name(printer->text, &printer->options->table, buffer_string(&printer->cell),
		       columns[column].width);
	printer->cell.size = 0;
}

static void add_cycles(struct block_printer *printer, enum cycles_column column, uint64_t cycles)
{
	if (cycles >= 1000000)
		buffer_format(&printer->cell, "%.1fM", (double)cycles / 1e6);
	else if (cycles >= 1000)
		buffer_format(&printer->cell, "%.1fK", (double)cycles / 1e3);
	else
		buffer_format(&printer->cell, "%" PRIu64, cycles);
	end_cell(printer, column);
}

static void add_row(struct block_printer *printer, const struct timed_block *block)
{
	add_share(printer, COLUMN_CYCLES_SHARE, block->cycles, printer->cycles);
	add_cycles(printer, COLUMN_CYCLES, block->cycles);
	add_share(printer, COLUMN_AVERAGE_SHARE, block_average_cycles(block),
		  printer->sum_of_averages);
	add_cycles(printer, COLUMN_AVERAGE, block_average_cycles(block));
	block_add_range(&printer->cell, block, printer->options->histogram.full_source_path);
	end_cell(printer, COLUMN_RANGE);
	buffer_add_text(&printer->cell, block->end->binary->name);
	end_cell(printer, COLUMN_BINARY);
	buffer_add_char(printer->text, '\n');
}

static int compare_costliest_first(const void *first, const void *second)
{
	const struct timed_block *a = *(const struct timed_block *const *)first;
	const struct timed_block *b = *(const struct timed_block *const *)second;

	return COMPARE(b->cycles, a->cycles) ?: strcmp(b->end->symbol->name, a->end->symbol->name) ?: COMPARE(b, a);
}

static bool is_shown(const struct block_printer *printer, const struct timed_block *block)
{
	const struct function *function = block->end->symbol->function;
	const char *name_part = printer->options->histogram.name_part;

	return block->cycles && !function->is_filtered &&
	       (!name_part || strstr(function->name, name_part)) &&
	       100.0 * (double)block->cycles >=
		       printer->options->percent_limit * (double)printer->cycles;
}

void report_add_blocks(struct buffer *text, const struct profile *profile,
		       const struct report_options *options, const struct section *section)
{
	struct block_printer printer = { .text = text, .options = options };
	VECTOR(const struct timed_block *) shown = { 0 };
	struct block_table table;

	block_table_build(profile, section->first_event, section->event_count, &table);
	printer.cycles = table.cycles;
	vector_for_each(block, &table.all) {
		printer.sum_of_averages += block_average_cycles(block);
		if (is_shown(&printer, block))
			vector_push(&shown, block);
	}
	vector_sort(&shown, compare_costliest_first);
	if (!options->table.is_quiet)
		table_add_titles(text, &options->table, columns, ARRAY_SIZE(columns));
	vector_for_each(block, &shown)
		add_row(&printer, *block);
	vector_free(&shown);
	buffer_free(&printer.cell);
	block_table_free(&table);
}
