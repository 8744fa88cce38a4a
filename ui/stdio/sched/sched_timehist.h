/* Prints the rows of "sched timehist": one for each run of a task, when it ends. */
#pragma once

#include "util/sched/scheduler.h"

struct timehist_style {
	bool cpu_visual, next, state, priority, wakeups, migrations;
	uint64_t max_frames; /* 0 shows no call chains */
};

struct timehist_printer {
	const struct timehist_style *style;
	struct scheduler *scheduler;
	struct output *out;
	size_t cpus; /* that the visual has room for */
	VECTOR(struct task_label) labels; /* by task */
	struct output scratch;
};

/* Prints the header. */
void timehist_printer__init(struct timehist_printer *printer, const struct timehist_style *style,
			    struct scheduler *scheduler, struct output *out);
void timehist_printer__deinit(struct timehist_printer *printer);

/* 'run_time' is the part of the run that is of interest. 'chain' may be NULL. */
void timehist_printer__switch(struct timehist_printer *printer, const struct sched_event *event,
			      uint64_t run_time, const struct name *chain);
/* A wakeup, a migration or a loss. 'actor' may be NULL. */
void timehist_printer__note(struct timehist_printer *printer, const struct sched_event *event,
			    const struct sched_task *actor);
