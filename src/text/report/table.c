#include "text/report/table.h"

#include "present/heat.h"

#define FRACTION_WIDTH (sizeof(".00%") - 1)
/* perf keeps this much room for the binary of an address that has no name. */
#define UNNAMED_BINARY_WIDTH 16
/* Nearer to a tie than this, only printf knows which way a number rounds. */
#define TIE_MARGIN 1e-6

void report_add_percent(struct buffer *text, double percent, size_t width)
{
	bool is_usual = percent >= 0 && percent <= 100;
	uint64_t hundredths = is_usual ? (uint64_t)(percent * 100 + 0.5) : 0;
	double distance = percent * 100 + 0.5 - (double)hundredths;

	width = MAX(width, FRACTION_WIDTH);
	if (!is_usual || distance < TIE_MARGIN || distance > 1 - TIE_MARGIN) {
		buffer_format(text, "%*.2f%%", (int)width - 1, percent);
		return;
	}
	buffer_add_unsigned(text, hundredths / 100, (unsigned)(width - FRACTION_WIDTH), ' ');
	buffer_add_char(text, '.');
	buffer_add_unsigned(text, hundredths % 100, 2, '0');
	buffer_add_char(text, '%');
}

void report_begin_heat(struct buffer *text, double percent, bool has_colour)
{
	if (has_colour && percent > WARM_PERCENT)
		buffer_add_text(text, percent >= HOT_PERCENT ? "\033[31m" : "\033[32m");
}

void report_end_heat(struct buffer *text, double percent, bool has_colour)
{
	if (has_colour && percent > WARM_PERCENT)
		buffer_add_text(text, "\033[m");
}

struct column column_for_key(const struct sort_key *key)
{
	struct column_title title = key_title(key);

	return (struct column){ .key = key,
				.title = title,
				.width = MAX(key->width, strlen(title.text)) };
}

void column_fit(struct column *column, const struct histogram *histogram, bool is_last)
{
	AUTO_BUFFER struct buffer escaped = { 0 };
	const struct key_value *previous = NULL;
	bool is_binary = column->key == key_named("dso");

	vector_for_each(row, &histogram->rows_by_number) {
		const struct key_value *value = histogram_value(histogram, *row, column->key);

		if (is_binary && !(*row)->site.level->function->name)
			column->width = MAX(column->width, UNNAMED_BINARY_WIDTH);
		if (value == previous)
			continue;
		previous = value;
		escaped.size = 0;
		buffer_add_name(&escaped, value->label);
		if (is_last && value->type == VALUE_FUNCTION && value->function->is_inlined)
			escaped.size -= strlen(INLINED_MARK);
		column->width = MAX(column->width, MAX(escaped.size, key_label_room(value)));
	}
}

static const char *implied_value(const struct profile *profile, const struct sort_key *key)
{
	return key == key_named("comm")	    ? profile->sole.comm
	       : key == key_named("dso")    ? profile->sole.binary
	       : key == key_named("symbol") ? profile->sole.symbol
					    : NULL;
}

bool column_is_omitted(const struct key_list *keys, const struct profile *profile,
		       const struct sort_key *key)
{
	for (size_t i = 0; implied_value(profile, key) && i < keys->count; i++) {
		if (!key_is_sum(keys->items[i]) && !implied_value(profile, keys->items[i]))
			return true;
	}
	return false;
}

void column_add_implied(struct buffer *text, const struct profile *profile,
			const struct sort_key *key)
{
	buffer_format(text, "# %s: ", key->name);
	buffer_add_name(text, implied_value(profile, key));
	buffer_add_char(text, '\n');
}

void table_add_separator(struct buffer *text, const struct table_style *style, bool is_first)
{
	if (!style->separator)
		buffer_add_text(text, "  ");
	else if (!is_first)
		buffer_add_text(text, style->separator);
}

static bool is_right_aligned(const struct column *column)
{
	return column->is_number || (column->key && column->key->is_right_aligned);
}

void table_add_titles(struct buffer *text, const struct table_style *style,
		      const struct column *columns, size_t count)
{
	buffer_add_text(text, "# ");
	for (size_t i = 0; i < count; i++) {
		int width = (int)columns[i].width;

		if (i)
			table_add_separator(text, style, false);
		buffer_format(text, is_right_aligned(&columns[i]) ? "%*.*s" : "%-*.*s", width,
			      width, columns[i].title.text);
	}
	buffer_add_char(text, '\n');
	if (style->separator)
		return;
	buffer_add_char(text, '#');
	for (size_t i = 0; i < count; i++) {
		buffer_add_text(text, i ? "  " : " ");
		buffer_add_repeated(text, '.', columns[i].width);
	}
	buffer_add_text(text, "\n#\n");
}

/* Adds blanks until the text from start on is width long. */
static void pad(struct buffer *text, size_t start, size_t width)
{
	if (text->size - start < width)
		buffer_add_repeated(text, ' ', width - (text->size - start));
}

/* So that the separator always separates. */
static void replace_separators(struct buffer *text, size_t start, const char *separator)
{
	size_t length = strlen(separator);

	for (size_t at = start; length && at + length <= text->size; at++) {
		if (memcmp(text->data + at, separator, length) == 0)
			text->data[at] = '.';
	}
}

void table_add_name(struct buffer *text, const struct table_style *style, const char *name,
		    size_t width)
{
	size_t start = text->size;

	buffer_add_padded_name(text, name, (int)width);
	if (style->separator)
		replace_separators(text, start, style->separator);
}

static void cut_between_characters(struct buffer *text, size_t start, size_t width)
{
	if (text->size - start <= width)
		return;
	text->size = start + width;
	while (text->size > start && (text->data[text->size] & 0xc0) == 0x80)
		text->size--;
}

void table_add_label(struct buffer *text, const struct table_style *style,
		     const struct column *column, const char *label, bool is_last)
{
	size_t start = text->size;
	bool keeps_mark = is_last && string_ends_with(label, INLINED_MARK);

	buffer_add_name(text, label);
	if (style->separator)
		replace_separators(text, start, style->separator);
	cut_between_characters(text, start,
			       column->width + (keeps_mark ? strlen(INLINED_MARK) : 0));
	if (column->key->is_right_aligned)
		buffer_align_right(text, start, column->width);
	else if (!is_last || !key_is_open_ended(column->key))
		pad(text, start, column->width);
}
