/* The events that stat counts when it is not told which, and the cgroups of --for-each-cgroup. */
#pragma once

#include "util/event/evlist.h"

MUST_CHECK struct error *stat_presets__add_default(struct evlist *evlist, bool on_cpus);
/* What -d adds, given once, twice or three times. */
MUST_CHECK struct error *stat_presets__add_detail(struct evlist *evlist, int level);

/*
 * Repeats the events for each cgroup. A name that is no cgroup is a regular expression, and stands
 * for all whose path starts with a match.
 */
MUST_CHECK struct error *stat_presets__repeat_for_cgroups(struct evlist *evlist,
							  const struct text_list *patterns);
