/*
 * For "perf why": every moment of each thread's life, added up by state, and by what and where it
 * waited. Memory follows the number of distinct waits.
 */
#pragma once

#include "util/resolve/filter.h"

/* The words of a key are ids of names, or ID_NONE. */
struct wait_key {
	uint32_t thread; /* an index */
	uint16_t state, is_for_work;
	uint32_t awaited;
	uint32_t stack; /* in 'stacks'; ID_NONE for none */
	uint32_t function, line; /* of its place in the program */
	uint32_t waker, waker_function;
	int32_t owner_tid;
};

struct wait_entry {
	struct wait_key key;
	uint64_t time, count, longest;
};

DEFINE_VECTOR(wait_entries, struct wait_entry);

/* One wait, or the part of it that had one state. */
struct stall {
	struct wait_key key;
	uint64_t start, length;
	uint64_t wall_time; /* of its start; or 0 */
	bool is_unfinished, has_borrowed_stack;
};

struct thread_account {
	int32_t pid, tid;
	const struct name *comm, *user; /* its last; the user may be NULL */
	uint64_t times[STATE_COUNT];
	uint64_t sampled; /* on a CPU, by the samples of that */
	uint64_t idle; /* asleep, or waiting for work or for its children */
	struct stall last_stall; /* that was not brief */
	struct stall last_lock; /* with the waker that began the chain of wakers */
	uint32_t group;
	bool is_apart; /* it merely waits, while other threads do more */
};

/* Threads of one name, but for a number at its end. */
struct thread_group {
	const struct name *label, *user;
	uint32_t threads;
	bool is_apart;
	uint64_t times[STATE_COUNT], total;
};

struct account {
	struct session *session;
	VECTOR(struct thread_account) threads;
	VECTOR(struct thread_group) groups; /* those apart last */
	struct wait_entries entries; /* those of STATE_RUNNING are from samples */
	VECTOR(struct stall) stalls; /* by their start */
	struct intern_table stacks; /* of frame ids, leaf first */
	uint64_t waits, borrowed_waits, stackless_waits;

	uint64_t least_stall;
	struct id_map thread_by_serial, thread_by_tid;
	struct intern_table keys;
	VECTOR(struct wait_place) places; /* by stack */
};

/*
 * Reads the rest of a session, whose options must say 'gives_runs'. Stalls are kept from a length
 * on, or not at all for 0. After an error, what was counted is still good.
 */
MUST_CHECK struct error *account__read(struct account *account, struct session *session,
				       struct filter *filter, uint64_t least_stall);
/* Accepts a zeroed account. */
void account__deinit(struct account *account);

/* The latest with that id, or NULL. */
const struct thread_account *account__find_thread(const struct account *account, int32_t tid);

/* NULL for ID_NONE. */
static inline const struct name *account__name(const struct account *account, uint32_t id)
{
	return id == ID_NONE ? NULL : names__get(&account->session->names, id);
}

struct frame_span {
	const frame_id *frames;
	uint32_t count;
};

static inline struct frame_span account__stack(const struct account *account, uint32_t stack)
{
	const struct intern_key key = stack == ID_NONE ? (struct intern_key){}
						       : intern_table__key(&account->stacks, stack);

	return (struct frame_span){ key.bytes, key.size / sizeof(frame_id) };
}

static inline uint64_t thread_account__total(const struct thread_account *thread)
{
	uint64_t total = 0;

	for (int state = 0; state < STATE_COUNT; state++)
		total += thread->times[state];
	return total;
}

/* Nothing keeps a thread in such a wait from what it has to do. */
static inline bool wait_key__is_idle(const struct wait_key *key)
{
	return key->is_for_work || key->state == STATE_SLEEP || key->state == STATE_CHILD;
}
