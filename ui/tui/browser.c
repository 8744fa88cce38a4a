#include "ui/tui/browser.h"

#include "util/symbol/dso_sweep.h"

void browser__init(struct browser *browser, const struct tally *tally,
		   const struct hist_options *options, struct live_controls *live)
{
	const struct table_style *style = &options->style;

	*browser = (struct browser){
		.tally = tally,
		.style = style,
		.live = live,
		.keys = options->keys,
		.view_options = options->view,
		.outline_options = {
			.style = &style->columns,
			.percent_limit = style->percent_limit,
			.max_rows = style->max_rows,
			.search = browser->search,
			.has_calls = style->call_graph.form != CALL_GRAPH_HIDDEN,
			.tree = style->call_graph.tree,
		},
		.notice = OUTPUT_MEMORY,
		.messages = OUTPUT_MEMORY,
	};
	browser__reload(browser);
	if (!browser__offers_event(browser, 0))
		browser__switch_event(browser, false);
}

void browser__deinit(struct browser *browser)
{
	free(browser->typed_sort);
	free(browser->opening_note);
	hist_view__delete(browser->view);
	outline__deinit(&browser->outline);
	code_view__deinit(&browser->code);
	panel__close(&browser->panel);
	vector__deinit(&browser->zoom_choices);
	output__deinit(&browser->notice);
	output__deinit(&browser->messages);
}

const struct hists *browser__hists(const struct browser *browser)
{
	const struct hist_view *view = browser->view;

	return browser->event < view->hists.count ? &view->hists.items[browser->event] : NULL;
}

const struct outline_line *browser__line(const struct browser *browser)
{
	const struct outline *outline = &browser->outline;

	return outline->lines.count ? &outline->lines.items[browser->scroller.cursor] : NULL;
}

frame_id browser__function(const struct browser *browser, const struct outline_line *line)
{
	const struct hist_key *symbol =
		hist_keys__find(&browser->view_options.keys, ATTRIBUTE_SYMBOL);

	if (line->depth)
		return line->call.frame;
	return symbol && symbol->level <= line->row->level ? line->row->frame : ID_NONE;
}

/*
 * Puts the cursor on its old line, or else on the nearest one that held it. False if all of those
 * are gone. The old lines are asked for their identities alone: their view may be gone too.
 */
static bool rebuild_outline(struct browser *browser)
{
	struct outline *outline = &browser->outline;
	AUTO_VECTOR struct u64_vector trail = {};

	for (uint32_t line = browser->scroller.cursor; line < outline->lines.count;
	     line = outline->lines.items[line].parent)
		vector__push(&trail, outline->lines.items[line].identity);
	browser->outline_options.tree.starts_at_row = browser->view_options.children;
	outline__build(outline, browser__hists(browser), &browser->outline_options);
	scroller__set_count(&browser->scroller, outline->lines.count);
	vector__for_each (identity, &trail) {
		const uint32_t line = outline__find(outline, *identity);

		if (line != ID_NONE) {
			scroller__jump_to(&browser->scroller, line);
			return true;
		}
	}
	return false;
}

void browser__update_outline(struct browser *browser)
{
	if (!rebuild_outline(browser))
		scroller__move_to(&browser->scroller, 0);
}

static void replace_view(struct browser *browser)
{
	hist_view__delete(browser->view);
	browser->view = hist_view__new(browser->tally, &browser->view_options);
	if (browser->code.annotation)
		code_view__count(&browser->code, browser__hists(browser));
}

void browser__update_view(struct browser *browser)
{
	replace_view(browser);
	browser__update_outline(browser);
}

/* A program starts through functions that only call the next. Their last is where its work fans
 * out. */
static size_t first_telling_line(const struct browser *browser)
{
	enum { PART = 20 };
	const struct outline_line *lines = browser->outline.lines.items;
	size_t line = 0;

	if (!browser->view_options.children || !browser->outline.lines.count)
		return 0;

	const uint64_t whole = lines[0].row->counts[0].children;

	while (line + 1 < browser->outline.lines.count && !lines[line + 1].depth &&
	       lines[line].row->counts[0].period < whole / PART &&
	       lines[line + 1].row->counts[0].children > whole - whole / PART)
		line++;
	return line;
}

static void open_at_work(struct browser *browser)
{
	browser->scroller.top = browser->opening_line = first_telling_line(browser);
	scroller__move_to(&browser->scroller, browser->opening_line);
}

void browser__reload(struct browser *browser)
{
	const bool stays_on_top =
		browser->scroller.cursor == browser->opening_line && !browser->panel.purpose;

	replace_view(browser);
	rebuild_outline(browser);
	if (browser->tally->entries.count)
		free(STEAL(browser->opening_note));
	if (stays_on_top)
		open_at_work(browser);
}

static void mark_zoom(const struct browser *browser, struct hist_zoom zoom,
		      const struct name *label)
{
	attribute__mark(zoom.attribute, &browser->tally->session->names, zoom.value);
	name__mark(label);
}

