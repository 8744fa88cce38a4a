#include "util/stat/core_times.h"

struct kind_time {
	uint64_t running; /* the longest of its events */
	bool is_multiplexed; /* or may be: a hidden event is alone on its PMU */
};

struct thread_times {
	VECTOR(struct kind_time) kinds;
};

void core_times__deinit(struct core_times *times)
{
	vector__for_each (thread, &times->threads)
		vector__deinit(&thread->kinds);
	vector__deinit(&times->threads);
	id_map__deinit(&times->index_by_tid);
	intern_table__deinit(&times->kinds);
}

void core_times__add(struct core_times *times, const struct evsel *evsel, pid_t tid,
		     struct reading reading)
{
	const uint32_t kind =
		intern_table__add(&times->kinds, evsel->pmu_name, strlen(evsel->pmu_name));

	if (id_map__get(&times->index_by_tid, tid) == ID_NONE) {
		id_map__set(&times->index_by_tid, tid, times->threads.count);
		vector__append(&times->threads);
	}

	struct thread_times *thread = &times->threads.items[id_map__get(&times->index_by_tid, tid)];

	vector__extend(&thread->kinds, (size_t)kind + 1);
	thread->kinds.items[kind].running = MAX(thread->kinds.items[kind].running, reading.running);
	thread->kinds.items[kind].is_multiplexed |= !evsel->is_hidden;
}

/* Time that no event accounts for was lost to multiplexing, by each kind in proportion. */
void core_times__correct(const struct core_times *times, const struct evsel *evsel, pid_t tid,
			 struct reading *reading)
{
	const struct thread_times *thread =
		&times->threads.items[id_map__get(&times->index_by_tid, tid)];
	const uint32_t own =
		intern_table__find(&times->kinds, evsel->pmu_name, strlen(evsel->pmu_name));
	uint64_t exact = 0, multiplexed = 0;

	vector__for_each (kind, &thread->kinds)
		*(kind->is_multiplexed ? &multiplexed : &exact) += kind->running;

	const uint64_t rest = reading->enabled - MIN(exact, reading->enabled);

	if (multiplexed)
		reading->enabled = (uint64_t)((unsigned __int128)rest *
					      thread->kinds.items[own].running / multiplexed);
	else
		reading->enabled = rest;
	reading->enabled = MAX(reading->enabled, reading->running);
}
