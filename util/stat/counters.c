#include "util/stat/counters.h"

#include "util/stat/core_times.h"

#include <errno.h>
#include <sys/ioctl.h>

void counters__deinit(struct counters *counters)
{
	user_counter__delete(counters->by_user);
	vector__for_each (readings, &counters->previous)
		vector__deinit(readings);
	vector__deinit(&counters->previous);
	evlist__close(counters->evlist);
}

/* A thread's name and user can only be learned while it lives. */
static void learn_units(const struct counters *counters)
{
	vector__for_each (evsel, &counters->evlist->events) {
		vector__for_each (descriptor, &(*evsel)->descriptors)
			aggregation__unit_of(counters->aggregation, descriptor);
	}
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
		/* The kernel does not count a disabled member when it checks that a group fits. */
		attr->disabled = evsel == evsel->leader;
		attr->enable_on_exec = attr->disabled && on_exec;
		attr->inherit = counters->inherit;
		evsel__apply_terms(evsel);
		attr->inherit &= options.threads != NULL;
	}
	options.keep_unsupported = true;
	TRY(evlist__open(counters->evlist, &options));
	vector__extend(&counters->previous, counters->evlist->events.count);
	vector__for_each (evsel, &counters->evlist->events) {
		vector__extend(&counters->previous.items[(*evsel)->index],
			       (*evsel)->descriptors.count);
	}
	learn_units(counters);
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

/* What an event has counted at one place, or for one thread, since it was last read. */
struct step {
	const struct evsel *evsel;
	const struct event_descriptor *descriptor;
	struct reading reading;
};

DEFINE_VECTOR(step_vector, struct step);

/* Of a thread's descriptors on several CPUs, each is enabled throughout and runs in turn. */
static void add_step(struct step_vector *steps, struct step step)
{
	struct step *last = steps->count ? vector__last(steps) : NULL;
	const struct event_descriptor *place = step.descriptor;

	if (!last || last->evsel != step.evsel || place->thread.tid < 0 ||
	    last->descriptor->thread.tid != place->thread.tid ||
	    last->descriptor->cpu >= place->cpu) {
		vector__push(steps, step);
		return;
	}
	last->descriptor = place;
	last->reading.value += step.reading.value;
	last->reading.running += step.reading.running;
	last->reading.enabled = MAX(last->reading.enabled, step.reading.enabled);
}

static struct error *read_event(struct counters *counters, const struct evsel *evsel,
				struct step_vector *steps)
{
	for (size_t i = 0; i < evsel->descriptors.count; i++) {
		const struct event_descriptor *descriptor = &evsel->descriptors.items[i];
		struct reading *before = &counters->previous.items[evsel->index].items[i];
		struct reading now = *before;

		/* A pinned event that has lost its counter reads as empty. */
		if (read(descriptor->fd, &now, sizeof(now)) < 0)
			return error__errno(errno, "cannot read '%s'", evsel->name);
		before->value = evsel->snapshot ? 0 : before->value;
		add_step(steps, (struct step){ evsel, descriptor, reading__advance(before, now) });
	}
	return NULL;
}

static bool moves_between_kinds(const struct step *step)
{
	return step->evsel->is_hybrid && step->descriptor->thread.tid >= 0;
}

static void add_to_cell(const struct counters *counters, struct counts *counts, uint32_t event,
			int cpu, uint32_t unit, struct reading reading)
{
	const uint32_t row = counts->layout->row_of_event.items[event];

	count_writer__add(counters->writer, event, cpu, reading);
	if (unit != ID_NONE && row != ID_NONE)
		count__add_reading(counts__cell(counts, unit, row), reading, counters->scale);
}

static struct error *collect_by_user(struct counters *counters, struct counts *counts)
{
	AUTO_VECTOR struct user_reading_vector readings = {};

	TRY(user_counter__read(counters->by_user, &readings));
	vector__for_each (each, &readings)
		add_to_cell(counters, counts, each->event, -1,
			    counters->aggregation->mode == AGGREGATE_USER
				    ? aggregation__unit_of_user(counters->aggregation, each->uid)
				    : aggregation__unit_of_thread(counters->aggregation, each->tid,
								  each->comm),
			    each->reading);
	return NULL;
}

struct error *counters__collect(struct counters *counters, struct counts *counts)
{
	CLEANUP(core_times__deinit) struct core_times times = {};
	AUTO_VECTOR struct step_vector steps = {};

	vector__for_each (evsel, &counters->evlist->events) {
		if (!counters->by_user || evsel__ignores_threads(*evsel))
			TRY(read_event(counters, *evsel, &steps));
	}
	vector__for_each (step, &steps) {
		if (moves_between_kinds(step))
			core_times__add(&times, step->evsel, step->descriptor->thread.tid,
					step->reading);
	}
	vector__for_each (step, &steps) {
		if (moves_between_kinds(step))
			core_times__correct(&times, step->evsel, step->descriptor->thread.tid,
					    &step->reading);
		add_to_cell(counters, counts, step->evsel->index, step->descriptor->cpu,
			    aggregation__unit_of(counters->aggregation, step->descriptor),
			    step->reading);
	}
	return counters->by_user ? collect_by_user(counters, counts) : NULL;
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
		vector__push(&old_counts,
			     evsel__ignores_threads(*evsel) ? 0 : (*evsel)->descriptors.count);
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
	id_map__deinit(&counters->aggregation->uid_by_tid);
	learn_units(counters);
	return NULL;
}
