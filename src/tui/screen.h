/* The terminal. Nothing else uses ncurses, which keeps its own state: one screen at a time. */
#pragma once

#include <wchar.h>

#include "base/error.h"

enum style {
	STYLE_PLAIN,
	STYLE_BAR,
	STYLE_SELECTED,
	STYLE_HEADING,
	STYLE_HOT,
	STYLE_WARM,
	STYLE_SOURCE,
	STYLE_JUMP,
	STYLE_FLAME_USER,
	STYLE_FLAME_INLINED,
	STYLE_FLAME_KERNEL,
	STYLE_FLAME_OTHER,
	STYLE_FLAME_RUNNABLE,
	STYLE_FLAME_ASLEEP,
	STYLE_FLAME_UNINTERRUPTIBLE,
	STYLE_MATCH,
	STYLE_COUNT,
};

/* A key is a character, or one of these. */
enum press {
	PRESS_TAB = '\t',
	PRESS_ENTER = '\n',
	PRESS_ESCAPE = 0x1b,
	PRESS_BACKSPACE = 0x7f,
	PRESS_NOTHING = 0x110000, /* Draw again. It is past Unicode, as are the rest. */
	PRESS_UP,
	PRESS_DOWN,
	PRESS_LEFT,
	PRESS_RIGHT,
	PRESS_PAGE_UP,
	PRESS_PAGE_DOWN,
	PRESS_HOME,
	PRESS_END,
	PRESS_BACK_TAB,
	PRESS_CLOSED, /* The terminal is gone. Every later key is this too. */
};

struct screen {
	int height, width; /* As of the last screen_clear(). */
	int footer_rows;   /* Above the status line, taken from the page since then. */
	bool is_utf8;
	char message[1024]; /* For the last line, until the next key. */
	struct terminal *terminal;
};

bool screen_open(struct screen *screen, struct error *err);
void screen_close(struct screen *screen);
/* For a handler that ends the process, as in ncurses' own. Does nothing if no screen is open. */
void screen_restore_terminal(void);

void screen_clear(struct screen *screen);
bool screen_was_resized(const struct screen *screen);
/* A character of no width joins the one before the column. */
void screen_put(struct screen *screen, int row, int column, wchar_t character, enum style style);
/* Shows what was put, and waits for a key. */
int screen_read_key(struct screen *screen);
void screen_say(struct screen *screen, const char *format, ...) PRINTF_LIKE(2, 3);
