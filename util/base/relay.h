/*
 * Passes work from one thread to another through a ring of slots, which the caller keeps and the
 * relay only numbers. The sender fills a slot and sends it; the receiver holds each slot until it
 * asks for the next.
 */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

struct relay {
	pthread_mutex_t lock;
	pthread_cond_t changed;
	uint32_t slots;
	uint64_t sent, received, finished;
	bool closed;
};

#define RELAY(slots) ((struct relay){ PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, slots })

/* For the sender: waits for a slot to fill. False once the relay is closed. */
bool relay__claim(struct relay *relay, uint32_t *slot);
void relay__send(struct relay *relay);
/* Waits until the receiver has finished all that was sent. False once the relay is closed. */
bool relay__drain(struct relay *relay);

/* For the receiver: waits for the next slot. False once the relay is closed and has no more. */
bool relay__receive(struct relay *relay, uint32_t *slot);

/* For either side. */
void relay__close(struct relay *relay);
