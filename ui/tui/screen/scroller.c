#include "ui/tui/screen/scroller.h"

#include "util/base/macros.h"

enum { WHEEL_LINES = 3 };

static size_t page(const struct scroller *scroller)
{
	return MAX(scroller->height, 1);
}

static size_t stepped(size_t from, ptrdiff_t step, size_t most)
{
	return step < 0 && (size_t)-step > from ? 0 : MIN(from + step, most);
}

static size_t last_top(const struct scroller *scroller)
{
	return scroller->count - MIN(scroller->count, page(scroller));
}

void scroller__move_to(struct scroller *scroller, size_t index)
{
	const size_t cursor = MIN(index, MAX(scroller->count, 1) - 1);

	scroller->cursor = cursor;
	scroller->top = MIN(scroller->top, MIN(cursor, last_top(scroller)));
	if (cursor >= scroller->top + page(scroller))
		scroller->top = cursor - page(scroller) + 1;
}

void scroller__jump_to(struct scroller *scroller, size_t index)
{
	if (index < scroller->top || index >= scroller__bottom(scroller))
		scroller->top = index - MIN(index, page(scroller) / 2);
	scroller__move_to(scroller, index);
}

void scroller__set_count(struct scroller *scroller, size_t count)
{
	scroller->count = count;
	scroller__move_to(scroller, scroller->cursor);
}

void scroller__set_window(struct scroller *scroller, int first_row, int height)
{
	scroller->first_row = first_row;
	scroller->height = MAX(height, 0);
	scroller__move_to(scroller, scroller->cursor);
}

size_t scroller__bottom(const struct scroller *scroller)
{
	return MIN(scroller->top + scroller->height, scroller->count);
}

static void move(struct scroller *scroller, ptrdiff_t step, bool with_window)
{
	if (with_window || scroller->has_no_cursor)
		scroller->top = stepped(scroller->top, step, last_top(scroller));
	scroller__move_to(scroller, scroller->has_no_cursor
					    ? scroller->top
					    : stepped(scroller->cursor, step, scroller->count));
}

static void click(struct scroller *scroller, int row)
{
	const size_t index = scroller->top + row - scroller->first_row;

	if (row >= scroller->first_row && index < scroller__bottom(scroller))
		scroller__move_to(scroller, index);
}

bool scroller__handle(struct scroller *scroller, struct input input)
{
	const ptrdiff_t lines = page(scroller), all = scroller->count;
	const struct {
		int code, other_code;
		ptrdiff_t step;
		bool with_window;
	} moves[] = {
		{ INPUT_UP, 'k', -1, false },
		{ INPUT_DOWN, 'j', 1, false },
		{ INPUT_PAGE_UP, 'b', -lines, true },
		{ INPUT_PAGE_DOWN, ' ', lines, true },
		{ INPUT_HOME, '<', -all, false },
		{ INPUT_END, '>', all, false },
		{ INPUT_WHEEL_UP, INPUT_CONTROL('Y'), -WHEEL_LINES, true },
		{ INPUT_WHEEL_DOWN, INPUT_CONTROL('E'), WHEEL_LINES, true },
	};

	for (size_t i = 0; i < ARRAY_SIZE(moves); i++) {
		if (input.code == moves[i].code || input.code == moves[i].other_code) {
			move(scroller, moves[i].step, moves[i].with_window);
			return true;
		}
	}
	if (input.code == INPUT_CLICK)
		click(scroller, input.row);
	return input.code == INPUT_CLICK;
}
