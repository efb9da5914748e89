/* Lists, menus, help and questions. */
#pragma once

#include "base/buffer.h"
#include "tui/pen.h"

#define NO_CHOICE SIZE_MAX
/* The title, the columns' headings and the status line. */
#define FRAME_ROWS 3
#define FIRST_ITEM_ROW 2

/* A cursor in a list, and the part of it that is on the screen. */
struct scroller {
	size_t count, cursor, top;
};

size_t page_height(const struct screen *screen);
/* How many items a key moves by; 0 for other keys. */
ptrdiff_t key_distance(const struct screen *screen, int key);
/* False if the key moves no cursor. */
bool scroller_move(struct scroller *list, const struct screen *screen, int key);
/* Puts the cursor on an item, in the middle of the screen unless it is on it. */
void scroller_jump(struct scroller *list, const struct screen *screen, size_t item);
/* Brings the cursor into view, and gives the end of the items that are. */
size_t scroller_fit(struct scroller *list, const struct screen *screen);
/* Scrolls sideways; false if the key does not, as Left does not at the left edge. */
bool shift_sideways(int *shift, int key);

bool key_leaves(int key);
bool key_asks_help(int key);

/* The index of the chosen item, or NO_CHOICE. */
size_t dialog_choose(struct screen *screen, const char *title, const char *const *items,
		     size_t count, size_t first);
void dialog_help(struct screen *screen, const char *const *lines, size_t count);
/* The answer, for the caller to free; NULL if the user backs out. */
char *dialog_ask(struct screen *screen, const char *question);
