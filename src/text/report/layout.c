#include "text/report/layout.h"

#include <stdio.h>

#include "present/key_parts.h"

#define PERCENT_WIDTH 8
#define COUNT_WIDTH 12
#define NESTING_INDENT 3

static bool is_percentage(const struct sort_key *key)
{
	return key->type == VALUE_SHARE;
}

bool report_omits_column(const struct report_options *options, const struct profile *profile,
			 const struct sort_key *key)
{
	return !options->is_nested && column_is_omitted(&options->columns, profile, key);
}

static struct column column_for_breakdown(const struct histogram *histogram,
					  const struct sort_key *key)
{
	struct column column = { .key = key,
				 .is_number = true,
				 .parts_in_use = breakdown_parts_in_use(histogram, key) };
	AUTO_BUFFER struct buffer titles = { 0 };

	column.width = breakdown_width(column.parts_in_use);
	breakdown_add_titles(&titles, key, column.parts_in_use);
	snprintf(column.title.text, sizeof(column.title.text), "%s", buffer_string(&titles));
	return column;
}

static struct column column_for_sum(const struct histogram *histogram, const struct sort_key *key,
				    size_t given_width)
{
	struct column column = { .key = key, .title = key_title(key), .is_number = true };

	column.number_width = given_width			 ? given_width
			      : is_percentage(key) || key->parts ? PERCENT_WIDTH
								 : COUNT_WIDTH;
	column.width = MAX(column.number_width * histogram->settings.event_count,
			   strlen(column.title.text));
	/* perf gives the first of two Latency columns no more room than its title. */
	if (key->width && !given_width && histogram->settings.event_count == 1)
		column.width = column.number_width = key->width;
	if (key->sum == SUM_OVERHEAD && histogram->settings.children)
		column.title = (struct column_title){ "Self" };
	return column;
}

static void add_column(struct report_layout *layout, const struct histogram *histogram,
		       size_t position, bool is_last)
{
	const struct sort_key *key = layout->options->columns.items[position];
	size_t given_width = layout->options->table.widths[position];
	struct column *column = &layout->columns[layout->count++];

	if (key_is_sum(key)) {
		*column = key->type == VALUE_BREAKDOWN
				  ? column_for_breakdown(histogram, key)
				  : column_for_sum(histogram, key, given_width);
		return;
	}
	*column = column_for_key(key);
	if (given_width)
		column->width = given_width;
	else
		column_fit(column, histogram, is_last);
}

static void add_nested_columns(struct report_layout *layout, const struct histogram *last)
{
	const struct key_list *keys = &layout->options->columns;

	for (size_t i = 0; i < keys->count; i++) {
		if (key_is_sum(keys->items[i]))
			add_column(layout, last, i, false);
	}
	layout->sum_count = layout->count;
	for (size_t level = 0; level < last->split_keys.count; level++) {
		for (size_t i = 0; i < keys->count; i++) {
			if (keys->items[i] == last->split_keys.items[level])
				add_column(layout, last, i, true);
		}
	}
}

void report_layout_init(struct report_layout *layout, const struct report_options *options,
			const struct hierarchy *hierarchy)
{
	const struct histogram *last = *vector_last(&hierarchy->levels);
	const struct key_list *keys = &options->columns;

	*layout = (struct report_layout){ .options = options, .hierarchy = hierarchy };
	if (options->is_nested) {
		add_nested_columns(layout, last);
		return;
	}
	for (size_t i = 0; i < keys->count; i++) {
		if (!report_omits_column(options, last->profile, keys->items[i]))
			add_column(layout, last, i, i + 1 == keys->count);
	}
}

/* Room for the deepest rows to move right. */
static size_t nesting_room(const struct report_layout *layout)
{
	return layout->options->table.separator
		       ? 0
		       : (layout->hierarchy->levels.count - 1) * NESTING_INDENT;
}

static void add_nested_titles(const struct report_layout *layout, struct buffer *text)
{
	const struct table_style *style = &layout->options->table;
	const char *separator = style->separator ? style->separator : "  ";
	size_t start, sums_width, keys_width = 0;

	buffer_add_text(text, "# ");
	start = text->size;
	buffer_add_repeated(text, ' ', nesting_room(layout));
	for (size_t i = 0; i < layout->sum_count; i++)
		buffer_format(text, "%s%*s", i ? separator : "", (int)layout->columns[i].width,
			      layout->columns[i].title.text);
	sums_width = text->size - start;
	buffer_add_text(text, separator);
	start = text->size;
	for (size_t level = 0; layout->sum_count + level < layout->count; level++) {
		const struct column *column = &layout->columns[layout->sum_count + level];

		buffer_format(text, "%s%s", level ? " / " : "", column->key->title);
		keys_width = MAX(keys_width, level * NESTING_INDENT + column->width);
	}
	keys_width = MAX(keys_width, text->size - start);
	buffer_add_text(text, "\n# ");
	buffer_add_repeated(text, '.', sums_width);
	buffer_add_text(text, separator);
	buffer_add_repeated(text, '.', keys_width);
	buffer_add_text(text, "\n#\n");
}

