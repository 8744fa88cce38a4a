#include "util/event/fallback.h"

#include "util/event/modifiers.h"

#include <errno.h>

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

static bool lower_precision(struct evsel *evsel)
{
	if (!evsel->most_precise || !evsel->attr.precise_ip)
		return false;
	evsel->attr.precise_ip--;
	return true;
}

/* Tries attr bits on an event that every kernel has, so that nothing else can be the cause. */
static bool kernel_lacks(struct perf_event_attr attr)
{
	attr.type = PERF_TYPE_SOFTWARE;
	attr.size = sizeof(attr);
	attr.config = PERF_COUNT_SW_DUMMY;
	attr.disabled = attr.exclude_kernel = 1;

	AUTO_CLOSE const int fd = perf_event_open(&attr, 0, -1, -1, 0);

	return fd < 0 && errno == EINVAL;
}

static bool drop_optional_bit(struct evsel *evsel)
{
	struct perf_event_attr *attr = &evsel->attr;

	if ((attr->read_format & PERF_FORMAT_LOST) &&
	    kernel_lacks((struct perf_event_attr){ .read_format = PERF_FORMAT_LOST }))
		attr->read_format &= ~(uint64_t)PERF_FORMAT_LOST;
	else if (attr->build_id && kernel_lacks((struct perf_event_attr){ .build_id = 1 }))
		attr->build_id = 0;
	else if (attr->exclude_guest && !evsel->guest_given)
		attr->exclude_guest = 0;
	else
		return false;
	return true;
}

static bool use_timer(struct evsel *evsel, bool was_chosen, const struct log *log)
{
	struct perf_event_attr *attr = &evsel->attr;

	if (!attr->sample_period || !evsel__is(evsel, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES))
		return false;
	(was_chosen ? log__warn : log__verbose)(
		log, "this machine cannot sample '%s'; sampling cpu-clock instead", evsel->name);
	attr->type = PERF_TYPE_SOFTWARE;
	attr->config = PERF_COUNT_SW_CPU_CLOCK;
	attr->precise_ip = 0;
	evsel->most_precise = false;
	rename_event(&evsel->name, "cpu-clock",
		     attr->exclude_kernel ? "u"
		     : attr->exclude_user ? "k"
					  : "");
	return true;
}

bool evsel__fall_back(struct evsel *evsel, int code, const struct permissions *permissions,
		      bool was_chosen, const struct log *log)
{
	switch (code) {
	case EACCES:
	case EPERM:
		return leave_out_kernel(evsel, permissions);
	case EINVAL:
		return lower_precision(evsel) || drop_optional_bit(evsel);
	case EOPNOTSUPP:
	case ENOENT:
	case ENXIO:
	case ENODEV:
		return lower_precision(evsel) || use_timer(evsel, was_chosen, log);
	default:
		return false;
	}
}
