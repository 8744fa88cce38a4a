/* Negotiating an event with its PMU. util/event/open.h lists the steps. */
#pragma once

#include "util/base/log.h"
#include "util/event/evsel.h"
#include "util/system/permissions.h"

/* Where one descriptor is to be opened. */
struct place {
	struct thread_id thread;
	int cpu;
	int group_fd;
	int cgroup_fd;
};

/* Both give a descriptor, or a negated errno. The first takes the event as it is. */
int evsel__open_at(const struct evsel *evsel, const struct place *place);
/* The second changes it as far as it must. Another event than the user chose gets a warning. */
int evsel__negotiate(struct evsel *evsel, const struct place *place,
		     const struct permissions *permissions, bool was_chosen, const struct log *log);
