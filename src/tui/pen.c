#include "tui/pen.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

#include "present/heat.h"
#include "present/short_name.h"

#define UTF8_TAIL_BITS 6

struct pen pen_at(struct screen *screen, int row, enum style style)
{
	return (struct pen){ .screen = screen, .row = row, .end = screen->width, .style = style };
}

struct pen pen_for_item(struct screen *screen, int row, bool is_selected, int shift)
{
	struct pen pen = pen_at(screen, row, is_selected ? STYLE_SELECTED : STYLE_PLAIN);

	pen.keeps_style = is_selected;
	pen.column = -shift;
	pen.is_scrolled = shift != 0;
	return pen;
}

void pen_set_style(struct pen *pen, enum style style)
{
	if (!pen->keeps_style)
		pen->style = style;
}

void pen_set_heat(struct pen *pen, double percent)
{
	pen_set_style(pen, percent >= HOT_PERCENT   ? STYLE_HOT
			   : percent > WARM_PERCENT ? STYLE_WARM
						    : STYLE_PLAIN);
}

/* The text is valid UTF-8, whatever the locale. */
static wchar_t take_character(const char **text)
{
	unsigned first = (unsigned char)*(*text)++;
	int tail = first >= 0xf0 ? 3 : first >= 0xe0 ? 2 : first >= 0xc0;
	unsigned code = tail ? first & (0x3fU >> tail) : first;

	for (; tail && **text; tail--)
		code = code << UTF8_TAIL_BITS | ((unsigned char)*(*text)++ & 0x3f);
	return (wchar_t)code;
}

static bool changes_direction(wchar_t character)
{
	return (character >= 0x202a && character <= 0x202e) ||
	       (character >= 0x2066 && character <= 0x2069);
}

static void put(struct pen *pen, wchar_t character)
{
	bool is_shown = character <= '~' || (pen->screen->is_utf8 && !changes_direction(character));
	int width = is_shown ? wcwidth(character) : -1;

	if (width < 0) {
		character = '?';
		width = 1;
	}
	if (pen->column >= !width && pen->column + width <= pen->end)
		screen_put(pen->screen, pen->row, pen->column, character, pen->style);
	else if (width > 1 && (pen->column == -1 || pen->column == pen->end - 1))
		screen_put(pen->screen, pen->row, MAX(pen->column, 0), ' ', pen->style);
	pen->column += width;
}

void pen_write(struct pen *pen, const char *text)
{
	AUTO_BUFFER struct buffer safe = { 0 };

	buffer_add_name(&safe, text);
	for (const char *rest = buffer_string(&safe); *rest && pen->column < pen->end;)
		put(pen, take_character(&rest));
}

void pen_format(struct pen *pen, const char *format, ...)
{
	AUTO_FREE char *text = NULL;
	va_list arguments;

	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		on_out_of_memory();
	va_end(arguments);
	pen_write(pen, text);
}

void pen_skip(struct pen *pen, int width)
{
	for (; width > 0 && pen->column < pen->end; width--)
		put(pen, ' ');
}

void pen_finish_row(struct pen *pen)
{
	pen_skip(pen, pen->end - pen->column);
}

void pen_write_name(struct pen *pen, const char *name)
{
	AUTO_BUFFER struct buffer folded = { 0 };

	if (!pen->is_scrolled && text_width(pen->screen, name) > pen->end - pen->column) {
		name_fold_arguments(&folded, name, pen->screen->is_utf8 ? "…" : "..");
		name = buffer_string(&folded);
	}
	pen_write(pen, name);
}

static void write_cell(struct pen *pen, const char *text, int width,
		       void (*write)(struct pen *pen, const char *text))
{
	struct pen cell = *pen;

	cell.end = MIN(pen->end, pen->column + width);
	if (cell.end > 0) {
		write(&cell, text);
		pen_finish_row(&cell);
	}
	pen->column += width;
}

void pen_write_cell(struct pen *pen, const char *text, int width)
{
	write_cell(pen, text, width, pen_write);
}

void pen_write_name_cell(struct pen *pen, const char *name, int width)
{
	write_cell(pen, name, width, pen_write_name);
}

int text_width(struct screen *screen, const char *text)
{
	/* Far to the left, where nothing is drawn. */
	struct pen pen = { .screen = screen, .column = -INT_MAX, .end = -2 };

	pen_write(&pen, text);
	return pen.column + INT_MAX;
}

void draw_status(struct screen *screen, const char *hints)
{
	const char *text = screen->message[0] ? screen->message : hints;
	int rows = screen->message[0] ? (text_width(screen, text) - 1) / screen->width + 1 : 1;

	/* A long message ends with the remedy, so it takes as many rows as it needs. */
	for (int i = 0; i < rows; i++) {
		struct pen pen = pen_at(screen, screen->height - rows + i, STYLE_BAR);

		pen.column = -i * screen->width;
		pen_write(&pen, text);
		pen_finish_row(&pen);
	}
}
