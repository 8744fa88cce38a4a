#include "ui/tui/actions.h"

#define ACTION(name) void name(struct browser *browser, int key __attribute__((unused)))

enum { PANEL_MARGINS = 8, NARROWEST_TEXT = 10 };

static void explain_missing_calls(struct browser *browser)
{
	if (recording__has_stacks(browser->tally->session->recording))
		browser__notify(browser, "this view has no call graphs");
	else
		browser__notify(browser, "there are no call graphs: %s with -g",
				browser->live ? "start" : "record");
}

static void set_fold(struct browser *browser, enum fold fold)
{
	const struct outline_line *line = browser__line(browser);

	if (line && line->fold != FOLD_NONE) {
		outline__set_fold(&browser->outline, line, fold);
		browser__update_outline(browser);
	} else if (!browser->outline_options.has_calls) {
		explain_missing_calls(browser);
	}
}

static bool is_open(const struct outline_line *line)
{
	return line && line->fold == FOLD_OPEN;
}

ACTION(action__toggle_fold)
{
	set_fold(browser, is_open(browser__line(browser)) ? FOLD_CLOSED : FOLD_OPEN);
}

ACTION(action__open_fold)
{
	if (is_open(browser__line(browser)))
		scroller__move_to(&browser->scroller, browser->scroller.cursor + 1);
	else
		set_fold(browser, FOLD_OPEN);
}

ACTION(action__close_fold)
{
	const struct outline_line *line = browser__line(browser);

	if (is_open(line))
		set_fold(browser, FOLD_CLOSED);
	else if (line && line->parent != ID_NONE)
		scroller__move_to(&browser->scroller, line->parent);
	else
		action__back(browser, key);
}

ACTION(action__open_below)
{
	const size_t lines_before = browser->outline.lines.count;

	set_fold(browser, FOLD_ALL_OPEN);
	if (browser->outline.lines.count == lines_before)
		set_fold(browser, FOLD_CLOSED);
}

ACTION(action__fold_all)
{
	if (!browser->outline_options.has_calls && !browser->keys.hierarchy) {
		explain_missing_calls(browser);
		return;
	}
	outline__set_all(&browser->outline, key == 'E');
	browser__update_outline(browser);
}

ACTION(action__flip_calls)
{
	enum call_order *order = &browser->outline_options.tree.order;

	if (!browser->outline_options.has_calls) {
		explain_missing_calls(browser);
		return;
	}
	*order = *order == CALL_ORDER_CALLER ? CALL_ORDER_CALLEE : CALL_ORDER_CALLER;
	browser__update_outline(browser);
}

ACTION(action__toggle_children)
{
	struct hist_keys_request request = browser->keys;

	request.children = !request.children;
	request.hierarchy = false;
	if (browser->tally->options.stacks)
		browser__complain(browser, browser__set_keys(browser, request));
	else
		explain_missing_calls(browser);
}

ACTION(action__toggle_hierarchy)
{
	struct hist_keys_request request = browser->keys;

	request.hierarchy = !request.hierarchy;
	request.children = false;
	browser__complain(browser, browser__set_keys(browser, request));
}

ACTION(action__toggle_relative)
{
	browser->view_options.relative = !browser->view_options.relative;
	browser__update_view(browser);
	browser__notify(browser, "shares are of %s",
			browser->view_options.relative ? "what passes the filters and zooms"
						       : "all samples");
}

ACTION(action__hide_mode)
{
	struct hist_view_options *options = &browser->view_options;
	bool *is_hidden = key == 'K' ? &options->hide_kernel : &options->hide_user;

	*is_hidden = !*is_hidden;
	browser__update_view(browser);
}

ACTION(action__switch_event)
{
	if (!browser__switch_event(browser, key == INPUT_BACK_TAB))
		browser__notify(browser, "there is no other event");
}

static const struct attribute *zoom_attribute(int key)
{
	switch (key) {
	case 't':
		return attribute__get(ATTRIBUTE_TID);
	case 'u':
		return attribute__get(ATTRIBUTE_USER);
	case 'g':
		return attribute__get(ATTRIBUTE_CGROUP);
	default:
		return attribute__get(ATTRIBUTE_DSO);
	}
}

static void offer_zooms(struct browser *browser)
{
	const struct hists *hists = browser__hists(browser);
	const double total = MAX(hists__total(hists, 0), 1);

	panel__open(&browser->panel, PANEL_ZOOMS, "Zoom into");
	vector__for_each (choice, &browser->zoom_choices) {
		AUTO_FREE char *share = xasprintf("%6.2f%%", 100 * (double)choice->period / total);

		panel__add(&browser->panel, share, choice->label->text);
	}
}

ACTION(action__zoom)
{
	const struct attribute *attribute = zoom_attribute(key);
	const struct outline_line *line = browser__line(browser);

	if (browser__zoom_out(browser, attribute) || !line)
		return;
	if (!browser__counts_by(browser, attribute)) {
		browser__notify(browser, "these samples have no %s: %s with %s", attribute->name,
				browser->live ? "start" : "record", attribute->record_flag);
		return;
	}
	zoom_choices__find(&browser->zoom_choices, line->row, attribute);
	if (browser->zoom_choices.count == 1)
		browser__zoom_in(browser, &browser->zoom_choices.items[0]);
	else
		offer_zooms(browser);
}

