#include "util/capture/bpf/call_probe.h"

#include "util/capture/bpf/loader.h"
#include "util/system/cgroups.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

BPF_IMAGE(calls);

struct call_probe {
	const struct target *target;
	bool inherits;
	struct bpf_object *object;
	struct bpf_links links;
	volatile struct call_control *control; /* shared with the program */
};

static struct error *describe_target(struct call_settings *settings, const struct target *target)
{
	CLEANUP(cgroup_hierarchy__deinit) struct cgroup_hierarchy hierarchy = {};

	settings->pid_namespace = own_pid_namespace();
	settings->awaits_exec = target->kind == TARGET_WORKLOAD;
	settings->follows_tasks = target->kind == TARGET_WORKLOAD || target->kind == TARGET_TASKS;
	settings->filters_users = target->kind == TARGET_USERS;
	if (target->cgroups.count > MOST_TRACED_CGROUPS)
		return error__new("BPF tells at most %d cgroups apart", MOST_TRACED_CGROUPS);
	TRY(target->cgroups.count ? cgroup_hierarchy__init(&hierarchy, NULL) : NULL);
	vector__for_each (name, &target->cgroups) {
		uint64_t id = 0;

		TRY(cgroup_hierarchy__id(&hierarchy, *name, &id));
		settings->cgroups[settings->cgroup_count++] = id;
	}
	return saved_layout__init(&settings->layout);
}

static bool wants_system_calls(const struct call_settings *settings)
{
	for (size_t i = 0; i < ARRAY_SIZE(settings->calls); i++) {
		if (settings->calls[i].traits & CALL_IS_WANTED)
			return true;
	}
	return false;
}

static void add_id(const struct call_probe *probe, const char *map, uint32_t id)
{
	bpf_map_update_elem(bpf_object__map(probe->object, map), &id, &(uint8_t){ 1 }, BPF_ANY);
}

struct error *call_probe__load(struct call_settings *settings, const struct target *target,
			       const struct u32_vector *excluded, bool times_functions,
			       struct call_probe **made)
{
	OWNED(call_probe) probe = xcalloc(1, sizeof(*probe));
	uint32_t nobody = UINT32_MAX;

	*probe = (struct call_probe){ target, settings->inherits };
	TRY(describe_target(settings, target));
	TRY(bpf_object__from_image(calls_image, calls_image_end, &probe->object));
	TRY(bpf_object__set_constants(probe->object, settings, sizeof(*settings)));
	bpf_object__leave_out(probe->object,
			      wants_system_calls(settings) ? "" : "perf_enter perf_exit");
	bpf_object__leave_out(probe->object, settings->follows_tasks ? "" : "perf_adopt perf_fork");
	bpf_object__leave_out(probe->object, times_functions ? "" : "perf_function");
	if (!times_functions)
		bpf_map__set_max_entries(bpf_object__find_map_by_name(probe->object, "entered"), 1);
	TRY(bpf_object__load_for_users(
		probe->object,
		settings->filters_users ? &target->uids : &(struct u32_vector){ &nobody, 1 }));

	void *control = mmap(NULL, sizeof(*probe->control), PROT_READ | PROT_WRITE, MAP_SHARED,
			     bpf_object__map(probe->object, ".bss"), 0);

	if (control == MAP_FAILED)
		return error__errno(errno, "cannot share memory with a BPF program");
	probe->control = control;
	vector__for_each (pid, excluded)
		add_id(probe, "excluded", *pid);
	TRY(bpf_object__attach_to_tracepoints(probe->object, &probe->links));
	*made = STEAL(probe);
	return NULL;
}

void call_probe__delete(struct call_probe *probe)
{
	if (!probe)
		return;
	bpf_links__deinit(&probe->links);
	if (probe->control)
		munmap((void *)probe->control, sizeof(*probe->control));
	bpf_object__close(probe->object);
	free(probe);
}

struct error *call_probe__load_gate(const struct evlist *evlist, const struct target *target,
				    bool inherits, struct call_probe **made)
{
	vector__for_each (evsel, &evlist->events) {
		if ((*evsel)->is_probe && target->kind != TARGET_CPUS)
			return error__hint(
				error__wrap(call_probe__load(
						    &(struct call_settings){ .inherits = inherits },
						    target, &(struct u32_vector){}, false, made),
					    "cannot keep '%s' to the target", (*evsel)->name),
				"that needs root, and Linux 5.15 with BTF; a named probe of 'perf "
				"probe' needs neither once root has added it");
	}
	return NULL;
}

