/* The pieces of text that the views of "perf sched" share. */
#pragma once

#include "util/sched/task.h"

/* Nanoseconds as milliseconds with three decimals, truncated, in 'width' columns. */
static inline void print_milliseconds(struct output *out, uint64_t nanoseconds, int width)
{
	const uint64_t microseconds = nanoseconds / NSEC_PER_USEC;
	const unsigned int fraction = microseconds % 1000;

	output__unsigned(out, microseconds / 1000, MAX(width - 4, 0));
	output__bytes(out,
		      (char[]){ '.', '0' + fraction / 100, '0' + fraction / 10 % 10,
				'0' + fraction % 10 },
		      4);
}

/* A time of the trace in seconds with six decimals, in 'width' columns. */
static inline void print_timestamp(struct output *out, uint64_t time, int width)
{
	output__seconds(out, time, MAX(width - 7, 0), 6);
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
