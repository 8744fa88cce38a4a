#include "util/stat/counters.h"

#include <errno.h>
#include <sys/ioctl.h>

void counters__deinit(struct counters *counters)
{
	vector__for_each (readings, &counters->previous)
		vector__deinit(readings);
	vector__deinit(&counters->previous);
	evlist__close(counters->evlist);
}

struct error *counters__open(struct counters *counters, struct open_options options, bool on_exec)
{
	vector__for_each (item, &counters->evlist->events) {
		struct evsel *evsel = *item;
		struct perf_event_attr *attr = &evsel->attr;

		if (evsel->terms.given & ~(EVENT_TERM_INHERIT | EVENT_TERM_PERIOD))
			return error__usage("'%s' has a term that is only for sampling",
					    evsel->name);
		attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
		attr->disabled = 1;
		attr->inherit = counters->inherit;
		attr->enable_on_exec = on_exec;
		evsel__apply_terms(evsel);
	}
	options.keep_unsupported = true;
	TRY(evlist__open(counters->evlist, &options));
	vector__extend(&counters->previous, counters->evlist->events.count);
	vector__for_each (evsel, &counters->evlist->events) {
		vector__extend(&counters->previous.items[(*evsel)->index],
			       (*evsel)->descriptors.count);
		/* A thread's name can only be learned while it lives. */
		vector__for_each (descriptor, &(*evsel)->descriptors)
			aggregation__unit_of(counters->aggregation, descriptor);
	}
	return NULL;
}

struct error *counters__enable_on_cpus(const struct counters *counters)
{
	for (size_t i = counters->evlist->events.count; i-- > 0;) {
		const struct evsel *evsel = counters->evlist->events.items[i];

		if (evsel->descriptors.count && evsel->descriptors.items[0].thread.tid < 0)
			TRY(evsel__switch(evsel, true));
	}
	return NULL;
}

static struct error *collect_event(struct counters *counters, const struct evsel *evsel,
				   struct counts *counts)
{
	const uint32_t row = counts->layout->row_of_event.items[evsel->index];

	for (size_t i = 0; i < evsel->descriptors.count; i++) {
		const struct event_descriptor *descriptor = &evsel->descriptors.items[i];
		const uint32_t unit = aggregation__unit_of(counters->aggregation, descriptor);
		struct reading *before = &counters->previous.items[evsel->index].items[i];
		struct reading now = *before;

		/* A pinned event that has lost its counter reads as empty. */
		if (read(descriptor->fd, &now, sizeof(now)) < 0)
			return error__errno(errno, "cannot read '%s'", evsel->name);

		const struct reading step = {
			now.value - (evsel->snapshot ? 0 : MIN(before->value, now.value)),
			now.enabled - MIN(before->enabled, now.enabled),
			now.running - MIN(before->running, now.running),
		};

		*before = now;
		if (unit != ID_NONE)
			count__add_reading(counts__cell(counts, unit, row), step, counters->scale);
	}
	return NULL;
}

struct error *counters__collect(struct counters *counters, struct counts *counts)
{
	vector__for_each (evsel, &counters->evlist->events)
		TRY(collect_event(counters, *evsel, counts));
	return NULL;
}

static void drop_oldest(struct evsel *evsel, struct reading_vector *previous, size_t old_count)
{
	struct event_descriptor *descriptors = evsel->descriptors.items;
	const size_t kept = evsel->descriptors.count - old_count;

	if (!old_count)
		return;
	for (size_t i = 0; i < old_count; i++)
		close(descriptors[i].fd);
	memmove(descriptors, descriptors + old_count, kept * sizeof(*descriptors));
	memmove(previous->items, previous->items + old_count, kept * sizeof(*previous->items));
	evsel->descriptors.count = previous->count = kept;
}

struct error *counters__move(struct counters *counters, struct open_options options, bool enabled,
			     struct counts *counts)
{
	const struct evlist *evlist = counters->evlist;
	AUTO_VECTOR struct u64_vector old_counts = {};

	vector__for_each (evsel, &evlist->events)
		vector__push(&old_counts, (*evsel)->is_uncore ? 0 : (*evsel)->descriptors.count);
	TRY(counters__open(counters, options, false));
	for (size_t event = evlist->events.count; enabled && event-- > 0;) {
		const struct evsel *evsel = evlist->events.items[event];

		for (size_t i = 0; i < evsel->descriptors.count; i++)
			ioctl(evsel->descriptors.items[i].fd,
			      i < old_counts.items[event] ? PERF_EVENT_IOC_DISABLE
							  : PERF_EVENT_IOC_ENABLE,
			      0);
	}
	TRY(counters__collect(counters, counts));
	for (size_t event = 0; event < evlist->events.count; event++)
		drop_oldest(evlist->events.items[event], &counters->previous.items[event],
			    old_counts.items[event]);
	return NULL;
}
