/*
 * A stretch of ordinary samples between two other records. The machine stands still meanwhile, so
 * they are resolved together, step by step. That matters for a large program: its frames do not fit
 * in the caches, and this way the waits for them overlap. Private to the session.
 */
#pragma once

#include "util/session/assembler.h"
#include "util/session/session.h"

enum { LONGEST_STRETCH = 48 };

/* A thread of which no sample can bring news, for as long as the session's era lasts. */
struct settled_thread {
	int32_t pid;
	bool only_in_kernel; /* one in user space can: it is in an exec, or idle */
	uint64_t era;
	struct thread *thread;
	int32_t tid;
};

/* A zeroed stretch is empty. */
struct stretch {
	uint32_t next, count;
	const struct record *records;
	struct resolved_sample samples[LONGEST_STRETCH];
	struct sample fields[LONGEST_STRETCH];
	const struct mapping *mappings[LONGEST_STRETCH]; /* of their instruction pointers */
	struct settled_thread threads[256]; /* by tid */
};

/*
 * Takes the reader's next records, up to the first that would change the machine or needs the
 * assembler. That may be none.
 */
void stretch__take(struct stretch *stretch, struct session *session, struct assembler *assembler);

/* The idle task shares its id with those outside a pid namespace, but is never in user space. */
static inline bool sample__is_outsiders(const struct sample *fields)
{
	return UNLIKELY(!fields->tid) && fields->mode == PERF_RECORD_MISC_USER;
}

/* Fills in all but the frame. */
static inline void resolved_sample__init(struct resolved_sample *sample, struct session *session,
					 const struct recorded_event *event,
					 const struct sample *fields, struct thread *thread)
{
	*sample = (struct resolved_sample){
		.event = event,
		.time = fields->time,
		.period = fields->period,
		.pid = fields->pid,
		.tid = fields->tid,
		.cpu = fields->cpu,
		.uid = thread->uid,
		.comm = thread->comm,
		.frame = ID_NONE,
		.is_idle = thread->is_idle,
		.fields = fields,
		.thread = thread,
	};
	if (event->attr.sample_type & PERF_SAMPLE_CGROUP)
		sample->cgroup = cgroup_table__path(&session->machine.cgroups, &session->names,
						    fields->cgroup_id);
}

static inline void session_totals__add_sample(struct session_totals *totals, uint64_t time)
{
	if (UNLIKELY(!totals->first_time))
		totals->first_time = time;
	totals->last_time = MAX(totals->last_time, time);
}
