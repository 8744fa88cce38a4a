#include "util/data/read/window.h"

#include <sys/mman.h>
#include <sys/stat.h>

void window__make_room(struct window *window, struct ordering *ordering)
{
	if (window->batch && !window->batch->is_mapped &&
	    BATCH_CAPACITY - window->scanned > UINT16_MAX)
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

/* Mapped bytes could change after they were checked, so nobody else may be able to write them. */
static bool is_safe_to_map(const struct input *input, uint64_t end)
{
	struct stat status;

	return input->seekable && end <= input->end && fstat(input->fd, &status) == 0 &&
	       end <= (uint64_t)status.st_size && !(status.st_mode & (S_IWGRP | S_IWOTH)) &&
	       (status.st_uid == 0 || status.st_uid == geteuid());
}

bool window__map(struct window *window, struct ordering *ordering, struct input *input)
{
	const uint64_t next = input->position - window__unscanned(window);
	const uint64_t start = next - next % getpagesize();
	const uint64_t end = start + MAPPED_CAPACITY;

	if (!is_safe_to_map(input, end))
		return false;

	void *mapping = mmap(NULL, MAPPED_CAPACITY, PROT_READ, MAP_PRIVATE | MAP_POPULATE,
			     input->fd, (off_t)start);

	if (mapping == MAP_FAILED)
		return false;
	ordering__release_batch(ordering, window->batch);
	*window = (struct window){ ordering__mapped_batch(ordering, mapping), next - start,
				   MAPPED_CAPACITY };
	input->position = end;
	return true;
}
