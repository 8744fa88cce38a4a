#include "util/data/window.h"

/* Goes on in another batch, with the unscanned bytes placed so that they end at 'end'. */
static void move_to(struct window *window, struct ordering *ordering, struct batch *batch,
		    size_t end)
{
	const size_t left = window__unscanned(window);

	if (left)
		memcpy(batch->bytes + end - left, window__next_bytes(window), left);
	ordering__release_batch(ordering, window->batch);
	*window = (struct window){ batch, end - left, end };
}

void window__make_room(struct window *window, struct ordering *ordering)
{
	if (!window->batch || BATCH_CAPACITY - window->scanned <= UINT16_MAX)
		move_to(window, ordering, ordering__new_batch(ordering), window__unscanned(window));
}

struct error *window__fill(struct window *window, struct ordering *ordering, struct input *input,
			   struct read_ahead *ahead, ssize_t *got)
{
	if (ahead) {
		struct batch *batch = NULL;
		struct error *error = read_ahead__next(ahead, &batch, got);

		move_to(window, ordering, batch, READ_AHEAD_HEADROOM);
		TRY(error);
		input->position += *got;
	} else {
		window__make_room(window, ordering);
		TRY(input__read(input, window->batch->bytes + window->filled,
				BATCH_CAPACITY - window->filled, got));
	}
	window->filled += MAX(*got, 0);
	return NULL;
}
