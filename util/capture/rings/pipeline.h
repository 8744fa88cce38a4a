/*
 * The road of a record from the rings to the file, on the recorder's own thread. What cannot wait,
 * such as opening a mapped file, is done as a record arrives, and the rest in time order.
 *
 *	drain -> arrival -> ordering -> [flight buffer] -> task filter -> sink
 */
#pragma once

#include "util/capture/tasks/command_lines.h"
#include "util/capture/tasks/newcomers.h"
#include "util/capture/tasks/task_filter.h"
#include "util/capture/tasks/uid_tracker.h"
#include "util/data/read/ordering.h"

/* For --overwrite: the latest records, oldest first, which have not been through the filter yet. */
struct flight_buffer {
	size_t capacity; /* 0 if there is none */
	size_t start;
	uint64_t start_time; /* of the last record that has fallen out */
	struct output records;
};

struct pipeline {
	struct attachment *attachment;
	struct sink *sink;
	pid_t own_pid;
	struct newcomers newcomers;
	struct uid_tracker uids;
	struct cgroup_watch cgroups;
	struct command_lines command_lines;
	bool reads_command_lines;
	struct task_filter filter;
	struct blocked_threads *blocked; /* with --off-cpu */
	struct onlooker *onlooker; /* the same, without BPF */

	struct ring_batch ring_batch;
	struct synthesis made_up; /* records of ours that go through the ordering */
	struct output python_frames; /* likewise, each ahead of its sample */
	struct output probed; /* likewise, of waits */
	struct ordering ordering;
	uint64_t passed; /* the time of the last record that has left it */
	struct batch *batch;
	size_t batch_size;
	struct flight_buffer flight;
	uint64_t cgroups_tidied_at;
	uint64_t races; /* those of the binaries, at the last batch */
	uint32_t unhurried_batches; /* in a row, whose side-band records could have waited */

	uint64_t samples_seen; /* of any thread */
	uint64_t lost_in_rings, lost_side_band;
	struct u64_vector losses_told; /* by event, in the files so far */
	bool asks_for_switch; /* an event of --switch-output-event has happened */
	bool awaits_outsider; /* of our pid namespace, to warn of it */
	uint64_t dropped; /* by the processor or by us */
	uint64_t samples_given_up, stacks_given_up; /* by the drain */
};

MUST_CHECK struct error *pipeline__init(struct pipeline *pipeline, struct attachment *attachment,
					struct sink *sink);
/* Accepts a zeroed pipeline. */
void pipeline__deinit(struct pipeline *pipeline);

/* Once the side-band events are on: learns what runs now. */
MUST_CHECK struct error *pipeline__start(struct pipeline *pipeline);
/* Takes what the drain has gathered, and writes what is known to be in order. */
MUST_CHECK struct error *pipeline__advance(struct pipeline *pipeline);
/* Call it every second: forgets what is gone, and looks at the wall clock. */
void pipeline__tidy(struct pipeline *pipeline);
/* Passes on all that has happened up to now. */
void pipeline__catch_up(struct pipeline *pipeline);
/* For --off-cpu, once the events have first come on, at that time. */
void pipeline__add_blocked_threads(struct pipeline *pipeline, uint64_t time);
/* Before a file ends: collects what is known of the waits that go on. */
void pipeline__take_stock_of_waits(struct pipeline *pipeline);
/* Looks for threads that lack the events, and adds them. */
MUST_CHECK struct error *pipeline__add_newcomers(struct pipeline *pipeline);

/* The sink's output file is open: writes the opening of a file, and any flight buffer. */
MUST_CHECK struct error *pipeline__begin_file(struct pipeline *pipeline);
/* At the end of a file: completes its records of lost samples. Returns the total of all files. */
uint64_t pipeline__account_for_losses(struct pipeline *pipeline, bool is_last);
