#include "tui/screen.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <errno.h>
#include <langinfo.h>
#include <locale.h>
#include <term.h>
#include <unistd.h>

#include "base/strings.h"

/* How long the rest of a key's sequence may take to follow its Escape. */
#define ESCAPE_DELAY_MS 50
#define USUAL_COLOUR (-1)
#define CONTROL(letter) ((letter)&0x1f)

static const struct look {
	short foreground, background;
	attr_t without_colour;
} looks[STYLE_COUNT] = {
	[STYLE_PLAIN] = { USUAL_COLOUR, USUAL_COLOUR, A_NORMAL },
	[STYLE_BAR] = { COLOR_WHITE, COLOR_BLUE, A_BOLD },
	[STYLE_SELECTED] = { USUAL_COLOUR, USUAL_COLOUR, A_REVERSE },
	[STYLE_HEADING] = { USUAL_COLOUR, USUAL_COLOUR, A_UNDERLINE },
	[STYLE_HOT] = { COLOR_RED, USUAL_COLOUR, A_BOLD },
	[STYLE_WARM] = { COLOR_GREEN, USUAL_COLOUR, A_NORMAL },
	[STYLE_SOURCE] = { COLOR_CYAN, USUAL_COLOUR, A_DIM },
	[STYLE_JUMP] = { COLOR_MAGENTA, USUAL_COLOUR, A_BOLD },
	[STYLE_FLAME_USER] = { COLOR_BLACK, COLOR_YELLOW, A_UNDERLINE },
	[STYLE_FLAME_INLINED] = { COLOR_BLACK, COLOR_CYAN, A_UNDERLINE },
	[STYLE_FLAME_KERNEL] = { COLOR_BLACK, COLOR_RED, A_UNDERLINE },
	[STYLE_FLAME_OTHER] = { COLOR_BLACK, COLOR_GREEN, A_UNDERLINE },
	[STYLE_FLAME_RUNNABLE] = { COLOR_BLACK, COLOR_WHITE, A_UNDERLINE },
	[STYLE_FLAME_ASLEEP] = { COLOR_WHITE, COLOR_BLUE, A_DIM | A_UNDERLINE },
	[STYLE_FLAME_UNINTERRUPTIBLE] = { COLOR_BLACK, COLOR_MAGENTA, A_DIM | A_UNDERLINE },
	[STYLE_MATCH] = { COLOR_WHITE, COLOR_MAGENTA, A_BOLD | A_UNDERLINE },
};

struct terminal {
	SCREEN *curses;
	FILE *opened; /* For when a standard stream is not the terminal. */
	attr_t attributes[STYLE_COUNT];
	bool is_closed;
};

static void choose_attributes(struct terminal *terminal)
{
	const char *refusal = getenv("NO_COLOR");
	bool has_colour = !(refusal && *refusal) && has_colors() && start_color() == OK &&
			  use_default_colors() == OK;

	for (int i = 0; i < STYLE_COUNT; i++) {
		terminal->attributes[i] = looks[i].without_colour;
		if (has_colour && looks[i].foreground != USUAL_COLOUR &&
		    init_pair((short)i, looks[i].foreground, looks[i].background) == OK)
			terminal->attributes[i] = (attr_t)COLOR_PAIR(i);
	}
}

/* Asked apart, because newterm() leaks when it fails. */
static bool can_draw_on(FILE *out)
{
	bool moves_cursor;
	int status;

	if (setupterm(NULL, fileno(out), &status) != OK)
		return false;
	moves_cursor = tigetstr("cup");
	del_curterm(cur_term);
	return moves_cursor;
}

