#include "util/sched/preset.h"

#include "util/system/tracefs.h"

static bool exists(const char *tracefs, const char *tracepoint)
{
	uint64_t id = 0;
	OWNED(error) error = tracefs__id(tracefs, tracepoint, &id);

	return !error;
}

struct error *sched_preset__add_events(struct evlist *evlist)
{
	AUTO_FREE char *tracefs = NULL;

	TRY(tracefs__find(&tracefs));

	/* No view needs the last three, but "sched script" shows them if schedstats are on. */
	AUTO_FREE char *events = xasprintf(
		"sched:sched_switch,sched:sched_stat_runtime,sched:sched_process_fork,"
		"sched:sched_wakeup_new,sched:sched_migrate_task,%s%s",
		exists(tracefs, "sched:sched_waking") ? "sched:sched_waking" : "sched:sched_wakeup",
		exists(tracefs, "sched:sched_stat_wait")
			? ",sched:sched_stat_wait,sched:sched_stat_sleep,sched:sched_stat_iowait"
			: "");

	return evlist__parse(evlist, events);
}
