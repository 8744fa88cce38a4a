#include "util/base/work_queue.h"

#include "util/base/helper_thread.h"
#include "util/base/lock.h"

/* NULL once the queue is closed and empty. */
static struct work *take_next(struct work_queue *queue)
{
	LOCKED(&queue->lock);

	while (!queue->first && !queue->is_closing)
		pthread_cond_wait(&queue->changed, &queue->lock);

	struct work *work = queue->first;

	queue->first = work ? work->next : NULL;
	return work;
}

static void run(struct work_queue *queue, struct work *work)
{
	work->run(work);

	LOCKED(&queue->lock);

	work->is_done = true;
	pthread_cond_broadcast(&queue->changed);
}

static void *work_until_closed(void *argument)
{
	for (struct work *work; (work = take_next(argument));)
		run(argument, work);
	return NULL;
}

void work_queue__add(struct work_queue *queue, struct work *work)
{
	work->next = NULL;
	work->is_done = false;
	if (!queue->has_thread)
		queue->has_thread = helper_thread__start(&queue->thread, work_until_closed, queue);
	if (!queue->has_thread) {
		run(queue, work);
		return;
	}

	LOCKED(&queue->lock);

	*(queue->first ? &queue->last->next : &queue->first) = work;
	queue->last = work;
	pthread_cond_broadcast(&queue->changed);
}

void work_queue__await(struct work_queue *queue, const struct work *work)
{
	LOCKED(&queue->lock);

	while (!work->is_done)
		pthread_cond_wait(&queue->changed, &queue->lock);
}

void work_queue__deinit(struct work_queue *queue)
{
	if (!queue->has_thread)
		return;
	pthread_mutex_lock(&queue->lock);
	queue->is_closing = true;
	pthread_cond_broadcast(&queue->changed);
	pthread_mutex_unlock(&queue->lock);
	pthread_join(queue->thread, NULL);
	queue->has_thread = false;
}
