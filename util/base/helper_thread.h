/* A thread for work in the background. It takes no signals, so they still wake the main loop. */
#pragma once

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

static inline bool helper_thread__start(pthread_t *thread, void *(*run)(void *), void *argument)
{
	pthread_attr_t attributes;
	sigset_t all;

	sigfillset(&all);
	sigdelset(&all, SIGBUS); /* its own fault, which would kill us if it were blocked */
	pthread_attr_init(&attributes);
	pthread_attr_setsigmask_np(&attributes, &all);

	const bool started = pthread_create(thread, &attributes, run, argument) == 0;

	pthread_attr_destroy(&attributes);
	return started;
}
