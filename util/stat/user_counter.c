#include "util/stat/user_counter.h"

#include "util/capture/bpf/loader.h"
#include "util/capture/bpf/maps.h"
#include "util/system/permissions.h"

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>

enum { MOST_THREAD_TOTALS = 256 * 1024 };

BPF_IMAGE(user_counter);

struct user_counter {
	const struct evlist *evlist;
	const struct log *log;
	bool by_thread, by_user, has_warned;
	struct cpu_map cpus;
	struct bpf_object *object;
	VECTOR(struct bpf_link *) links;
	struct id_map index_by_key; /* of the totals that were there at the last reading */
	VECTOR(struct reading) previous;
};

static struct bpf_map *find_map(const struct user_counter *counter, const char *name)
{
	return bpf_object__find_map_by_name(counter->object, name);
}

static bool configure(const struct user_counter *counter, uint32_t users)
{
	const struct user_counter_settings settings = {
		counter->evlist->events.count,
		counter->by_thread,
		counter->by_user,
		{ SYS_setuid, SYS_setreuid, SYS_setresuid },
	};
	const uint32_t slots = (cpu_map__last(&counter->cpus) + 1) * settings.event_count;

	return !bpf_map__set_initial_value(find_map(counter, ".rodata"), &settings,
					   sizeof(settings)) &&
	       !bpf_map__set_max_entries(find_map(counter, "counters"), slots) &&
	       !bpf_map__set_max_entries(find_map(counter, "totals"),
					 counter->by_thread ? MOST_THREAD_TOTALS : slots * users);
}

/* Runs the program on each CPU, in an interrupt of whatever thread is there. */
static struct error *end_slices(const struct user_counter *counter)
{
	const int program =
		bpf_program__fd(bpf_object__find_program_by_name(counter->object, "perf_switch"));

	for (int cpu = -1; (cpu = cpu_map__next(&counter->cpus, cpu)) >= 0;) {
		LIBBPF_OPTS(bpf_test_run_opts, options, .flags = BPF_F_TEST_RUN_ON_CPU, .cpu = cpu);

		/* ENXIO is for a CPU that has gone offline. */
		if (bpf_prog_test_run_opts(program, &options) && errno != ENXIO)
			return error__errno(errno, "cannot run a BPF program on CPU %d", cpu);
	}
	return NULL;
}

static struct error *attach(struct user_counter *counter)
{
	struct bpf_program *program;

	bpf_object__for_each_program (program, counter->object) {
		struct bpf_link *link = bpf_program__attach(program);

		if (!link)
			return error__errno(errno, "cannot attach a BPF program");
		vector__push(&counter->links, link);
	}
	return NULL;
}

struct error *user_counter__new(const struct evlist *evlist, const struct u32_vector *uids,
				enum aggregation_mode mode, const struct log *log,
				struct user_counter **made)
{
	OWNED(user_counter) counter = xcalloc(1, sizeof(*counter));
	struct permissions permissions;

	*counter = (struct user_counter){ evlist, log, mode == AGGREGATE_THREAD,
					  mode == AGGREGATE_USER };
	permissions__read(&permissions);
	if (!permissions.perfmon)
		return error__new("counting on every CPU needs root");
	if (permissions.in_pid_namespace)
		return error__new("BPF would also count the threads outside this pid namespace");
	if (!evlist->events.count || evlist->events.count > MOST_COUNTED_EVENTS)
		return error__new("BPF reads from 1 to %d events at each context switch",
				  MOST_COUNTED_EVENTS);
	TRY(cpu_map__online(&counter->cpus));
	TRY(bpf_object__from_image(user_counter_image, user_counter_image_end, &counter->object));
	if (!configure(counter, uids->count))
		return error__errno(errno, "cannot set up a BPF program");
	TRY(bpf_object__load_for_users(counter->object, uids));
	TRY(end_slices(counter));
	TRY(attach(counter));
	*made = STEAL(counter);
	return NULL;
}

void user_counter__delete(struct user_counter *counter)
{
	if (!counter)
		return;
	vector__for_each (link, &counter->links)
		bpf_link__destroy(*link);
	vector__deinit(&counter->links);
	bpf_object__delete(counter->object);
	id_map__deinit(&counter->index_by_key);
	vector__deinit(&counter->previous);
	free(counter);
}

struct error *user_counter__start(struct user_counter *counter)
{
	const int map = bpf_map__fd(find_map(counter, "counters"));

	vector__for_each (item, &counter->evlist->events) {
		const struct evsel *evsel = *item;

		vector__for_each (descriptor, &evsel->descriptors) {
			const uint32_t slot =
				descriptor->cpu * counter->evlist->events.count + evsel->index;

			if (!evsel__ignores_threads(evsel) &&
			    bpf_map_update_elem(map, &slot, &descriptor->fd, BPF_ANY))
				return error__errno(errno, "cannot hand '%s' to a BPF program",
						    evsel->name);
		}
	}
	return NULL;
}

static uint64_t number_of(struct total_key key)
{
	return (uint64_t)key.uid << 32 | (key.owner * MOST_COUNTED_EVENTS + key.event);
}

static struct user_reading take_total(const struct user_counter *counter, struct total_key key,
				      const struct total *total)
{
	const uint32_t index = id_map__get(&counter->index_by_key, number_of(key));
	struct reading before =
		index == ID_NONE ? (struct reading){} : counter->previous.items[index];
	struct user_reading taken = {
		.event = key.event,
		.tid = counter->by_thread ? (pid_t)key.owner : -1,
		.uid = key.uid,
		.reading = reading__advance(
			&before, (struct reading){ total->value, total->enabled, total->running }),
	};

	memcpy(taken.comm, total->comm, sizeof(taken.comm) - 1);
	return taken;
}

/* A thread that has gone and has stopped counting makes room for others. */
static bool is_spent(const struct user_reading *taken)
{
	return taken->tid > 0 && !taken->reading.enabled && kill(taken->tid, 0) < 0 &&
	       errno == ESRCH;
}

struct error *user_counter__read(struct user_counter *counter, struct user_reading_vector *readings)
{
	const int map = bpf_map__fd(find_map(counter, "totals"));
	AUTO_VECTOR VECTOR(struct total_key) keys = {};
	struct user_counter next = {};
	struct total total;

	TRY(end_slices(counter));
	for (struct total_key key;
	     !bpf_map_get_next_key(map, keys.count ? vector__last(&keys) : NULL, &key);)
		vector__push(&keys, key);
	if (keys.count >= MOST_THREAD_TOTALS && counter->by_thread && !counter->has_warned) {
		log__warn(counter->log, "threads beyond the first %zu were not counted",
			  keys.count / counter->evlist->events.count);
		log__hint(counter->log, "-I makes room by forgetting those that have ended");
		counter->has_warned = true;
	}
	vector__for_each (key, &keys) {
		if (bpf_map_lookup_elem(map, key, &total))
			continue;
		vector__push(readings, take_total(counter, *key, &total));
		if (is_spent(vector__last(readings)) && !bpf_map_delete_elem(map, key))
			continue;
		id_map__set(&next.index_by_key, number_of(*key), next.previous.count);
		vector__push(&next.previous,
			     (struct reading){ total.value, total.enabled, total.running });
	}
	id_map__deinit(&counter->index_by_key);
	vector__deinit(&counter->previous);
	counter->index_by_key = next.index_by_key;
	counter->previous = next.previous;
	return NULL;
}