static struct bpf_program *program_of(const struct call_probe *probe, const char *name)
{
	return bpf_object__find_program_by_name(probe->object, name);
}

struct error *call_probe__gate(const struct call_probe *probe, int event_fd)
{
	return ioctl(event_fd, PERF_EVENT_IOC_SET_BPF,
		     bpf_program__fd(program_of(probe, "perf_gate")))
		       ? error__errno(errno, "cannot keep a probe to the target")
		       : NULL;
}

struct error *call_probe__time_function(struct call_probe *probe, uint32_t number,
					enum probe_place place, const char *subject,
					uint64_t offset)
{
	struct bpf_program *program = program_of(probe, "perf_function");
	const uint64_t cookie = (uint64_t)place << 32 | number;
	LIBBPF_OPTS(bpf_uprobe_opts, in_file, .bpf_cookie = cookie,
		    .retprobe = place == AFTER_RETURN);
	LIBBPF_OPTS(bpf_kprobe_opts, in_kernel, .bpf_cookie = cookie,
		    .retprobe = place == AFTER_KERNEL_RETURN);
	struct bpf_link *link =
		place >= BEFORE_KERNEL_BODY
			? bpf_program__attach_kprobe_opts(program, subject, &in_kernel)
			: bpf_program__attach_uprobe_opts(program, -1, subject, offset, &in_file);

	if (!link)
		return error__errno(errno, "the kernel refuses a probe");
	vector__push(&probe->links, link);
	return NULL;
}

struct evsel *call_probe__new_event(void)
{
	struct evsel *evsel =
		evsel__new(&(struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,
						      .config = PERF_COUNT_SW_BPF_OUTPUT,
						      .sample_type = PERF_SAMPLE_RAW },
			   CALLS_EVENT_NAME);

	evsel->is_cpu_wide = evsel->levels_given = true;
	return evsel;
}

void call_probe__set_output(const struct call_probe *probe, bool is_for_samples, int cpu,
			    int event_fd)
{
	bpf_map_update_elem(bpf_object__map(probe->object, is_for_samples ? "calls" : "rings"),
			    &cpu, &event_fd, BPF_ANY);
}

/* A thread that is made while its maker is yet to be adopted is found the next time round. */
void call_probe__adopt(const struct call_probe *probe, pid_t workload)
{
	enum { MOST_ROUNDS = 4 };
	CLEANUP(thread_map__deinit) struct thread_map threads = {};
	SCRATCH(nothing);

	for (size_t round = 0, known = 0; round < (probe->inherits ? MOST_ROUNDS : 1); round++) {
		if (probe->target->kind == TARGET_WORKLOAD)
			thread_map__add(&threads, workload, workload);
		else if (probe->target->kind == TARGET_TASKS)
			error__delete(target__find_threads(probe->target, &threads));
		if (known == threads.threads.count)
			return;
		for (; known < threads.threads.count; known++)
			add_id(probe, "wanted", threads.threads.items[known].tid);
		bpf_object__iterate(probe->object, "perf_adopt", &nothing);
	}
}

void call_probe__switch(const struct call_probe *probe, bool is_on)
{
	probe->control->is_on = is_on;
}

void call_probe__take_sums(const struct call_probe *probe, bool takes_all, struct call_sums *sums)
{
	const int map = bpf_object__map(probe->object, "sums");
	const size_t first = sums->count;
	struct sum_key key;
	struct sum_value sum;

	for (const void *last = NULL; !bpf_map_get_next_key(map, last, &key); last = &key) {
		if ((takes_all || key.generation != probe->control->generation) &&
		    !bpf_map_lookup_elem(map, &key, &sum))
			vector__push(sums, (struct call_sum){ key,
							      { sum.count, sum.total, sum.least,
								sum.most, (double)sum.squares } });
	}
	for (size_t i = first; i < sums->count; i++)
		bpf_map_delete_elem(map, &sums->items[i].key);
	probe->control->generation ^= 1;
}

uint64_t call_probe__open_functions(const struct call_probe *probe)
{
	return probe->control->open_functions;
}
