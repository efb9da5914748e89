#include "text/diff.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "model/block_changes.h"
#include "present/branch_label.h"
#include "text/report/blocks.h"

#define NUMBER_WIDTH 14
#define DELTA_WIDTH 7
#define FORMULA_WIDTH 70

enum cell_kind {
	CELL_BASELINE,
	CELL_CHANGE,
	CELL_FORMULA,
	CELL_PERIOD,
	CELL_LABEL
};

struct cell {
	enum cell_kind kind;
	size_t index; /* Of the recording, or of the row's value. */
};

struct diff_printer {
	const struct diff_options *options;
	struct comparison comparison;
	VECTOR(struct column) columns;
	VECTOR(struct cell) cells; /* What each column shows. */
	struct buffer number;
	const struct block_change *block; /* Of the line at hand, if cycles are compared. */
};

static const struct {
	const char *title;
	size_t width;
} methods[] = {
	[COMPARE_DELTA] = { "Delta", DELTA_WIDTH },
	[COMPARE_ABSOLUTE_DELTA] = { "Delta Abs", DELTA_WIDTH },
	[COMPARE_RATIO] = { "Ratio", NUMBER_WIDTH },
	[COMPARE_WEIGHTED] = { "Weighted diff", NUMBER_WIDTH },
	[COMPARE_CYCLES] = { "[Program Block Range] Cycles Diff", BLOCK_RANGE_WIDTH },
};

static void add_number_column(struct diff_printer *printer, struct cell cell, const char *name,
			      size_t width)
{
	struct column column = { .is_number = true };

	if (printer->comparison.histograms.count > 2)
		snprintf(column.title.text, sizeof(column.title.text), "%s/%zu", name, cell.index);
	else
		snprintf(column.title.text, sizeof(column.title.text), "%s", name);
	column.width = MAX(width, strlen(column.title.text));
	vector_push(&printer->cells, cell);
	vector_push(&printer->columns, column);
}

static void add_number_columns(struct diff_printer *printer)
{
	enum comparison_method method = printer->options->comparison.method;

	for (size_t i = 0; i < printer->comparison.histograms.count; i++) {
		if (i)
			add_number_column(printer, (struct cell){ CELL_CHANGE, i },
					  methods[method].title, methods[method].width);
		else
			add_number_column(printer, (struct cell){ CELL_BASELINE, 0 }, "Baseline",
					  0);
		if (i && printer->options->shows_formulas)
			add_number_column(printer, (struct cell){ CELL_FORMULA, i }, "Formula",
					  FORMULA_WIDTH);
		if (printer->options->shows_periods)
			add_number_column(printer, (struct cell){ CELL_PERIOD, i },
					  i ? "Period" : "Base period", NUMBER_WIDTH);
	}
}

static void add_label_columns(struct diff_printer *printer)
{
	const struct histogram *baseline = printer->comparison.histograms.items[0];
	const struct key_list *keys = &baseline->split_keys;

	for (size_t i = 0; i < keys->count; i++) {
		struct column column = column_for_key(keys->items[i]);

		if (column_is_omitted(keys, baseline->profile, column.key))
			continue;
		vector_for_each(histogram, &printer->comparison.histograms) {
			if (*histogram)
				column_fit(&column, *histogram, i + 1 == keys->count);
		}
		vector_push(&printer->cells, (struct cell){ CELL_LABEL, i });
		vector_push(&printer->columns, column);
	}
}

static void format_block_change(struct diff_printer *printer)
{
	AUTO_BUFFER struct buffer range = { 0 };

	block_add_range(&range, printer->block->block, false);
	table_add_name(&printer->number, &printer->options->table, buffer_string(&range), 0);
	buffer_format(&printer->number, " %4" PRId64, printer->block->cycles);
}

/* Returns how hot to colour it. */
static double format_change(struct diff_printer *printer, const struct compared_row *row,
			    size_t side)
{
	enum comparison_method method = printer->options->comparison.method;
	double change = row->sides[side].change;

	if (method == COMPARE_CYCLES) {
		format_block_change(printer);
		return 0;
	}
	if (method == COMPARE_DELTA || method == COMPARE_ABSOLUTE_DELTA) {
		buffer_format(&printer->number, "%+.2f%%", change);
		return fabs(change);
	}
	if (!row->sides[0].is_present)
		buffer_add_text(&printer->number, "N/A");
	else if (method == COMPARE_RATIO)
		buffer_format(&printer->number, "%*.6f", NUMBER_WIDTH, change);
	else
		buffer_format(&printer->number, "%*" PRId64, NUMBER_WIDTH,
			      comparison_weigh(&printer->comparison, row, side));
	return 0;
}

static void format_formula(struct diff_printer *printer, const struct compared_row *row,
			   size_t side)
{
	const struct comparison_settings *settings = &printer->options->comparison;
	struct histogram *const *histograms = printer->comparison.histograms.items;
	uint64_t old = row->sides[0].period, new = row->sides[side].period;

	if (settings->method == COMPARE_RATIO)
		buffer_format(&printer->number, "%" PRIu64 " / %" PRIu64, new, old);
	else if (settings->method == COMPARE_WEIGHTED)
		buffer_format(&printer->number,
			      "(%" PRIu64 " * %" PRIu64 ") - (%" PRIu64 " * %" PRIu64 ")", new,
			      settings->other_weight, old, settings->baseline_weight);
	else
		buffer_format(&printer->number,
			      "(%" PRIu64 " * 100 / %" PRIu64 ") - (%" PRIu64 " * 100 / %" PRIu64
			      ")",
			      new, histograms[side]->paths.totals[0].period, old,
			      histograms[0]->paths.totals[0].period);
}

