#include "util/data/window.h"

void window__make_room(struct window *window, struct ordering *ordering)
{
	if (window->batch && BATCH_CAPACITY - window->scanned > UINT16_MAX)
		return;

	const struct window next = { ordering__new_batch(ordering), 0, window__unscanned(window) };

	if (next.filled)
		memcpy(next.batch->bytes, window__next_bytes(window), next.filled);
	ordering__release_batch(ordering, window->batch);
	*window = next;
}

struct error *window__fill(struct window *window, struct ordering *ordering, struct input *input,
			   ssize_t *got)
{
	window__make_room(window, ordering);
	TRY(input__read(input, window->batch->bytes + window->filled,
			BATCH_CAPACITY - window->filled, got));
	window->filled += MAX(*got, 0);
	return NULL;
}
