#include "util/base/relay.h"

static bool wait_until_at_most(struct relay *relay, uint32_t unfinished)
{
	pthread_mutex_lock(&relay->lock);
	while (relay->sent - relay->finished > unfinished && !relay->closed)
		pthread_cond_wait(&relay->changed, &relay->lock);

	const bool is_open = !relay->closed;

	pthread_mutex_unlock(&relay->lock);
	return is_open;
}

bool relay__claim(struct relay *relay, uint32_t *slot)
{
	*slot = relay->sent % relay->slots;
	return wait_until_at_most(relay, relay->slots - 1);
}

bool relay__drain(struct relay *relay)
{
	return wait_until_at_most(relay, 0);
}

void relay__send(struct relay *relay)
{
	pthread_mutex_lock(&relay->lock);
	relay->sent++;
	pthread_mutex_unlock(&relay->lock);
	pthread_cond_broadcast(&relay->changed);
}

bool relay__receive(struct relay *relay, uint32_t *slot)
{
	pthread_mutex_lock(&relay->lock);
	relay->finished = relay->received;
	/* Waking the sender for several slots at once saves most of the wake-ups. */
	if (relay->sent - relay->finished <= relay->slots / 2)
		pthread_cond_broadcast(&relay->changed);
	while (relay->received == relay->sent && !relay->closed)
		pthread_cond_wait(&relay->changed, &relay->lock);

	const bool has_more = relay->received < relay->sent;

	if (has_more)
		*slot = relay->received++ % relay->slots;
	pthread_mutex_unlock(&relay->lock);
	return has_more;
}

void relay__close(struct relay *relay)
{
	pthread_mutex_lock(&relay->lock);
	relay->closed = true;
	pthread_cond_broadcast(&relay->changed);
	pthread_mutex_unlock(&relay->lock);
}
