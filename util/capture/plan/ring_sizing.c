#include "util/capture/plan/ring_sizing.h"

#include "util/system/limits.h"

#include <inttypes.h>

enum {
	KIB = 1024,
	MIB = 1024 * KIB,
	USUAL_RING_SIZE = 512 * KIB,
	TRACEPOINT_RING_SIZE = 4 * MIB, /* their rate cannot be known */
	LARGEST_DEFAULT_RING_SIZE = 256 * MIB,
	LEAST_BACKLOG_LIMIT = 128 * MIB,
	RING_TURNS_PER_SECOND = 10,
	SHARE_OF_MEMORY = 16, /* default rings take at most this fraction of what is installed */

	/* Generous guesses. */
	BASIC_SAMPLE_SIZE = 64,
	CALLCHAIN_SIZE = 256,
	BRANCH_STACK_SIZE = 800,
};

struct memory_budget memory_budget__of_this_process(void)
{
	return (struct memory_budget){ limits__lockable_bytes(),
				       (uint64_t)sysconf(_SC_PHYS_PAGES) * getpagesize() };
}

/* Never less than a page. */
static uint64_t power_of_two_within(uint64_t size)
{
	return 1ULL << (63 - __builtin_clzll(MAX(size, (uint64_t)getpagesize())));
}

static uint64_t samples_per_second(const struct evsel *evsel)
{
	if (evsel->attr.freq || !evsel->attr.sample_period)
		return MIN(evsel->attr.sample_freq, NSEC_PER_SEC);
	return evsel__is_clock(evsel) ? NSEC_PER_SEC / evsel->attr.sample_period + 1
				      : DEFAULT_FREQUENCY;
}

static uint64_t sample_size(const struct perf_event_attr *attr)
{
	return BASIC_SAMPLE_SIZE + attr->sample_stack_user +
	       (attr->sample_type & PERF_SAMPLE_CALLCHAIN ? CALLCHAIN_SIZE : 0) +
	       (attr->sample_type & PERF_SAMPLE_BRANCH_STACK ? BRANCH_STACK_SIZE : 0);
}

/* The events that one name expands to, for each kind of core or each cgroup, take turns. */
static uint64_t bytes_per_turn(const struct evlist *evlist)
{
	const struct evsel *previous = NULL;
	uint64_t total = 0;

	vector__for_each (each, &evlist->events) {
		const struct evsel *evsel = *each;

		if (!evsel__is_traced(evsel) && (!previous || previous->origin != evsel->origin))
			total += samples_per_second(evsel) * sample_size(&evsel->attr);
		previous = evsel;
	}
	return total / RING_TURNS_PER_SECOND;
}

static uint64_t wanted_ring_size(const struct evlist *evlist)
{
	uint64_t size = MAX(bytes_per_turn(evlist), (uint64_t)USUAL_RING_SIZE);

	vector__for_each (evsel, &evlist->events) {
		const struct perf_event_attr *attr = &(*evsel)->attr;
		const uint64_t with_stacks =
			DEFAULT_FREQUENCY / RING_TURNS_PER_SECOND * sample_size(attr);

		if (evsel__is_traced(*evsel))
			size = MAX(size, MAX(with_stacks, (uint64_t)TRACEPOINT_RING_SIZE));
	}
	return power_of_two_within(MIN(2 * size - 1, (uint64_t)LARGEST_DEFAULT_RING_SIZE));
}

static void fit_stacks(struct capture_plan *plan, uint64_t ring_size)
{
	const uint64_t needed = bytes_per_turn(plan->job.evlist);

	if (needed <= ring_size)
		return;
	vector__for_each (evsel, &plan->job.evlist->events) {
		struct call_graph *graph = &plan->call_graphs.items[(*evsel)->index];
		const uint64_t share = graph->stack_size * ring_size / needed / 8 * 8;

		if (graph->mode != CALL_GRAPH_UNWIND || graph->stack_size_is_given)
			continue;
		graph->stack_size = MAX(share, (uint64_t)DEFAULT_STACK_COPY_SIZE);
		(*evsel)->attr.sample_stack_user = graph->stack_size;
		log__verbose(plan->job.log, "copying %" PRIu32 " bytes of stack, to fit the rings",
			     graph->stack_size);
	}
}

static struct error *check_room(const struct evlist *evlist, uint64_t ring_size)
{
	vector__for_each (evsel, &evlist->events) {
		if (sample_size(&(*evsel)->attr) > ring_size)
			return error__hint(error__new("a ring of %" PRIu64
						      " KiB cannot hold one sample of '%s'",
						      ring_size / KIB, (*evsel)->name),
					   "raise -m or 'ulimit -l', or copy less stack");
	}
	return NULL;
}

struct error *ring_sizing__plan(struct capture_plan *plan, struct memory_budget budget,
				struct drain_options *rings)
{
	const struct recorder_settings *settings = plan->job.settings;
	const uint64_t page = getpagesize();
	const uint64_t online = cpu_map__count(&plan->online);
	const uint64_t sampled = cpu_map__count(&plan->job.target->cpus);
	const uint64_t total = MIN(budget.lockable, budget.installed / SHARE_OF_MEMORY);
	const uint64_t side_band =
		power_of_two_within(MIN(total / online / 10, (uint64_t)USUAL_RING_SIZE));
	const uint64_t left = total - MIN(total, online * (side_band + page) + sampled * page);
	const uint64_t samples = settings->ring_pages ? settings->ring_pages * page
						      : MIN(wanted_ring_size(plan->job.evlist),
							    power_of_two_within(left / sampled));

	fit_stacks(plan, samples);
	*rings = (struct drain_options){
		.cpus = { [RING_SAMPLES] = plan->job.target->cpus,
			  [RING_SIDE_BAND] = plan->online },
		.ring_sizes = { [RING_SAMPLES] = samples, [RING_SIDE_BAND] = side_band },
		.fixed_sample_rings = settings->ring_pages,
		.has_helpers = settings->has_thread_for_each_ring,
		.use_clock = plan->use_clock,
		.clock = plan->clock,
		.realtime_priority = (int)settings->realtime_priority,
		.backlog_limit = MAX(2 * sampled * samples, (uint64_t)LEAST_BACKLOG_LIMIT),
	};
	return check_room(plan->job.evlist, samples);
}