static bool start_curses(struct terminal *terminal, struct error *err)
{
	FILE *in = isatty(STDIN_FILENO) ? stdin : NULL,
	     *out = isatty(STDOUT_FILENO) ? stdout : NULL;
	const char *type = getenv("TERM");

	if (!in || !out) {
		terminal->opened = fopen("/dev/tty", "r+e");
		if (!terminal->opened)
			return error_errno(
				err, "the browser needs a terminal (/dev/tty: %m); use --stdio");
	}
	if (can_draw_on(out ?: terminal->opened))
		terminal->curses = newterm(NULL, out ?: terminal->opened, in ?: terminal->opened);
	if (!terminal->curses)
		return error_set(err, ERROR_SYSTEM,
				 "cannot draw on a terminal of type '%s'; set TERM to one such as "
				 "xterm, or use --stdio",
				 type ? type : "");
	return true;
}

bool screen_open(struct screen *screen, struct error *err)
{
	*screen = (struct screen){ .terminal = NEW(struct terminal) };
	setlocale(LC_CTYPE, "");
	screen->is_utf8 = string_equals(nl_langinfo(CODESET), "UTF-8");
	if (!start_curses(screen->terminal, err)) {
		screen_close(screen);
		return false;
	}
	cbreak();
	noecho();
	keypad(stdscr, TRUE);
	curs_set(0);
	set_escdelay(ESCAPE_DELAY_MS);
	choose_attributes(screen->terminal);
	screen_clear(screen);
	return true;
}

void screen_close(struct screen *screen)
{
	struct terminal *terminal = screen->terminal;

	if (terminal->curses) {
		endwin();
		delscreen(terminal->curses);
	}
	if (terminal->opened)
		fclose(terminal->opened);
	setlocale(LC_CTYPE, "C");
	free(terminal);
}

void screen_restore_terminal(void)
{
	if (stdscr && !isendwin())
		endwin();
}

void screen_clear(struct screen *screen)
{
	erase();
	screen->footer_rows = 0;
	getmaxyx(stdscr, screen->height, screen->width);
}

bool screen_was_resized(const struct screen *screen)
{
	return getmaxy(stdscr) != screen->height || getmaxx(stdscr) != screen->width;
}

void screen_put(struct screen *screen, int row, int column, wchar_t character, enum style style)
{
	attrset(screen->terminal->attributes[style]);
	mvaddnwstr(row, column, &character, 1);
}

static int translate_function_key(wint_t code)
{
	static const struct {
		wint_t code;
		int key;
	} keys[] = {
		{ KEY_UP, PRESS_UP },	      { KEY_DOWN, PRESS_DOWN },
		{ KEY_LEFT, PRESS_LEFT },     { KEY_RIGHT, PRESS_RIGHT },
		{ KEY_PPAGE, PRESS_PAGE_UP }, { KEY_NPAGE, PRESS_PAGE_DOWN },
		{ KEY_HOME, PRESS_HOME },     { KEY_END, PRESS_END },
		{ KEY_BTAB, PRESS_BACK_TAB }, { KEY_BACKSPACE, PRESS_BACKSPACE },
		{ KEY_ENTER, PRESS_ENTER },   { KEY_F(1), '?' },
	};

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		if (keys[i].code == code)
			return keys[i].key;
	}
	return PRESS_NOTHING;
}

static int translate_character(wint_t code)
{
	if (code == CONTROL('L')) {
		clearok(stdscr, TRUE);
		return PRESS_NOTHING;
	}
	return code == CONTROL('H') ? PRESS_BACKSPACE : (int)code;
}

int screen_read_key(struct screen *screen)
{
	struct terminal *terminal = screen->terminal;
	wint_t code;
	int result, key;

	if (terminal->is_closed)
		return PRESS_CLOSED;
	refresh();
	errno = 0;
	result = get_wch(&code);
	if (result == ERR) {
		terminal->is_closed = errno != EINTR && errno != EILSEQ;
		return PRESS_NOTHING;
	}
	key = result == KEY_CODE_YES ? translate_function_key(code) : translate_character(code);
	if (key != PRESS_NOTHING)
		screen->message[0] = '\0';
	return key;
}

void screen_say(struct screen *screen, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(screen->message, sizeof(screen->message), format, arguments);
	va_end(arguments);
}
