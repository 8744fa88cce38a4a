#include "util/event/evsel.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#define OWNED_TEXTS(evsel)                                                                         \
	{                                                                                          \
		&(evsel)->name, &(evsel)->family_name, &(evsel)->group_name,                       \
			&(evsel)->terms.call_graph, &(evsel)->terms.branch_type,                   \
			&(evsel)->tracepoint, &(evsel)->filter, &(evsel)->cgroup,                  \
			&(evsel)->pmu_name, &(evsel)->unit, &(evsel)->subject                      \
	}

struct evsel *evsel__new(const struct perf_event_attr *attr, const char *name)
{
	struct evsel *evsel = xmalloc(sizeof(*evsel));

	*evsel = (struct evsel){
		.attr = *attr,
		.name = xstrdup(name),
		.leader = evsel,
		.group_size = 1,
		.scale = 1,
	};
	evsel->attr.size = sizeof(*attr);
	return evsel;
}

struct evsel *evsel__clone(const struct evsel *evsel)
{
	struct evsel *clone = xmemdup(evsel, sizeof(*evsel));
	char **texts[] = OWNED_TEXTS(clone);

	clone->leader = clone;
	clone->group_size = 1;
	clone->group_name = NULL;
	memset(&clone->descriptors, 0, sizeof(clone->descriptors));
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		if (*texts[i])
			*texts[i] = xstrdup(*texts[i]);
	}
	return clone;
}

void evsel__delete(struct evsel *evsel)
{
	if (!evsel)
		return;

	char **texts[] = OWNED_TEXTS(evsel);

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		free(*texts[i]);
	evsel__close_from(evsel, 0);
	vector__deinit(&evsel->descriptors);
	free(evsel);
}

void evsel__close_from(struct evsel *evsel, size_t first)
{
	while (evsel->descriptors.count > first)
		close(evsel->descriptors.items[--evsel->descriptors.count].fd);
}

struct error *evsel__switch(const struct evsel *evsel, bool on)
{
	vector__for_each (descriptor, &evsel->descriptors) {
		if (ioctl(descriptor->fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0) <
		    0)
			return error__errno(errno, "cannot %s '%s'", on ? "enable" : "disable",
					    evsel->name);
	}
	return NULL;
}

void evsel__apply_terms(struct evsel *evsel)
{
	const struct event_terms *terms = &evsel->terms;
	struct perf_event_attr *attr = &evsel->attr;

	if (terms->given & EVENT_TERM_PERIOD) {
		attr->freq = 0;
		attr->sample_period = terms->period;
	}
	if (terms->given & EVENT_TERM_FREQUENCY) {
		attr->freq = 1;
		attr->sample_freq = terms->frequency;
		attr->sample_type |= PERF_SAMPLE_PERIOD;
	}
	if (terms->given & EVENT_TERM_TIME) {
		attr->sample_type &= ~(uint64_t)PERF_SAMPLE_TIME;
		attr->sample_type |= terms->time ? PERF_SAMPLE_TIME : 0;
	}
	if (terms->given & EVENT_TERM_MAX_STACK)
		attr->sample_max_stack = terms->max_stack;
	if (terms->given & EVENT_TERM_INHERIT)
		attr->inherit = terms->inherit;
	if (terms->given & EVENT_TERM_OVERWRITE)
		attr->write_backward = terms->overwrite;
}

void evsel__add_filter(struct evsel *evsel, const char *filter)
{
	AUTO_FREE char *earlier = evsel->filter;

	evsel->filter = earlier ? xasprintf("(%s) && (%s)", earlier, filter) : xstrdup(filter);
}

int perf_event_open(const struct perf_event_attr *attr, pid_t tid, int cpu, int group_fd,
		    unsigned long flags)
{
	return syscall(SYS_perf_event_open, attr, tid, cpu, group_fd, flags | PERF_FLAG_FD_CLOEXEC);
}
