/*
 * The open events of a recording, connected to its rings. Beside the user's events there are ours,
 * which only carry side-band records. A file does not list them: their records get the id of its
 * first event, so that it looks to any reader like one with just the events that were asked for.
 */
#pragma once

#include "util/capture/plan/plan.h"
#include "util/capture/rings/drain.h"
#include "util/data/recording.h"

enum attached_list {
	LIST_EVENTS,
	LIST_SWITCHES, /* context switches are as many as samples, and share their rings */
	LIST_PROBES, /* per CPU: what BPF programs write */
	LIST_SIDE_BAND,
	LIST_NEW_CGROUPS, /* per CPU: an event on a task sees only the cgroups which that makes */
	LIST_COUNT,
};

struct attachment {
	const struct capture_plan *plan;
	struct drain *drain;
	struct evlist *lists[LIST_COUNT];
	struct evlist own_lists[LIST_COUNT];
	struct cpu_map cpus[RING_KINDS]; /* on which the events have been opened */
	struct id_map slot_by_id;
	struct u64_vector closed_ids; /* that are still in that */
	struct u64_vector first_ids; /* of each of the user's events */
	bool enabled; /* the user's events, that is */
};

/* Opens all events, disabled, and then the rings. */
MUST_CHECK struct error *attachment__init(struct attachment *attachment,
					  const struct capture_plan *plan,
					  const struct drain_options *rings);
/* Accepts a zeroed attachment. */
void attachment__deinit(struct attachment *attachment);

/* Adds the user's events, as they were opened, to an empty recording. */
MUST_CHECK struct error *attachment__describe(const struct attachment *attachment,
					      struct recording *recording);

MUST_CHECK struct error *attachment__enable_side_band(const struct attachment *attachment);
/* Enables the events that the workload's exec does not. */
MUST_CHECK struct error *attachment__await_exec(struct attachment *attachment);
MUST_CHECK struct error *attachment__switch(struct attachment *attachment, bool enabled);

/* Opens the events on more threads, and lists in 'attached' those on which that worked. */
MUST_CHECK struct error *attachment__add_threads(struct attachment *attachment,
						 const struct thread_map *threads,
						 struct thread_map *attached);
/*
 * A CPU has come online, perhaps again: opens the events there. 'threads' are all that have them,
 * by inheritance too.
 */
MUST_CHECK struct error *attachment__add_cpu(struct attachment *attachment, int cpu,
					     const struct thread_map *threads);
/* Closes the descriptors of threads that have exited with all their descendants. */
void attachment__close_finished(struct attachment *attachment);
/* For events on tasks: whether any of those or their descendants is left. */
bool attachment__has_live_task(struct attachment *attachment);

/* A number for the event and CPU of a sample id, whichever thread it was opened on. */
static inline uint32_t attachment__slot(const struct attachment *attachment, uint64_t id)
{
	return id_map__get(&attachment->slot_by_id, id);
}

/* The id that a file gives the records of a slot. */
static inline uint64_t attachment__recorded_id(const struct attachment *attachment, uint32_t slot)
{
	const uint32_t event = slot / CPU_LIMIT;

	return attachment->first_ids.items[event < attachment->first_ids.count ? event : 0];
}

static inline bool attachment__sees_new_cgroups(const struct attachment *attachment)
{
	return attachment->lists[LIST_NEW_CGROUPS]->events.count;
}

/* What the kernel has counted as lost for one of the user's events; 0 before Linux 6.0. */
uint64_t attachment__lost_samples(const struct attachment *attachment, uint32_t event);