void browser__sweep(struct browser *browser, struct live_profile *profile)
{
	struct annotation *code = browser->code.annotation;
	struct frames *frames = &profile->session->resolver.frames;
	const struct symbol function = code ? *code->symbol : (struct symbol){};

	for (uint32_t i = 0; i < browser->view_options.zoom_count; i++)
		mark_zoom(browser, browser->view_options.zooms[i], browser->zoom_labels[i]);
	for (uint32_t i = 0; i < browser->view_options.focus_count; i++)
		name__mark(browser->view_options.foci[i].name);
	if (browser->panel.purpose == PANEL_ZOOMS) {
		vector__for_each (choice, &browser->zoom_choices)
			mark_zoom(browser, choice->zoom, choice->label);
	}
	if (code) {
		dso__mark(code->dso);
		name__mark(code->name);
	}

	/* The symbol of a function without a name belongs to the frames. */
	const bool is_nameless = code && !*function.mangled;

	live_profile__sweep(profile, browser->view_options.filter);
	if (is_nameless)
		code->symbol = frames__bounds(frames, frames__add_offset(frames, code->dso,
									 PERF_RECORD_MISC_USER,
									 function.start));
	if (code && !code->symbol)
		code_view__close(&browser->code);
	browser__reload(browser);
}

bool browser__counts_by(const struct browser *browser, const struct attribute *attribute)
{
	vector__for_each (counted, &browser->tally->options.attributes) {
		if (*counted == attribute)
			return true;
	}
	return attribute->source == FROM_FRAME;
}

struct error *browser__set_keys(struct browser *browser, struct hist_keys_request request)
{
	struct hist_keys keys;

	TRY(hist_keys__parse(&keys, &request, browser->tally->session));
	for (uint32_t i = 0; i < keys.distinct.count; i++) {
		const struct attribute *attribute = keys.distinct.items[i].attribute;

		if (attribute && !browser__counts_by(browser, attribute))
			return error__hint(
				error__new("the samples were not counted by '%s'", attribute->name),
				"start again with '-s %s'", attribute->name);
	}
	browser->keys = request;
	browser->view_options.keys = keys;
	browser->view_options.children = request.children;
	browser->view_options.hierarchy = request.hierarchy;
	browser__update_view(browser);
	return NULL;
}

struct error *browser__sort_by(struct browser *browser, const char *text)
{
	AUTO_FREE char *sort = xstrdup(text);
	struct hist_keys_request request = browser->keys;

	request.sort = sort;
	request.fields = NULL;
	TRY(browser__set_keys(browser, request));
	free(browser->typed_sort);
	browser->typed_sort = STEAL(sort);
	open_at_work(browser);
	return NULL;
}

void browser__search(struct browser *browser, const char *text)
{
	AUTO_FREE char *copy = xstrdup(text);

	snprintf(browser->search, sizeof(browser->search), "%s", text__trim(copy));
	browser__update_outline(browser);
}

bool browser__offers_event(const struct browser *browser, uint32_t event)
{
	if (event >= browser->view->hists.count)
		return false;

	const struct hist_member *leader = &browser->view->hists.items[event].members.items[0];

	return leader->samples ||
	       (browser->view_options.keep_empty && !recorded_event__is_dummy(leader->event));
}

bool browser__switch_event(struct browser *browser, bool backwards)
{
	const uint32_t count = browser->view->hists.count;

	for (uint32_t step = 1; step < count; step++) {
		const uint32_t event = (browser->event + (backwards ? count - step : step)) % count;

		if (browser__offers_event(browser, event)) {
			browser->event = event;
			browser__update_outline(browser);
			open_at_work(browser);
			return true;
		}
	}
	return false;
}

void browser__zoom_in(struct browser *browser, const struct zoom_choice *choice)
{
	struct hist_view_options *options = &browser->view_options;

	browser->zoom_labels[options->zoom_count] = choice->label;
	options->zooms[options->zoom_count++] = choice->zoom;
	browser__update_view(browser);
}

bool browser__zoom_out(struct browser *browser, const struct attribute *attribute)
{
	struct hist_view_options *options = &browser->view_options;
	uint32_t end = options->zoom_count;

	while (end && attribute && options->zooms[end - 1].attribute != attribute)
		end--;
	if (!end)
		return false;
	for (; end < options->zoom_count; end++) {
		options->zooms[end - 1] = options->zooms[end];
		browser->zoom_labels[end - 1] = browser->zoom_labels[end];
	}
	options->zoom_count--;
	browser__update_view(browser);
	return true;
}

void browser__notify(struct browser *browser, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);

	AUTO_FREE char *text = xvasprintf(format, arguments);

	va_end(arguments);
	browser->notice.length = 0;
	output__escaped(&browser->notice, text);
}

void browser__complain(struct browser *browser, struct error *error)
{
	if (error && error->hint)
		browser__notify(browser, "%s: %s", error->message, error->hint);
	else if (error)
		browser__notify(browser, "%s", error->message);
	error__delete(error);
}

void browser__add_messages(struct browser *browser, const char *lines)
{
	CLEANUP(text_list__deinit) struct text_list list = {};

	output__text(&browser->messages, lines);
	text_list__split(&list, lines, "\n");
	vector__for_each (line, &list) {
		if (text__after(*line, "warning: ")) {
			if (!browser->unread_warnings++)
				browser__notify(browser, "%s", *line);
		} else if (!text__after(*line, "hint: ") && !browser->tally->entries.count) {
			free(browser->opening_note);
			browser->opening_note = xstrdup(*line);
		}
	}
}
