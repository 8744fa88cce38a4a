#include "ui/tui/screen/terminal.h"

#include "ui/tui/screen/text_fit.h"
#include "util/base/alloc.h"

#include <langinfo.h>
#include <signal.h>

#define NCURSES_WIDECHAR 1
/* Both name their colours alike. */
#undef COLOR_RED
#undef COLOR_GREEN
#undef COLOR_YELLOW
#undef COLOR_BLUE
#undef COLOR_MAGENTA
#include <curses.h>
#include <term.h>
#undef columns

enum { ESCAPE_DELAY_MS = 25, DEFAULT_COLOR = -1, RICH_PALETTE = 256 };

struct terminal {
	SCREEN *screen;
	WINDOW *window;
	bool is_unicode;
	attr_t inks[INK_COUNT];
};

struct colors {
	short foreground, background;
};

/* Those of the rich palette read on a light background as well as on a dark one. */
static const struct {
	struct colors basic, rich;
	attr_t with_color, without_color;
} INKS[INK_COUNT] = {
	[INK_PLAIN] = { { DEFAULT_COLOR, DEFAULT_COLOR }, { DEFAULT_COLOR, DEFAULT_COLOR } },
	[INK_STRONG] = { { DEFAULT_COLOR, DEFAULT_COLOR },
			 { DEFAULT_COLOR, DEFAULT_COLOR },
			 A_BOLD,
			 A_BOLD },
	[INK_FAINT] = { { DEFAULT_COLOR, DEFAULT_COLOR }, { 244, DEFAULT_COLOR } },
	[INK_HOT] = { { COLOR_RED, DEFAULT_COLOR }, { 203, DEFAULT_COLOR }, A_NORMAL, A_BOLD },
	[INK_WARM] = { { COLOR_GREEN, DEFAULT_COLOR }, { 71, DEFAULT_COLOR } },
	[INK_ACCENT] = { { COLOR_CYAN, DEFAULT_COLOR }, { 32, DEFAULT_COLOR }, A_BOLD, A_BOLD },
	[INK_KERNEL] = { { COLOR_MAGENTA, DEFAULT_COLOR }, { 134, DEFAULT_COLOR } },
	[INK_WARNING] = { { COLOR_YELLOW, DEFAULT_COLOR }, { 172, DEFAULT_COLOR }, A_BOLD, A_BOLD },
	[INK_TITLE] = { { COLOR_WHITE, COLOR_BLUE }, { 254, 24 }, A_NORMAL, A_REVERSE },
	[INK_TITLE_STRONG] = { { COLOR_WHITE, COLOR_BLUE },
			       { 231, 24 },
			       A_BOLD,
			       A_REVERSE | A_BOLD },
	[INK_TITLE_FILTER] = { { COLOR_YELLOW, COLOR_BLUE },
			       { 222, 24 },
			       A_BOLD,
			       A_REVERSE | A_BOLD },
	[INK_TITLE_ALERT] = { { COLOR_BLACK, COLOR_YELLOW }, { 16, 214 }, A_NORMAL, A_BOLD },
	[INK_SELECTED] = { { COLOR_BLACK, COLOR_CYAN }, { 231, 239 }, A_NORMAL, A_REVERSE },
	[INK_SELECTED_BAR] = { { COLOR_BLACK, COLOR_CYAN }, { 222, 239 } },
};

/* Those that end a program, other than those which dispatch() and interrupt.h catch. */
static const int FATAL_SIGNALS[] = { SIGQUIT, SIGILL,  SIGTRAP,	  SIGABRT, SIGFPE,  SIGSEGV,
				     SIGUSR1, SIGUSR2, SIGPIPE,	  SIGALRM, SIGXCPU, SIGSYS,
				     SIGPROF, SIGIO,   SIGVTALRM, SIGPWR };

bool terminal__is_capable(void)
{
	int status = 0;

	if (setupterm(NULL, STDOUT_FILENO, &status) != OK)
		return false;

	const bool can_place_cursor = cursor_address;

	del_curterm(cur_term);
	return can_place_cursor;
}

static void restore(void)
{
	if (stdscr && !isendwin())
		endwin();
}

/* endwin() is not safe in a handler, but the program is lost anyway and the shell is not. */
static void restore_and_die(int number)
{
	restore();
	raise(number);
}

