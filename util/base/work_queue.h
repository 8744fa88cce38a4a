/*
 * Work that is done in order on a thread in the background, which starts with the first. One thread
 * adds the work, and any may wait for it.
 */
#pragma once

#include <pthread.h>
#include <stdbool.h>

/* Embed one. It belongs to the queue until it is done. */
struct work {
	void (*run)(struct work *work);
	struct work *next;
	_Atomic bool is_done;
};

struct work_queue {
	pthread_mutex_t lock;
	pthread_cond_t changed;
	struct work *first, *last;
	pthread_t thread;
	bool has_thread, is_closing;
};

#define WORK_QUEUE_EMPTY                                                                           \
	((struct work_queue){ PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER })
/* Waits for all that is left. */
void work_queue__deinit(struct work_queue *queue);

/* If no thread can be had, the work is done at once. */
void work_queue__add(struct work_queue *queue, struct work *work);
void work_queue__await(struct work_queue *queue, const struct work *work);
