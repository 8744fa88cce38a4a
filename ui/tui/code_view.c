#include "ui/tui/code_view.h"

struct hot_line {
	uint32_t line;
	double percent;
};

void code_view__close(struct code_view *view)
{
	annotation__delete(STEAL(view->annotation));
	vector__deinit(&view->lines);
	vector__deinit(&view->jumps);
}

void code_view__deinit(struct code_view *view)
{
	code_view__close(view);
	source_text__deinit(&view->sources);
}

uint32_t code_view__current(const struct code_view *view)
{
	return view->lines.items[view->scroller.cursor];
}

double code_view__percent(const struct code_view *view, uint32_t line, uint32_t column)
{
	return annotation__percent(view->annotation, line, column, (struct annotation_basis){});
}

/* To a line of the annotation, or the next one that is shown. */
static void go_to(struct code_view *view, uint32_t line)
{
	size_t index = 0;

	while (index < view->lines.count && view->lines.items[index] < line)
		index++;
	scroller__jump_to(&view->scroller, index);
}

static void list_lines(struct code_view *view)
{
	view->lines.count = 0;
	for (uint32_t i = 0; i < view->annotation->lines.count; i++) {
		if (!view->hides_source || !view->annotation->lines.items[i].is_source)
			vector__push(&view->lines, i);
	}
	scroller__set_count(&view->scroller, view->lines.count);
}

void code_view__count(struct code_view *view, const struct hists *hists)
{
	OWNED(annotation_samples) samples = annotation_samples__new(hists);

	annotation__count(view->annotation, samples);
}

static int compare_hot_lines(const void *left_line, const void *right_line)
{
	const struct hot_line *left = left_line, *right = right_line;

	return COMPARE(right->percent, left->percent) ?: COMPARE(left->line, right->line);
}

/* From a line that has no samples, either way leads to the hottest. */
static void visit_hot_from(struct code_view *view, uint32_t from, bool backwards)
{
	AUTO_VECTOR VECTOR(struct hot_line) hot = {};
	size_t next = 0;

	vector__for_each (line, &view->annotation->instruction_lines) {
		if (code_view__percent(view, *line, 0) > 0)
			vector__push(&hot, (struct hot_line){ *line,
							      code_view__percent(view, *line, 0) });
	}
	vector__sort(&hot, compare_hot_lines);
	for (size_t i = 0; i < hot.count; i++) {
		if (hot.items[i].line == from)
			next = (i + (backwards ? hot.count - 1 : 1)) % hot.count;
	}
	if (hot.count)
		go_to(view, hot.items[next].line);
}

void code_view__visit_hot(struct code_view *view, bool backwards)
{
	visit_hot_from(view, code_view__current(view), backwards);
}

struct error *code_view__open(struct code_view *view, const struct hists *hists, frame_id frame)
{
	const struct annotation_options options = { .sources = &view->sources, .locations = true };
	OWNED(annotation) annotation = NULL;

	TRY(annotation__new(hists->view->session, frame, &options, &annotation));
	if (!annotation->instruction_lines.count)
		return error__new("'%s' has no instructions", annotation->name->raw);
	code_view__close(view);
	view->annotation = STEAL(annotation);
	view->scroller.cursor = view->scroller.top = 0;
	list_lines(view);
	code_view__count(view, hists);
	visit_hot_from(view, ID_NONE, false);
	return NULL;
}

void code_view__toggle_source(struct code_view *view)
{
	const uint32_t line = code_view__current(view);

	view->hides_source = !view->hides_source;
	list_lines(view);
	go_to(view, line);
}

bool code_view__follow_jump(struct code_view *view)
{
	const uint32_t from = code_view__current(view);
	const struct annotation_line *line = &view->annotation->lines.items[from];

	if (line->is_source || line->target_line == ID_NONE)
		return false;
	vector__push(&view->jumps, from);
	go_to(view, line->target_line);
	return true;
}

bool code_view__go_back(struct code_view *view)
{
	if (!view->jumps.count)
		return false;
	go_to(view, view->jumps.items[--view->jumps.count]);
	return true;
}

bool code_view__find(struct code_view *view, const char *text)
{
	for (size_t step = 1; step <= view->lines.count; step++) {
		const size_t index = (view->scroller.cursor + step) % view->lines.count;

		if (strcasestr(view->annotation->lines.items[view->lines.items[index]].text,
			       text)) {
			scroller__jump_to(&view->scroller, index);
			return true;
		}
	}
	return false;
}
