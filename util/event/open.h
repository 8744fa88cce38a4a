/*
 * Opening an evlist. Each event is first fitted to the kernel (util/event/kernel_features.h). Where
 * its PMU refuses it, these are tried, and the evsel's attr and name then tell what was opened:
 *
 *   - exclude_guest the other way, unless :G or :H chose it
 *   - less precision, for :P
 *   - user space only, if the kernel may not be observed and the event names no levels
 *   - cpu-clock for cycles, where cycles cannot be sampled at all
 *   - the members of a :W group one by one
 *
 * Any other failure is worded by util/event/diagnosis.h. The descriptor limit is raised as needed.
 */
#pragma once

#include "util/base/log.h"
#include "util/event/evlist.h"

struct open_options {
	/* NULL: one descriptor per thread, wherever it runs. A PMU's own CPUs narrow this. */
	const struct cpu_map *cpus;
	/*
	 * NULL: whatever runs on those of 'cpus' where the event is not yet open. Cgroup and uncore
	 * events always open on CPUs.
	 */
	const struct thread_map *threads;
	/*
	 * Threads before this index are left alone. To add threads to an open list, add them to the
	 * map and open again from its old count: their descriptors are appended.
	 */
	size_t first_thread;
	/* A thread that may not be observed is named in a warning and skipped, not an error. */
	bool skip_forbidden;
	/* An event that this machine lacks is marked 'unsupported', not an error. */
	bool keep_unsupported;
	const struct log *log;
};

/*
 * Opens the events, applies their filters and reads their ids. The attrs decide whether they start
 * disabled. A thread that has exited is skipped, so there may be no descriptors afterwards. After
 * an error, whose code is the kernel's errno, what this call opened is closed again.
 */
MUST_CHECK struct error *evlist__open(struct evlist *evlist, const struct open_options *options);
