#include "util/event/fallback.h"

#include "util/data/attr_text.h"
#include "util/event/names/modifiers.h"

#include <errno.h>

int evsel__open_at(const struct evsel *evsel, const struct place *place)
{
	struct {
		struct perf_event_attr attr;
		uint64_t room_for_config3;
	} wide = { evsel->attr };
	const bool in_cgroup = place->cgroup_fd >= 0;

	wide.attr.exclude_idle |= evsel->timer_skips_idle && wide.attr.type == PERF_TYPE_SOFTWARE;
	wide.attr.inherit &= !evsel->is_cpu_wide;
	if (evsel->is_probe)
		wide.attr.config1 = (uintptr_t)evsel->subject;
	if (evsel->config3) {
		wide.attr.size = PERF_ATTR_SIZE_VER7 + sizeof(evsel->config3);
		memcpy((char *)&wide + PERF_ATTR_SIZE_VER7, &evsel->config3,
		       sizeof(evsel->config3));
	}

	const int fd =
		perf_event_open(&wide.attr, in_cgroup ? place->cgroup_fd : place->thread.tid,
				place->cpu, place->group_fd, in_cgroup ? PERF_FLAG_PID_CGROUP : 0);

	return fd < 0 ? -errno : fd;
}

static void log_attr(const struct log *log, const struct evsel *evsel)
{
	SCRATCH(text);
	static const char rule[] = "------------------------------------------------------------";

	output__printf(&text, "%s\nperf_event_attr:\n", rule);
	attr__print(&evsel->attr, evsel->pmu_name, ATTR_LAYOUT_TABLE, &text);
	output__text(&text, rule);
	output__string(&text);
	for (char *rest = text.data; rest;)
		log__verbose(log, "%s", strsep(&rest, "\n"));
}

static int attempt(const struct evsel *evsel, const struct place *place, const struct log *log)
{
	if (log->verbosity >= 2)
		log_attr(log, evsel);

	const int fd = evsel__open_at(evsel, place);

	if (fd < 0 && log->verbosity >= 2)
		log__verbose(log, "opening '%s' for thread %d on CPU %d: %s", evsel->name,
			     place->thread.tid, place->cpu, strerror(-fd));
	return fd;
}

static bool means_absent(int result)
{
	return result == -EOPNOTSUPP || result == -ENOENT || result == -ENXIO || result == -ENODEV;
}

/* AMD's IBS and many uncore PMUs cannot leave guests out, and Apple's PMU cannot count them. */
static int try_either_side(struct evsel *evsel, const struct place *place, const struct log *log)
{
	const int fd = attempt(evsel, place, log);

	if (evsel->guest_given || (fd != -EINVAL && fd != -EOPNOTSUPP))
		return fd;
	evsel->attr.exclude_guest ^= 1;

	const int other = attempt(evsel, place, log);

	if (other >= 0)
		return other;
	evsel->attr.exclude_guest ^= 1;
	return fd;
}

static int try_precisions(struct evsel *evsel, const struct place *place, const struct log *log)
{
	struct perf_event_attr *attr = &evsel->attr;

	if (evsel->most_precise && attr->sample_period)
		attr->precise_ip = HIGHEST_PRECISION;
	for (;; attr->precise_ip--) {
		const int fd = try_either_side(evsel, place, log);

		if (!evsel->most_precise || !attr->precise_ip ||
		    (fd != -EINVAL && !means_absent(fd)))
			return fd;
	}
}

static void rename_event(char **name, const char *stem, const char *modifiers)
{
	char *old_name = *name;

	*name = modifiers__append(stem, modifiers);
	free(old_name);
}

static bool leave_out_kernel(struct evsel *evsel, const struct permissions *permissions)
{
	if (evsel->levels_given || evsel->attr.exclude_kernel ||
	    permissions__allow_kernel(permissions))
		return false;
	evsel->attr.exclude_kernel = evsel->attr.exclude_hv = 1;
	evsel->attr.exclude_callchain_kernel = !!(evsel->attr.sample_type & PERF_SAMPLE_CALLCHAIN);
	rename_event(&evsel->name, evsel->name, "u");
	if (evsel->family_name)
		rename_event(&evsel->family_name, evsel->family_name, "u");
	return true;
}

/* If so, what the PMU refused is something else that was asked for, and a timer is no answer. */
static bool samples_plain_cycles(const struct evsel *evsel, const struct place *place)
{
	struct evsel plain = { .attr = { .size = sizeof(plain.attr),
					 .config = evsel->attr.config,
					 .sample_period = INT32_MAX,
					 .disabled = 1,
					 .exclude_kernel = evsel->attr.exclude_kernel } };
	AUTO_CLOSE const int fd = try_either_side(
		&plain, &(struct place){ place->thread, place->cpu, -1, place->cgroup_fd },
		&(struct log){});

	return fd >= 0;
}

static bool use_timer(struct evsel *evsel, const struct place *place, bool was_chosen,
		      const struct log *log)
{
	struct perf_event_attr *attr = &evsel->attr;

	if (!attr->sample_type || attr->type != PERF_TYPE_HARDWARE ||
	    !evsel__is(evsel, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES) ||
	    samples_plain_cycles(evsel, place))
		return false;

	AUTO_FREE char *name = evsel->is_hybrid ? xasprintf("%s/cpu-clock/", evsel->pmu_name)
						: xstrdup("cpu-clock");

	(was_chosen ? log__warn : log__verbose)(
		log, "this machine cannot sample '%s'; sampling cpu-clock instead", evsel->name);
	attr->type = PERF_TYPE_SOFTWARE;
	attr->config = PERF_COUNT_SW_CPU_CLOCK;
	attr->precise_ip = 0;
	evsel->most_precise = false;
	rename_event(&evsel->name, name,
		     attr->exclude_kernel ? "u"
		     : attr->exclude_user ? "k"
					  : "");
	return true;
}

int evsel__negotiate(struct evsel *evsel, const struct place *place,
		     const struct permissions *permissions, bool was_chosen, const struct log *log)
{
	int fd = try_precisions(evsel, place, log);

	if ((fd == -EACCES || fd == -EPERM) && leave_out_kernel(evsel, permissions))
		fd = try_precisions(evsel, place, log);
	if (means_absent(fd) && use_timer(evsel, place, was_chosen, log))
		fd = attempt(evsel, place, log);
	return fd;
}
