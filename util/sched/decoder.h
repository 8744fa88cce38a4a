/* Reads the scheduler's tracepoints, by the field names of the formats that were recorded. */
#pragma once

#include "util/session/session.h"
#include "util/tracepoint/format.h"

enum sched_tracepoint {
	TRACEPOINT_OTHER,
	TRACEPOINT_SWITCH,
	TRACEPOINT_WAKING, /* in the waker's context */
	TRACEPOINT_WAKEUP, /* a little later, and perhaps on the CPU of the woken */
	TRACEPOINT_WAKEUP_NEW,
	TRACEPOINT_MIGRATION,
	TRACEPOINT_RUNTIME,
	TRACEPOINT_KINDS,
};

/* The fields that name a task. 'comm' is not terminated, and may be empty. */
struct task_fields {
	const struct tep_format_field *tid, *comm, *priority;
};

struct sched_decoder {
	enum sched_tracepoint kind;
	const struct tracepoint_format *format;
	struct task_fields subject; /* of a switch, the task that leaves */
	struct task_fields next;
	const struct tep_format_field *value; /* its state, its runtime, or the CPU it moves from */
	const struct tep_format_field *destination; /* a plain wakeup may lack it */
	char state_letters[16]; /* by bit */
};

/* An event that is no scheduler tracepoint, or lacks a field, is of the kind TRACEPOINT_OTHER. */
void sched_decoder__init(struct sched_decoder *decoder, struct session *session,
			 const struct recorded_event *event);

/* A switch's state as the recorded kernel spells it: 'R' for a task that could have run on. */
static inline char sched_decoder__state(const struct sched_decoder *decoder, struct payload payload)
{
	const uint16_t bits = payload__number(payload, decoder->value);

	return bits ? decoder->state_letters[__builtin_ctz(bits)] : 'R';
}