ACTION(action__focus)
{
	const struct outline_line *line = browser__line(browser);
	const frame_id frame = line ? browser__function(browser, line) : ID_NONE;
	const struct name *name =
		frame == ID_NONE
			? NULL
			: frames__symbol_name(&browser->tally->session->resolver.frames, frame);
	struct hist_view_options *options = &browser->view_options;

	if (!name) {
		browser__notify(browser, "this row is not a function with a name");
	} else if (options->focus_count == ARRAY_SIZE(options->foci)) {
		browser__notify(
			browser,
			"no more functions can be focused on or ignored; Esc undoes the last");
	} else {
		options->foci[options->focus_count++] = (struct hist_focus){ name, key == 'I' };
		browser__update_view(browser);
	}
}

ACTION(action__back)
{
	if (*browser->search) {
		browser__search(browser, "");
	} else if (browser->view_options.focus_count) {
		browser->view_options.focus_count--;
		browser__update_view(browser);
	} else if (!browser__zoom_out(browser, NULL) && key == INPUT_ESCAPE) {
		browser__notify(browser, "there is no search or zoom to leave; q quits");
	}
}

ACTION(action__annotate)
{
	const struct outline_line *line = browser__line(browser);

	if (!line)
		return;

	const frame_id frame = browser__function(browser, line);

	if (frame == ID_NONE)
		browser__notify(browser, "this row is not one function: sort by symbol");
	else
		browser__complain(browser,
				  code_view__open(&browser->code, line->row->hists, frame));
}

ACTION(action__ask_search)
{
	prompt__open(&browser->prompt, PROMPT_SEARCH, "Search",
		     "shows the rows that hold this text; Enter keeps it, Esc drops it");
	browser__search(browser, "");
}

ACTION(action__ask_sort)
{
	prompt__open(&browser->prompt, PROMPT_SORT, "Sort by",
		     "one or more of: comm, pid, dso, symbol, srcline, cpu, user, cgroup, "
		     "container, cmdline");
}

ACTION(action__visit_hot)
{
	code_view__visit_hot(&browser->code, key == INPUT_BACK_TAB);
}

ACTION(action__follow_jump)
{
	if (!code_view__follow_jump(&browser->code))
		browser__notify(browser, "this is no jump within the function");
}

ACTION(action__leave_code)
{
	if (key != INPUT_LEFT || !code_view__go_back(&browser->code))
		code_view__close(&browser->code);
}

ACTION(action__toggle_source)
{
	code_view__toggle_source(&browser->code);
}

ACTION(action__ask_find)
{
	prompt__open(&browser->prompt, PROMPT_FIND, "Find", "n then finds the next");
}

ACTION(action__find_next)
{
	if (!*browser->sought)
		action__ask_find(browser, key);
	else if (!code_view__find(&browser->code, browser->sought))
		browser__notify(browser, "no line holds '%s'", browser->sought);
}

ACTION(action__freeze)
{
	browser->live->is_frozen = !browser->live->is_frozen;
}

ACTION(action__zero)
{
	struct live_controls *live = browser->live;

	if (key == 'z') {
		live->wants_zero = true;
		live->is_frozen = false;
		return;
	}
	live->zeroes = !live->zeroes;
	browser__notify(browser, live->zeroes ? "each refresh shows only its own samples"
					      : "old samples decay");
}

ACTION(action__ask_delay)
{
	prompt__open(&browser->prompt, PROMPT_DELAY, "Delay",
		     "the seconds between refreshes, such as 5 or 0.5");
}

ACTION(action__show_messages)
{
	if (!browser->messages.length) {
		browser__notify(browser, "there are no warnings");
		return;
	}
	panel__open(&browser->panel, PANEL_TEXT, "Warnings");
	panel__add_wrapped(&browser->panel, output__string(&browser->messages),
			   MAX(browser->width - PANEL_MARGINS, NARROWEST_TEXT));
	browser->unread_warnings = 0;
}

ACTION(action__quit)
{
	browser->is_done = true;
}

void action__answer_prompt(struct browser *browser, enum prompt_outcome outcome)
{
	const struct prompt prompt = browser->prompt;

	if (outcome != PROMPT_EDITING)
		browser->prompt.purpose = PROMPT_CLOSED;
	if (prompt.purpose == PROMPT_SEARCH)
		browser__search(browser, outcome == PROMPT_CANCELLED ? "" : prompt.text);
	if (outcome != PROMPT_ACCEPTED || !prompt.length)
		return;
	if (prompt.purpose == PROMPT_SORT) {
		browser__complain(browser, browser__sort_by(browser, prompt.text));
	} else if (prompt.purpose == PROMPT_DELAY) {
		browser__complain(browser, live_controls__set_delay(browser->live, prompt.text));
	} else if (prompt.purpose == PROMPT_FIND) {
		memcpy(browser->sought, prompt.text, sizeof(browser->sought));
		action__find_next(browser, INPUT_ENTER);
	}
}
