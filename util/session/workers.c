#include "util/session/workers.h"

#include "util/base/helper_thread.h"

/* A chunk with less is not worth a new thread. */
enum { FEWEST_ITEMS = 32, SPARE_SLOTS = 4 };

struct helper {
	struct workers *workers;
	pthread_t thread;
	struct resolver resolver;
};

struct workers {
	struct session *session;
	struct worker_job *job;
	uint32_t count, slots;
	struct helper *helpers; /* worker N is helpers[N - 1] */
	struct work_unit *units;

	pthread_mutex_t lock; /* guards all below, and each unit's 'is_done' */
	pthread_cond_t for_caller, for_helpers, for_turn;
	VECTOR(struct work_unit *) spare; /* the last is the warmest */
	struct work_unit **queue; /* a ring, by number */
	uint64_t filled, committed;
	uint32_t started, idle; /* helpers */
	bool is_filling, must_wait, has_ended, is_over;
	struct error *error;
};

struct workers *workers__new(struct session *session, struct worker_job *job)
{
	struct workers *workers = xcalloc(1, sizeof(*workers));
	const uint32_t jobs = session__jobs(session);
	/* Beside two workers or more, the reader gets one of the jobs. */
	const uint32_t count = job->in_lockstep ? 1 : jobs - (jobs > 2);

	*workers = (struct workers){ session, job, count, count > 1 ? 2 * count + SPARE_SLOTS : 1 };
	workers->helpers = xcalloc(count, sizeof(*workers->helpers));
	workers->units = xcalloc(workers->slots, sizeof(*workers->units));
	workers->queue = xcalloc(workers->slots, sizeof(struct work_unit *));
	for (uint32_t slot = 0; slot < workers->slots; slot++) {
		workers->units[slot].slot = slot;
		vector__push(&workers->spare, &workers->units[slot]);
	}
	session->sequencer.in_lockstep = job->in_lockstep;
	if (count < jobs)
		session__read_on_thread(session);
	return workers;
}

void workers__delete(struct workers *workers)
{
	if (!workers)
		return;
	for (uint32_t i = 0; i < workers->started; i++) {
		resolver__take_counts(&workers->session->resolver, &workers->helpers[i].resolver);
		resolver__deinit(&workers->helpers[i].resolver);
	}
	for (uint32_t slot = 0; slot < workers->slots; slot++)
		chunk__deinit(&workers->units[slot].chunk);
	vector__deinit(&workers->spare);
	free(workers->queue);
	free(workers->units);
	free(workers->helpers);
	free(workers);
}

uint32_t workers__count(const struct workers *workers)
{
	return workers->count;
}

uint32_t workers__slots(const struct workers *workers)
{
	return workers->slots;
}

/* The functions from here on are called with the lock held. */

static struct work_unit *oldest(const struct workers *workers)
{
	return workers->committed < workers->filled
		       ? workers->queue[workers->committed % workers->slots]
		       : NULL;
}

static bool may_fill(const struct workers *workers)
{
	return !workers->is_filling && !workers->has_ended && workers->spare.count &&
	       !(workers->must_wait && oldest(workers));
}

static void *help(void *argument);

static void start_helper(struct workers *workers)
{
	struct helper *helper = &workers->helpers[workers->started];

	helper->workers = workers;
	resolver__init(&helper->resolver, workers->session);
	if (helper_thread__start(&helper->thread, help, helper))
		workers->started++;
	else
		resolver__deinit(&helper->resolver);
}

static void offer_next(struct workers *workers, const struct chunk *last)
{
	if (!may_fill(workers))
		return;
	pthread_cond_signal(&workers->for_caller);
	if (workers->idle)
		pthread_cond_signal(&workers->for_helpers);
	else if (workers->started + 1 < workers->count && last->items.count >= FEWEST_ITEMS)
		start_helper(workers);
}

