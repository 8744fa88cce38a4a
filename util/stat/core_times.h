/*
 * How long each thread ran on each kind of core. To the kernel, an event of one kind is enabled
 * while its thread runs on another, as if it waited for a counter. Extrapolating over that time
 * would count the thread's work once for each kind.
 */
#pragma once

#include "util/base/intern.h"
#include "util/stat/counts.h"

/* A zeroed one is empty. */
struct core_times {
	struct intern_table kinds; /* the names of their PMUs */
	struct id_map index_by_tid;
	VECTOR(struct thread_times) threads;
};

void core_times__deinit(struct core_times *times);

/* Show it a thread's reading of every hybrid event, and then have it correct each. */
void core_times__add(struct core_times *times, const struct evsel *evsel, pid_t tid,
		     struct reading reading);
void core_times__correct(const struct core_times *times, const struct evsel *evsel, pid_t tid,
			 struct reading *reading);
