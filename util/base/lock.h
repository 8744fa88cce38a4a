/* LOCKED(&mutex) holds a mutex to the end of the scope. */
#pragma once

#include "util/base/macros.h"

#include <pthread.h>

static inline pthread_mutex_t *lock__take(pthread_mutex_t *mutex)
{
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