static double format_number(struct diff_printer *printer, const struct compared_row *row,
			    struct cell cell)
{
	const struct compared_side *side = &row->sides[cell.index];

	printer->number.size = 0;
	if (cell.kind == CELL_PERIOD && (side->is_present || cell.index == 0))
		buffer_add_unsigned(&printer->number, side->period, 0, ' ');
	if (cell.kind == CELL_FORMULA && side->is_present)
		format_formula(printer, row, cell.index);
	if (cell.kind == CELL_PERIOD || cell.kind == CELL_FORMULA || !side->is_present)
		return 0;
	if (cell.kind == CELL_CHANGE)
		return format_change(printer, row, cell.index);
	report_add_percent(&printer->number, side->percent, 0);
	if (printer->options->table.separator)
		printer->number.size -= strlen("%");
	return side->percent;
}

static void add_number(struct diff_printer *printer, const struct compared_row *row,
		       size_t position, struct buffer *text)
{
	const struct table_style *style = &printer->options->table;
	double heat = format_number(printer, row, printer->cells.items[position]);
	size_t width = printer->columns.items[position].width;
	size_t blanks = width - MIN(width, printer->number.size);

	buffer_add_repeated(text, ' ', style->separator ? 0 : blanks);
	report_begin_heat(text, heat, style->has_colour);
	buffer_add(text, printer->number.data, printer->number.size);
	report_end_heat(text, heat, style->has_colour);
	buffer_add_repeated(text, ' ', style->separator ? blanks : 0);
}

static void add_row(struct diff_printer *printer, const struct compared_row *row,
		    struct buffer *text)
{
	const struct table_style *style = &printer->options->table;

	for (size_t i = 0; i < printer->cells.count; i++) {
		struct cell cell = printer->cells.items[i];

		table_add_separator(text, style, i == 0);
		if (cell.kind == CELL_LABEL)
			table_add_label(text, style, &printer->columns.items[i],
					row->values[cell.index]->label,
					i + 1 == printer->cells.count);
		else
			add_number(printer, row, i, text);
	}
	buffer_add_char(text, '\n');
}

static void add_heading(struct buffer *text, struct profile *const *profiles, size_t count,
			const struct profile_event *event)
{
	buffer_add_text(text, "# Event '");
	buffer_add_name(text, event->name);
	buffer_add_text(text, "'\n#\n");
	if (count == 2)
		return;
	buffer_add_text(text, "# Data files:\n");
	for (size_t i = 0; i < count; i++) {
		buffer_format(text, "#  [%zu] ", i);
		buffer_add_name(text, profiles[i]->name);
		buffer_add_text(text, i ? " \n" : " (Baseline)\n");
	}
	buffer_add_text(text, "#\n");
}

/* A line for each block of a row's function that both recordings have timed. */
static void print_blocks(struct diff_printer *printer, struct output *out)
{
	struct block_changes changes = { 0 };
	struct block_table tables[2] = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		const struct histogram *histogram = printer->comparison.histograms.items[i];

		if (histogram)
			block_table_build(histogram->profile, histogram->settings.first_event, 1,
					  &tables[i]);
	}
	vector_for_each(row, &printer->comparison.rows) {
		const struct compared_side *sides = (*row)->sides;

		if (!sides[0].symbol || !sides[1].symbol)
			continue;
		block_changes_find(&tables[0], sides[0].symbol, &tables[1], sides[1].symbol,
				   &changes);
		vector_for_each(change, &changes.all) {
			printer->block = change;
			add_row(printer, *row, &out->text);
		}
		output_drain(out);
	}
	vector_free(&changes.all);
	block_table_free(&tables[0]);
	block_table_free(&tables[1]);
}

static void print_rows(struct diff_printer *printer, struct output *out)
{
	vector_for_each(row, &printer->comparison.rows) {
		add_row(printer, *row, &out->text);
		output_drain(out);
	}
}

static void print_table(struct diff_printer *printer, struct output *out)
{
	add_number_columns(printer);
	add_label_columns(printer);
	if (!printer->options->table.is_quiet)
		table_add_titles(&out->text, &printer->options->table, printer->columns.items,
				 printer->columns.count);
	if (printer->options->comparison.method == COMPARE_CYCLES)
		print_blocks(printer, out);
	else
		print_rows(printer, out);
	vector_free(&printer->columns);
	vector_free(&printer->cells);
	buffer_free(&printer->number);
}

void diff_print(struct profile *const *profiles, size_t count, const struct diff_options *options,
		struct output *out)
{
	bool is_first = true;

	vector_for_each(event, &profiles[0]->events) {
		struct diff_printer printer = { .options = options };

		if ((*event)->is_dummy)
			continue;
		if (!options->table.is_quiet) {
			buffer_add_text(&out->text, is_first ? "" : "\n");
			add_heading(&out->text, profiles, count, *event);
		}
		is_first = false;
		comparison_build(profiles, count, *event, &options->comparison,
				 &printer.comparison);
		print_table(&printer, out);
		comparison_free(&printer.comparison);
	}
}