/* A breakdown has a heading above the titles of its parts. */
static void add_breakdown_headings(const struct report_layout *layout, struct buffer *text)
{
	const struct table_style *style = &layout->options->table;
	bool is_nested = layout->options->is_nested, has_breakdown = false;

	for (size_t i = 0; i < layout->count; i++)
		has_breakdown |= layout->columns[i].parts_in_use != 0;
	if (!has_breakdown)
		return;
	buffer_add_text(text, "# ");
	buffer_add_repeated(text, ' ', nesting_room(layout));
	for (size_t i = 0; i < (is_nested ? layout->sum_count : layout->count); i++) {
		const struct column *column = &layout->columns[i];

		if (i)
			table_add_separator(text, style, false);
		if (column->parts_in_use)
			breakdown_add_heading(text, column->key, column->width);
		else
			buffer_add_repeated(text, ' ', column->width);
	}
	if (is_nested)
		table_add_separator(text, style, false);
	buffer_add_char(text, '\n');
}

void report_layout_add_titles(const struct report_layout *layout, struct buffer *text)
{
	add_breakdown_headings(layout, text);
	if (layout->options->is_nested)
		add_nested_titles(layout, text);
	else
		table_add_titles(text, &layout->options->table, layout->columns, layout->count);
}

static void add_sums(struct buffer *text, const struct table_style *style,
		     const struct column *column, const struct histogram *histogram,
		     const struct row *row, bool is_last)
{
	size_t width = style->separator ? 0 : column->number_width - 1, shown = 0;

	for (size_t event = 0; event < histogram->settings.event_count; event++) {
		uint64_t sum = row->sums[event].of[column->key->sum];
		double percent = is_percentage(column->key)
					 ? histogram_share(histogram, event, row, column->key->sum)
					 : 0;
		size_t start;

		report_begin_heat(text, percent, style->has_colour);
		start = text->size;
		buffer_add_char(text, ' ');
		if (is_percentage(column->key))
			report_add_percent(text, percent, width);
		else
			buffer_add_unsigned(text, sum, (unsigned)width, ' ');
		shown += text->size - start;
		report_end_heat(text, percent, style->has_colour);
	}
	if (!is_last && shown < column->width)
		buffer_add_repeated(text, ' ', column->width - shown);
}

static void add_parts(struct buffer *text, const struct table_style *style,
		      const struct column *column, const struct histogram *histogram,
		      const struct row *row, bool is_last)
{
	size_t start = text->size;

	if (column->parts_in_use)
		breakdown_add_shares(text, histogram, row, column->key, column->parts_in_use);
	else
		mean_add_values(text, histogram, row, column->key,
				style->separator ? 0 : column->number_width - 1);
	if (!is_last && text->size - start < column->width)
		buffer_add_repeated(text, ' ', column->width - (text->size - start));
}

static void add_cell(const struct report_layout *layout, const struct nested_row *nested,
		     size_t position, bool is_last, struct buffer *text)
{
	const struct histogram *histogram = layout->hierarchy->levels.items[nested->depth];
	const struct table_style *style = &layout->options->table;
	const struct column *column = &layout->columns[position];
	const char *label;

	table_add_separator(text, style, position == 0);
	if (column->is_number) {
		(column->key->parts ? add_parts : add_sums)(text, style, column, histogram,
							    nested->row, is_last);
		return;
	}
	label = histogram_value(histogram, nested->row, column->key)->label;
	/* Where rows nest, the indent shows the level, so a count is not moved to the right. */
	if (layout->options->is_nested && column->key->dimension == &dimension_parallelism)
		label += strspn(label, " ");
	table_add_label(text, style, column, label, is_last);
}

void report_layout_add_row(const struct report_layout *layout, const struct nested_row *nested,
			   struct buffer *text)
{
	bool is_nested = layout->options->is_nested;

	buffer_add_repeated(text, ' ', nested->depth * NESTING_INDENT);
	for (size_t i = 0; i < (is_nested ? layout->sum_count : layout->count); i++)
		add_cell(layout, nested, i, i + 1 == layout->count, text);
	if (is_nested && layout->sum_count < layout->count) {
		buffer_add_repeated(text, ' ', nesting_room(layout));
		add_cell(layout, nested, layout->sum_count + nested->depth, true, text);
	}
	buffer_add_char(text, '\n');
}

void report_layout_add_gap(const struct report_layout *layout, size_t depth, struct buffer *text)
{
	const size_t gap = strlen("  ");
	size_t indent = depth * NESTING_INDENT + nesting_room(layout) + gap;

	for (size_t i = 0; i < layout->sum_count; i++)
		indent += gap + layout->columns[i].width;
	buffer_add_repeated(text, ' ', indent);
	buffer_format(text, "no entry >= %.2f%%\n", layout->options->percent_limit);
}
