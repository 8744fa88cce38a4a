#include "ui/tui/bindings.h"

#include "ui/tui/actions.h"

enum place {
	IN_PROFILE = 1 << 0,
	IN_CODE = 1 << 1,
	ANYWHERE = IN_PROFILE | IN_CODE,
	/* Further conditions. */
	IF_LIVE = 1 << 2,
	IF_CALLS = 1 << 3, /* this one keeps a key out of the hints only */
	IN_MENU = 1 << 4,
};

struct binding {
	unsigned int places;
	int key, other_key;
	browser_action *run; /* NULL for what the scroller does */
	const char *label, *help;
	struct key_hint hint; /* may be left out */
};

static browser_action show_help, show_menu, toggle_or_show_menu;

static const struct binding BINDINGS[] = {
	{ ANYWHERE, '?', 'h', show_help, "?", "show these keys", { "?", "help" } },
	{ IN_PROFILE, 'q', 0, action__quit, "q", "leave", { "q", "quit" } },
	{ IN_CODE,
	  'q',
	  INPUT_ESCAPE,
	  action__leave_code,
	  "q",
	  "back to the profile",
	  { "q", "back" } },
	{ ANYWHERE, 0, 0, NULL, "Up Down k j", "move; so do the mouse and its wheel" },
	{ ANYWHERE, 0, 0, NULL, "PgUp PgDn", "turn a page; Home and End go to the ends" },

	{ IN_PROFILE,
	  '/',
	  0,
	  action__ask_search,
	  "/",
	  "show only the rows that hold a text",
	  { "/", "search" } },
	{ IN_PROFILE, 's', 0, action__ask_sort, "s", "change the sort keys", { "s", "sort" } },
	{ IN_PROFILE | IF_CALLS,
	  '+',
	  '-',
	  action__toggle_fold,
	  "+",
	  "open or close a line",
	  { "+", "open" } },
	{ IN_PROFILE, INPUT_RIGHT, 0, action__open_fold, "Right", "open a line" },
	{ IN_PROFILE, INPUT_LEFT, 0, action__close_fold, "Left", "close a line, or go back" },
	{ IN_PROFILE, 'e', 0, action__open_below, "e", "open or close all below a line" },
	{ IN_PROFILE, 'E', 'C', action__fold_all, "E C", "open, or close, everything" },
	{ IN_PROFILE | IF_CALLS,
	  'c',
	  0,
	  action__flip_calls,
	  "c",
	  "show callers, or callees",
	  { "c", "callers/callees" } },
	{ IN_PROFILE, 'S', 0, action__toggle_children, "S", "order by self, or by children" },
	{ IN_PROFILE, 'H', 0, action__toggle_hierarchy, "H", "nest the rows by key, or list them" },
	{ IN_PROFILE, INPUT_TAB, INPUT_BACK_TAB, action__switch_event, "Tab",
	  "show the next event" },
	{ IN_PROFILE | IN_MENU,
	  'a',
	  0,
	  action__annotate,
	  "a",
	  "annotate the function",
	  { "a", "annotate" } },
	{ IN_PROFILE | IN_MENU,
	  't',
	  0,
	  action__zoom,
	  "t",
	  "zoom into or out of a thread",
	  { "t d u g", "zoom" } },
	{ IN_PROFILE | IN_MENU, 'd', 0, action__zoom, "d", "zoom into or out of a DSO" },
	{ IN_PROFILE | IN_MENU, 'u', 0, action__zoom, "u", "zoom into or out of a user" },
	{ IN_PROFILE | IN_MENU, 'g', 0, action__zoom, "g", "zoom into or out of a cgroup" },
	{ IN_PROFILE | IN_MENU, 'F', 0, action__focus, "F",
	  "keep the stacks through the function" },
	{ IN_PROFILE | IN_MENU, 'I', 0, action__focus, "I",
	  "drop the stacks through the function" },
	{ IN_PROFILE, INPUT_ESCAPE, 0, action__back, "Esc", "leave the search, a focus or a zoom" },
	{ IN_PROFILE, 'K', 'U', action__hide_mode, "K U",
	  "hide or show the kernel, or user space" },
	{ IN_PROFILE, '%', 0, action__toggle_relative, "%", "shares of all, or of what is shown" },
	{ IN_PROFILE, 'm', 0, show_menu, "m", "list what can be done with a row" },
	{ IN_PROFILE, INPUT_ENTER, 0, toggle_or_show_menu, "Enter",
	  "as +, or as m if nothing opens" },

	{ IN_CODE,
	  INPUT_TAB,
	  INPUT_BACK_TAB,
	  action__visit_hot,
	  "Tab",
	  "go to the next hottest instruction",
	  { "Tab", "next hottest" } },
	{ IN_CODE,
	  INPUT_ENTER,
	  INPUT_RIGHT,
	  action__follow_jump,
	  "Enter",
	  "follow a jump",
	  { "Enter", "follow jump" } },
	{ IN_CODE, INPUT_LEFT, 0, action__leave_code, "Left", "return from a jump, or go back" },
	{ IN_CODE,
	  's',
	  0,
	  action__toggle_source,
	  "s",
	  "hide or show the source",
	  { "s", "source" } },
	{ IN_CODE, '/', 0, action__ask_find, "/", "find a text", { "/", "find" } },
	{ IN_CODE, 'n', 0, action__find_next, "n", "find it again" },

	{ ANYWHERE | IF_LIVE, 'f', 0, action__freeze, "f", "freeze, or go on", { "f", "freeze" } },
	{ ANYWHERE | IF_LIVE, 'z', 0, action__zero, "z", "forget all samples", { "z", "zero" } },
	{ ANYWHERE | IF_LIVE, 'Z', 0, action__zero, "Z", "forget at each refresh, or decay" },
	{ ANYWHERE | IF_LIVE,
	  'D',
	  0,
	  action__ask_delay,
	  "D",
	  "change the delay",
	  { "D", "delay" } },
	{ ANYWHERE, 'w', 0, action__show_messages, "w", "read the warnings" },
	{},
};

