#include "util/data/read_ahead.h"

#include "util/base/helper_thread.h"

enum { DEPTH = 8 };

struct slot {
	struct batch *batch;
	ssize_t got;
	struct error *error;
};

/* The thread fills slots in turn and never touches the ordering, which lends the batches. */
struct read_ahead {
	struct input input; /* the thread's own view */
	struct ordering *ordering;
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	struct slot slots[DEPTH];
	uint64_t filled, taken;
	bool stopping;
};

static void *fill_slots(void *argument)
{
	struct read_ahead *ahead = argument;

	pthread_mutex_lock(&ahead->lock);
	while (!ahead->stopping) {
		if (ahead->filled == ahead->taken + DEPTH) {
			pthread_cond_wait(&ahead->changed, &ahead->lock);
			continue;
		}

		struct slot *slot = &ahead->slots[ahead->filled % DEPTH];

		pthread_mutex_unlock(&ahead->lock);
		slot->error = input__read(&ahead->input, slot->batch->bytes + READ_AHEAD_HEADROOM,
					  BATCH_CAPACITY - READ_AHEAD_HEADROOM, &slot->got);
		pthread_mutex_lock(&ahead->lock);
		ahead->filled++;
		pthread_cond_signal(&ahead->changed);
	}
	pthread_mutex_unlock(&ahead->lock);
	return NULL;
}

static void free_slots(struct read_ahead *ahead)
{
	for (size_t i = 0; i < DEPTH; i++) {
		ordering__release_batch(ahead->ordering, ahead->slots[i].batch);
		error__delete(ahead->slots[i].error);
	}
	free(ahead);
}

struct read_ahead *read_ahead__new(const struct input *input, struct ordering *ordering)
{
	struct read_ahead *ahead = xmalloc(sizeof(*ahead));

	*ahead = (struct read_ahead){
		.input = *input,
		.ordering = ordering,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
	};
	for (size_t i = 0; i < DEPTH; i++)
		ahead->slots[i].batch = ordering__new_batch(ordering);
	if (helper_thread__start(&ahead->thread, fill_slots, ahead))
		return ahead;
	free_slots(ahead);
	return NULL;
}

void read_ahead__delete(struct read_ahead *ahead)
{
	if (!ahead)
		return;
	pthread_mutex_lock(&ahead->lock);
	ahead->stopping = true;
	pthread_cond_signal(&ahead->changed);
	pthread_mutex_unlock(&ahead->lock);
	pthread_join(ahead->thread, NULL);
	free_slots(ahead);
}

struct error *read_ahead__next(struct read_ahead *ahead, struct batch **batch, ssize_t *got)
{
	pthread_mutex_lock(&ahead->lock);
	while (ahead->filled == ahead->taken)
		pthread_cond_wait(&ahead->changed, &ahead->lock);

	struct slot *slot = &ahead->slots[ahead->taken++ % DEPTH];
	const struct slot full = *slot;

	*slot = (struct slot){ .batch = ordering__new_batch(ahead->ordering) };
	/* Waking the thread for several batches at once saves most of the wake-ups. */
	if (ahead->filled - ahead->taken <= DEPTH / 2)
		pthread_cond_signal(&ahead->changed);
	pthread_mutex_unlock(&ahead->lock);
	*batch = full.batch;
	*got = full.got;
	return full.error;
}
