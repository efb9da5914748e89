/* Writes along one row of the screen. Whatever text it is given, it draws only plain characters. */
#pragma once

#include "tui/screen.h"

struct pen {
	struct screen *screen;
	int row;
	int column; /* Negative while in the part that is scrolled out to the left. */
	int end;    /* Nothing is drawn from this column on. */
	enum style style;
	bool keeps_style; /* A selected row has one style throughout. */
	bool is_scrolled;
};

struct pen pen_at(struct screen *screen, int row, enum style style);
/* For a row of a list, which is scrolled sideways by shift columns. */
struct pen pen_for_item(struct screen *screen, int row, bool is_selected, int shift);
void pen_set_style(struct pen *pen, enum style style);
/* Red or green, as perf colours a percentage. */
void pen_set_heat(struct pen *pen, double percent);

void pen_write(struct pen *pen, const char *text);
void pen_format(struct pen *pen, const char *format, ...) PRINTF_LIKE(2, 3);
/* Cut or padded to exactly this many columns. */
void pen_write_cell(struct pen *pen, const char *text, int width);
/* A function's name. One that would be cut loses its template arguments, unless scrolled. */
void pen_write_name(struct pen *pen, const char *name);
void pen_write_name_cell(struct pen *pen, const char *name, int width);
void pen_skip(struct pen *pen, int width);
void pen_finish_row(struct pen *pen);

int text_width(struct screen *screen, const char *text);
/* The last line: the screen's message, or else these hints. */
void draw_status(struct screen *screen, const char *hints);