static bool applies(const struct binding *binding, const struct browser *browser)
{
	return binding->places & (browser->code.annotation ? IN_CODE : IN_PROFILE) &&
	       (browser->live || !(binding->places & IF_LIVE));
}

static void list_bindings(struct browser *browser, unsigned int places)
{
	for (const struct binding *binding = BINDINGS; binding->places; binding++) {
		if (applies(binding, browser) && binding->places & places)
			panel__add(&browser->panel, binding->label, binding->help)->input_code =
				binding->key;
	}
}

static void show_help(struct browser *browser, int key __attribute__((unused)))
{
	panel__open(&browser->panel, PANEL_TEXT, "Keys");
	list_bindings(browser, ANYWHERE);
}

static void show_menu(struct browser *browser, int key __attribute__((unused)))
{
	panel__open(&browser->panel, PANEL_ACTIONS, "This row");
	list_bindings(browser, IN_MENU);
}

static void toggle_or_show_menu(struct browser *browser, int key)
{
	const struct outline_line *line = browser__line(browser);

	if (line && line->fold != FOLD_NONE)
		action__toggle_fold(browser, key);
	else
		show_menu(browser, key);
}

static void run_key(struct browser *browser, int key)
{
	for (const struct binding *binding = BINDINGS; binding->places; binding++) {
		if (applies(binding, browser) &&
		    (key == binding->key || key == binding->other_key)) {
			binding->run(browser, key);
			return;
		}
	}
	browser__notify(browser, "that key does nothing here; ? lists the keys");
}

static void handle_in_panel(struct browser *browser, struct input input)
{
	struct panel *panel = &browser->panel;

	if (scroller__handle(&panel->scroller, input))
		return;

	const enum panel_purpose purpose = panel->purpose;
	const size_t chosen = panel->scroller.cursor;
	const bool chooses = input.code == INPUT_ENTER || input.code == INPUT_RIGHT;
	const bool cancels =
		input.code == 'q' || input.code == INPUT_ESCAPE || input.code == INPUT_LEFT;
	const int key = chooses ? panel->lines.items[chosen].input_code : input.code;

	panel__close(panel);
	if (purpose == PANEL_ZOOMS && chooses)
		browser__zoom_in(browser, &browser->zoom_choices.items[chosen]);
	else if (purpose == PANEL_ACTIONS && !cancels)
		run_key(browser, key);
}

void bindings__handle(struct browser *browser, struct input input)
{
	struct scroller *scroller =
		browser->code.annotation ? &browser->code.scroller : &browser->scroller;

	if (input.code == INPUT_NONE || input.code == INPUT_OTHER)
		return;
	browser->notice.length = 0;
	if (browser->prompt.purpose)
		action__answer_prompt(browser, prompt__handle(&browser->prompt, input));
	else if (browser->panel.purpose)
		handle_in_panel(browser, input);
	else if (!scroller__handle(scroller, input))
		run_key(browser, input.code);
}

size_t bindings__hints(const struct browser *browser, struct key_hint *hints, size_t room)
{
	size_t count = 0;

	for (const struct binding *binding = BINDINGS; binding->places; binding++) {
		if (count < room && binding->hint.word && applies(binding, browser) &&
		    (browser->outline_options.has_calls || !(binding->places & IF_CALLS)))
			hints[count++] = binding->hint;
	}
	return count;
}
