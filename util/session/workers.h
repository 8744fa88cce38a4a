/*
 * Reads the rest of a session on several threads. Each worker in turn has the sequencer fill a
 * chunk, and then works on it with a resolver of its own. The calling thread is worker 0, with the
 * session's resolver, and commits all chunks in order. Another thread starts only when there is a
 * chunk to be had and nobody to take it.
 */
#pragma once

#include "util/session/session.h"

struct workers;

/* A chunk on its way. There are few, so a job can keep a buffer for each slot. */
struct work_unit {
	struct chunk chunk;
	uint32_t slot;
	uint32_t worker;
	bool is_done;
};

/* Embed one. */
struct worker_job {
	/* On any thread: call resolver__next() until it has no more. */
	void (*work)(struct worker_job *job, struct resolver *resolver, struct work_unit *unit);
	/* On the calling thread. An error ends the reading. */
	struct error *(*commit)(struct worker_job *job, const struct work_unit *unit);
	/* One worker only, for a job that looks at the machine or at earlier samples. */
	bool in_lockstep;
};

struct workers *workers__new(struct session *session, struct worker_job *job);
/* Adds what the resolvers have counted to the session's, for session__conclude(). */
void workers__delete(struct workers *workers);
DEFINE_OWNED(workers)

/* Upper bounds for a unit's 'worker' and 'slot'. */
uint32_t workers__count(const struct workers *workers);
uint32_t workers__slots(const struct workers *workers);

/* All that came before damaged data is committed before the error is returned. */
MUST_CHECK struct error *workers__run(struct workers *workers);

/*
 * For work whose result has grown too large to keep: returns once all earlier chunks are committed,
 * so that it may do what commit does. False if the reading has ended.
 */
bool workers__await_turn(struct workers *workers, const struct work_unit *unit);
