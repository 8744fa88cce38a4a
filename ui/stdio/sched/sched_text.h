/* The pieces of text that the views of "perf sched" share. */
#pragma once

#include "util/base/digits.h"
#include "util/sched/task.h"

/* Nanoseconds as milliseconds with three decimals, truncated, in 'width' columns. */
static inline void print_milliseconds(struct output *out, uint64_t nanoseconds, int width)
{
	const uint64_t microseconds = nanoseconds / NSEC_PER_USEC;
	const unsigned int fraction = microseconds % 1000;
	const char decimals[] = { '.', '0' + fraction / 100, '0' + fraction / 10 % 10,
				  '0' + fraction % 10 };
	char *at = output__reserve(out, DIGITS_ROOM);

	/* Nearly all are below a millisecond. */
	at = microseconds < 1000 ? mempcpy(pad_digits(at, 1, width - 4), "0", 1)
				 : digits__decimal(at, microseconds / 1000, width - 4);
	out->length = (char *)mempcpy(at, decimals, sizeof(decimals)) - out->data;
}

/* A time of the trace in seconds with six decimals, in 'width' columns. */
static inline void print_timestamp(struct output *out, uint64_t time, int width)
{
	char *at =
		digits__decimal(output__reserve(out, DIGITS_ROOM), time / NSEC_PER_SEC, width - 7);

	out->length = digits__fraction(at, time % NSEC_PER_SEC, 6) - out->data;
}

/* "comm[tid]", with "/pid" after the tid of a thread that is not its process's first. */
static inline void print_task_label(struct output *out, const struct sched_task *task,
				    const struct name *comm)
{
	output__bytes(out, comm->text, comm->length);
	if (sched_task__is_idle(task))
		return;
	output__char(out, '[');
	output__signed(out, task->tid, 0);
	if (task->pid >= 0 && task->pid != task->tid) {
		output__char(out, '/');
		output__signed(out, task->pid, 0);
	}
	output__char(out, ']');
}
