/* What a recording says of a time that a thread spent off the CPU: the record PRIVATE_WAIT. */
#pragma once

#include "util/data/record.h"

enum wait_state {
	STATE_RUNNING,
	STATE_RUNNABLE,
	STATE_THROTTLED,
	STATE_LOCK,
	STATE_DISK,
	STATE_NETWORK,
	STATE_PIPE,
	STATE_MEMORY,
	STATE_CHILD,
	STATE_POLL,
	STATE_SLEEP,
	STATE_STOPPED,
	STATE_OTHER,
	STATE_COUNT
};

extern const char *const wait_state_names[STATE_COUNT];

enum wait_kind {
	WAIT_ENDED,
	WAIT_SUMMED, /* stands for 'count' waits at one place, or for none and only a run */
	WAIT_UNFINISHED, /* as far as it had come; it goes on */
	/* These two add to a wait that switch records begin and end. */
	WAIT_LOOKED_AT, /* its state and object; a sample of the same time gives its stack */
	WAIT_DELAYED, /* how much of it the thread was runnable, or throttled */
};

enum wait_flag {
	WAIT_HAS_SAMPLE = 1, /* the thread's last off-CPU sample is of this wait */
	WAIT_IS_FOR_WORK = 2, /* nothing that it needs is late: it waits to be given something */
	WAIT_IS_SETTLED = 4, /* its stack could only mislead about that */
};

/* A thread's latest sample at each of a few places lends its stack to the waits that have none. */
enum { WAIT_PLACES = 8, NO_WAIT_PLACE = 0xff };

/* In their order, up to the wait's end. */
struct wait_times {
	uint64_t running; /* before the wait */
	uint64_t blocked, throttled, runnable;
};

static inline uint64_t wait_times__off_cpu(const struct wait_times *times)
{
	return times->blocked + times->throttled + times->runnable;
}

/* Takes time off the front, until at most so much is left. */
void wait_times__keep_last(struct wait_times *times, uint64_t length);

struct private_wait {
	int32_t pid, tid;
	uint8_t kind, state, place, flags; /* the state is that of the time blocked */
	uint32_t count;
	uint64_t end;
	struct wait_times times;
	uint64_t longest; /* of the times blocked */
	uint64_t cgroup_id;
	int32_t waker_tid, owner_tid; /* or 0 */
	uint32_t cpu;
	uint32_t unused;
};

/* These follow it, each with a NUL. Any may be empty. */
enum wait_text {
	WAIT_OBJECT, /* the lock, file or peer */
	WAIT_WAKER, /* the name of the thread that ended the time blocked, ... */
	WAIT_WAKER_FUNCTION, /* ... and where it was */
	WAIT_HOLDER, /* who had the CPU while it was runnable */
	WAIT_QUOTA, /* the cgroup that throttled it, and its limit */
	WAIT_TEXTS
};

#define WAKER_INTERRUPT "[interrupt]"

struct wait_record {
	struct private_wait fixed;
	const char *texts[WAIT_TEXTS]; /* NULL stands for an empty one when it is written */
};

/* False if the payload is short, or its times or numbers are impossible. */
MUST_CHECK bool wait_record__decode(struct wait_record *wait, struct cursor payload);
void wait_record__append(const struct wait_record *wait, uint64_t time, struct output *out);
