/* LOCKED(&mutex) holds a mutex to the end of the scope. */
#pragma once

#include "util/base/macros.h"

#include <pthread.h>

/* Most are held for less time than it takes to sleep and wake. */
static inline pthread_mutex_t *lock__take(pthread_mutex_t *mutex)
{
	enum { TRIES = 100 };

	for (int i = 0; i < TRIES; i++) {
		if (pthread_mutex_trylock(mutex) == 0)
			return mutex;
	}
	pthread_mutex_lock(mutex);
	return mutex;
}

static inline void lock__release(pthread_mutex_t **held)
{
	pthread_mutex_unlock(*held);
}

#define LOCKED(mutex)                                                                              \
	CLEANUP(lock__release)                                                                     \
	__attribute__((unused)) pthread_mutex_t *held_lock = lock__take(mutex)