static void work_on_next(struct workers *workers, uint32_t worker, struct resolver *resolver)
{
	struct sequencer *sequencer = &workers->session->sequencer;
	struct work_unit *unit = workers->spare.items[--workers->spare.count];

	unit->worker = worker;
	unit->is_done = false;
	workers->queue[workers->filled++ % workers->slots] = unit;
	workers->is_filling = true;
	pthread_mutex_unlock(&workers->lock);
	sequencer__fill(sequencer, &unit->chunk);
	pthread_mutex_lock(&workers->lock);
	workers->is_filling = false;
	workers->must_wait = sequencer->must_wait;
	workers->has_ended |= unit->chunk.then == READER_END;
	offer_next(workers, &unit->chunk);
	pthread_mutex_unlock(&workers->lock);
	resolver__begin(resolver, &unit->chunk);
	workers->job->work(workers->job, resolver, unit);
	pthread_mutex_lock(&workers->lock);
	unit->is_done = true;
	if (unit == oldest(workers))
		pthread_cond_signal(&workers->for_caller);
}

static void *help(void *argument)
{
	struct helper *helper = argument;
	struct workers *workers = helper->workers;
	sigset_t closed_pipe;

	/* In its turn it may write, and a closed pipe is to end the program as ever. */
	sigemptyset(&closed_pipe);
	sigaddset(&closed_pipe, SIGPIPE);
	pthread_sigmask(SIG_UNBLOCK, &closed_pipe, NULL);
	pthread_mutex_lock(&workers->lock);
	while (!workers->has_ended) {
		if (may_fill(workers)) {
			work_on_next(workers, 1 + (helper - workers->helpers), &helper->resolver);
			continue;
		}
		workers->idle++;
		pthread_cond_wait(&workers->for_helpers, &workers->lock);
		workers->idle--;
	}
	pthread_mutex_unlock(&workers->lock);
	return NULL;
}

/* False if the oldest unit is not done. */
static bool commit_oldest(struct workers *workers)
{
	struct work_unit *unit = oldest(workers);

	if (!unit || !unit->is_done)
		return false;
	pthread_mutex_unlock(&workers->lock);
	damage__add(&workers->session->damage, unit->chunk.damage);

	struct error *error = workers->job->commit(workers->job, unit);

	error = error__first(error, STEAL(unit->chunk.failure));
	pthread_mutex_lock(&workers->lock);
	workers->error = error;
	workers->is_over = error || unit->chunk.then == READER_END;
	workers->has_ended |= workers->is_over;
	workers->committed++;
	vector__push(&workers->spare, unit);
	pthread_cond_broadcast(&workers->for_turn);
	if (workers->has_ended)
		pthread_cond_broadcast(&workers->for_helpers);
	else if (may_fill(workers) && oldest(workers))
		pthread_cond_signal(&workers->for_helpers);
	return true;
}

struct error *workers__run(struct workers *workers)
{
	pthread_mutex_lock(&workers->lock);
	while (!workers->is_over) {
		if (commit_oldest(workers))
			continue;
		if (may_fill(workers))
			work_on_next(workers, 0, &workers->session->resolver);
		else
			pthread_cond_wait(&workers->for_caller, &workers->lock);
	}
	pthread_mutex_unlock(&workers->lock);
	for (uint32_t i = 0; i < workers->started; i++)
		pthread_join(workers->helpers[i].thread, NULL);
	return STEAL(workers->error);
}

bool workers__await_turn(struct workers *workers, const struct work_unit *unit)
{
	pthread_mutex_lock(&workers->lock);
	while (!workers->is_over && oldest(workers) != unit) {
		if (unit->worker)
			pthread_cond_wait(&workers->for_turn, &workers->lock);
		else if (!commit_oldest(workers))
			pthread_cond_wait(&workers->for_caller, &workers->lock);
	}

	const bool has_turn = !workers->is_over;

	pthread_mutex_unlock(&workers->lock);
	return has_turn;
}