static void guard_exits(void)
{
	const struct sigaction action = { .sa_handler = restore_and_die, .sa_flags = SA_RESETHAND };

	for (size_t i = 0; i < ARRAY_SIZE(FATAL_SIGNALS); i++) {
		struct sigaction before;

		if (sigaction(FATAL_SIGNALS[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
			sigaction(FATAL_SIGNALS[i], &action, NULL);
	}
	atexit(restore);
	at_quick_exit(restore);
}

/* A resize is let in only while the program sleeps, so that it never sleeps through one. */
static void mask_resizes(int how)
{
	sigset_t resize;

	sigemptyset(&resize);
	sigaddset(&resize, SIGWINCH);
	pthread_sigmask(how, &resize, NULL);
}

static void mix_inks(struct terminal *terminal, bool color)
{
	color = color && has_colors() && start_color() == OK && use_default_colors() == OK;
	for (int ink = 0; ink < INK_COUNT; ink++) {
		const struct colors colors =
			COLORS == RICH_PALETTE ? INKS[ink].rich : INKS[ink].basic;
		const short pair = (short)(ink + 1);

		if (color && init_pair(pair, colors.foreground, colors.background) == OK)
			terminal->inks[ink] = COLOR_PAIR(pair) | INKS[ink].with_color;
		else
			terminal->inks[ink] = INKS[ink].without_color;
	}
}

struct error *terminal__open(bool color, struct terminal **opened)
{
	SCREEN *screen = newterm(NULL, stdout, stdin);

	if (!screen)
		return error__hint(error__new("cannot set up the terminal"), "use --stdio");

	struct terminal *terminal = xmalloc(sizeof(*terminal));

	*terminal = (struct terminal){ screen, stdscr, strcmp(nl_langinfo(CODESET), "UTF-8") == 0 };
	guard_exits();
	mask_resizes(SIG_BLOCK);
	cbreak();
	noecho();
	curs_set(0);
	set_escdelay(ESCAPE_DELAY_MS);
	typeahead(-1);
	keypad(terminal->window, true);
	nodelay(terminal->window, true);
	mouseinterval(0);
	mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
	mix_inks(terminal, color);
	*opened = terminal;
	return NULL;
}

void terminal__close(struct terminal *terminal)
{
	if (!terminal)
		return;
	restore();
	delscreen(terminal->screen);
	mask_resizes(SIG_UNBLOCK);
	free(terminal);
}

static struct input read_mouse(void)
{
	MEVENT event;

	if (getmouse(&event) != OK)
		return (struct input){ INPUT_OTHER };
	if (event.bstate & (BUTTON4_PRESSED | BUTTON5_PRESSED))
		return (struct input){ event.bstate & BUTTON4_PRESSED ? INPUT_WHEEL_UP
								      : INPUT_WHEEL_DOWN };
	return (struct input){ event.bstate & BUTTON1_PRESSED ? INPUT_CLICK : INPUT_OTHER,
			       event.y };
}

struct input terminal__read(struct terminal *terminal)
{
	static const struct {
		int key, code;
	} KEYS[] = {
		{ ERR, INPUT_NONE },
		{ KEY_UP, INPUT_UP },
		{ KEY_DOWN, INPUT_DOWN },
		{ KEY_LEFT, INPUT_LEFT },
		{ KEY_RIGHT, INPUT_RIGHT },
		{ KEY_PPAGE, INPUT_PAGE_UP },
		{ KEY_NPAGE, INPUT_PAGE_DOWN },
		{ KEY_HOME, INPUT_HOME },
		{ KEY_END, INPUT_END },
		{ KEY_BTAB, INPUT_BACK_TAB },
		{ KEY_ENTER, INPUT_ENTER },
		{ KEY_BACKSPACE, INPUT_BACKSPACE },
		{ '\b', INPUT_BACKSPACE },
		{ '\0', INPUT_OTHER },
		{ INPUT_CONTROL('L'), INPUT_OTHER },
	};
	const int key = wgetch(terminal->window);

	if (key == KEY_MOUSE)
		return read_mouse();
	if (key == INPUT_CONTROL('L'))
		clearok(terminal->window, true);
	for (size_t i = 0; i < ARRAY_SIZE(KEYS); i++) {
		if (KEYS[i].key == key)
			return (struct input){ KEYS[i].code };
	}
	return (struct input){ key < KEY_CODE_YES ? key : INPUT_OTHER };
}

struct terminal_size terminal__size(const struct terminal *terminal)
{
	return (struct terminal_size){ getmaxy(terminal->window), getmaxx(terminal->window) };
}

bool terminal__is_unicode(const struct terminal *terminal)
{
	return terminal->is_unicode;
}

void terminal__begin(struct terminal *terminal)
{
	werase(terminal->window);
}

int terminal__write(struct terminal *terminal, int row, int column, int end, enum ink ink,
		    const char *text)
{
	if (wmove(terminal->window, row, column) != OK)
		return column;
	wattrset(terminal->window, terminal->inks[ink]);
	for (struct glyph glyph; (glyph = glyph__at(text)).size && column + glyph.width <= end;) {
		const wchar_t character = glyph.character < L' ' ? L' ' : glyph.character;

		waddnwstr(terminal->window, &character, 1);
		text += glyph.size;
		column += glyph.width;
	}
	return column;
}

void terminal__show(struct terminal *terminal)
{
	wrefresh(terminal->window);
}
