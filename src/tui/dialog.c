#include "tui/dialog.h"

#include <limits.h>

#define SHIFT_STEP 16
#define MAX_SHIFT 4096
#define TO_THE_END (PTRDIFF_MAX / 2)

size_t page_height(const struct screen *screen)
{
	return (size_t)MAX(screen->height - FRAME_ROWS - screen->footer_rows, 1);
}

ptrdiff_t key_distance(const struct screen *screen, int key)
{
	switch (key) {
	case PRESS_UP:
		return -1;
	case PRESS_DOWN:
		return 1;
	case PRESS_PAGE_UP:
		return -(ptrdiff_t)page_height(screen);
	case PRESS_PAGE_DOWN:
	case ' ':
		return (ptrdiff_t)page_height(screen);
	case PRESS_HOME:
		return -TO_THE_END;
	case PRESS_END:
		return TO_THE_END;
	default:
		return 0;
	}
}

static size_t step_within(size_t index, ptrdiff_t distance, size_t count)
{
	return count ? (size_t)MIN(MAX((ptrdiff_t)index + distance, 0), (ptrdiff_t)count - 1) : 0;
}

bool scroller_move(struct scroller *list, const struct screen *screen, int key)
{
	ptrdiff_t distance = key_distance(screen, key);

	list->cursor = step_within(list->cursor, distance, list->count);
	if (distance < -1 || distance > 1)
		list->top = step_within(list->top, distance, list->count);
	return distance != 0;
}

void scroller_jump(struct scroller *list, const struct screen *screen, size_t item)
{
	size_t height = page_height(screen);

	list->cursor = item;
	if (item < list->top || item >= list->top + height)
		list->top = item - MIN(item, height / 2);
}

size_t scroller_fit(struct scroller *list, const struct screen *screen)
{
	size_t height = page_height(screen);

	list->top = MIN(list->top, MIN(list->cursor, list->count - MIN(list->count, height)));
	if (list->cursor >= list->top + height)
		list->top = list->cursor - height + 1;
	return MIN(list->count, list->top + height);
}

bool shift_sideways(int *shift, int key)
{
	if (key == PRESS_RIGHT || key == '>')
		*shift = MIN(*shift + SHIFT_STEP, MAX_SHIFT);
	else if ((key == PRESS_LEFT && *shift) || key == '<')
		*shift = MAX(*shift - SHIFT_STEP, 0);
	else
		return false;
	return true;
}

bool key_leaves(int key)
{
	return key == 'q' || key == PRESS_CLOSED;
}

bool key_asks_help(int key)
{
	return key == 'h' || key == '?';
}

static void draw_list(struct screen *screen, const char *title, const char *const *items,
		      struct scroller *list, bool has_cursor)
{
	struct pen pen;
	size_t end;

	screen_clear(screen);
	pen = pen_at(screen, 0, STYLE_BAR);
	pen_write_cell(&pen, title, screen->width);
	end = scroller_fit(list, screen);
	for (size_t i = list->top; i < end; i++) {
		pen = pen_for_item(screen, FIRST_ITEM_ROW + (int)(i - list->top),
				   has_cursor && i == list->cursor, 0);
		pen_skip(&pen, 1);
		pen_write_name_cell(&pen, items[i], screen->width);
	}
}

size_t dialog_choose(struct screen *screen, const char *title, const char *const *items,
		     size_t count, size_t first)
{
	struct scroller list = { .count = count, .cursor = first };

	for (;;) {
		int key;

		draw_list(screen, title, items, &list, true);
		draw_status(screen, "Enter chooses, q goes back");
		key = screen_read_key(screen);
		if (key == PRESS_ENTER || key == PRESS_RIGHT)
			return list.cursor;
		if (key_leaves(key) || key == PRESS_ESCAPE || key == PRESS_LEFT)
			return NO_CHOICE;
		scroller_move(&list, screen, key);
	}
}

void dialog_help(struct screen *screen, const char *const *lines, size_t count)
{
	struct scroller list = { .count = count };
	int key;

	do {
		draw_list(screen, "Keys", lines, &list, false);
		draw_status(screen, "Arrows scroll, any other key goes back");
		key = screen_read_key(screen);
		list.cursor = list.top = step_within(list.top, key_distance(screen, key), count);
	} while (key == PRESS_NOTHING || key_distance(screen, key));
}

static void edit(struct buffer *answer, int key)
{
	char bytes[MB_LEN_MAX];
	mbstate_t state = { 0 };
	size_t size;

	if (key == PRESS_BACKSPACE) {
		/* All the bytes of the last character. */
		while (answer->size && (answer->data[--answer->size] & 0xc0) == 0x80)
			continue;
	} else if (key >= ' ' && key < PRESS_NOTHING) {
		size = wcrtomb(bytes, (wchar_t)key, &state);
		if (size != (size_t)-1)
			buffer_add(answer, bytes, size);
	}
}

char *dialog_ask(struct screen *screen, const char *question)
{
	AUTO_BUFFER struct buffer answer = { 0 };

	for (;;) {
		struct pen pen = pen_at(screen, screen->height - 1, STYLE_PLAIN);
		AUTO_FREE char *line = must_format("%s: %s", question, buffer_string(&answer));
		int key;

		pen.column = MIN(0, screen->width - 1 - text_width(screen, line));
		pen_write(&pen, line);
		pen.style = STYLE_SELECTED;
		pen_skip(&pen, 1);
		pen.style = STYLE_PLAIN;
		pen_finish_row(&pen);
		key = screen_read_key(screen);
		if (key == PRESS_ENTER)
			return must_strdup(buffer_string(&answer));
		if (key == PRESS_ESCAPE || key == PRESS_CLOSED)
			return NULL;
		if (key == PRESS_NOTHING && screen_was_resized(screen))
			screen_clear(screen);
		edit(&answer, key);
	}
}
