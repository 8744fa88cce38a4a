#include "util/capture/rings/attachment.h"

#include "util/capture/bpf/call_probe.h"
#include "util/capture/bpf/uid_filter.h"
#include "util/event/open.h"

#include <errno.h>
#include <poll.h>
#include <sys/ioctl.h>

#define SAMPLE_ID_FIELDS                                                                           \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

static struct perf_event_attr *add_dummy(struct attachment *attachment, enum attached_list list)
{
	const struct perf_event_attr *first =
		&attachment->lists[LIST_EVENTS]->events.items[0]->attr;
	const struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.sample_period = 1,
		.sample_type = first->sample_type & SAMPLE_ID_FIELDS,
		.disabled = 1,
		.inherit = !capture_plan__sampling(attachment->plan)->no_inherit,
		.exclude_kernel = 1,
		.exclude_hv = 1,
		.sample_id_all = 1,
		.use_clockid = first->use_clockid,
		.clockid = first->clockid,
	};

	return &evlist__add(attachment->lists[list], evsel__new(&attr, "dummy:u"))->attr;
}

static void ask_for_side_band(const struct capture_plan *plan, struct perf_event_attr *attr)
{
	attr->mmap = attr->mmap2 = attr->comm = attr->comm_exec = attr->task = attr->ksymbol = 1;
	attr->mmap_data = plan->data_mappings;
	attr->namespaces = capture_plan__sampling(plan)->namespaces;
	/* It would spoil the records of other profilers: see record__has_stray_build_id_bit(). */
	attr->build_id = plan->job.target->kind == TARGET_WORKLOAD;
}

static void add_own_events(struct attachment *attachment)
{
	const struct capture_plan *plan = attachment->plan;
	struct perf_event_attr *side_band = add_dummy(attachment, LIST_SIDE_BAND);

	ask_for_side_band(plan, side_band);
	/*
	 * Between tasks whose events are all inherited, the kernel swaps those at a switch, and
	 * then pairs their counts by an order that the two need not share.
	 */
	if (capture_plan__sampling(plan)->thread_counts)
		add_dummy(attachment, LIST_SIDE_BAND)->inherit = 0;
	if (capture_plan__records_switches(plan)) {
		struct perf_event_attr *switches = add_dummy(attachment, LIST_SWITCHES);

		switches->context_switch = 1;
		switches->enable_on_exec = capture_plan__starts_at_exec(plan);
	}
	if (plan->python_probe || plan->wait_probe || plan->job.settings->call_probe)
		probe_output__configure(add_dummy(attachment, LIST_PROBES));
	if (!capture_plan__sampling(plan)->all_cgroups)
		return;

	const bool cpu_wide = permissions__allow_cpu_wide(&plan->permissions);
	struct perf_event_attr *cgroups =
		cpu_wide ? add_dummy(attachment, LIST_NEW_CGROUPS) : side_band;

	/* The kernel passes over a per-CPU event that asks for cgroup records and no others. */
	side_band->ksymbol = 0;
	cgroups->ksymbol = cgroups->cgroup = 1;
}

static enum ring_kind ring_of(enum attached_list list)
{
	return list < LIST_SIDE_BAND ? RING_SAMPLES : RING_SIDE_BAND;
}

static bool is_on_cpus(const struct attachment *attachment, enum attached_list list)
{
	return attachment->plan->per_cpu || list == LIST_NEW_CGROUPS || list == LIST_PROBES;
}

static struct error *open_list_on(const struct attachment *attachment, enum attached_list list,
				  const struct cpu_map *cpus, const struct thread_map *threads,
				  const struct log *log)
{
	const struct open_options options = {
		.cpus = cpus,
		.threads = is_on_cpus(attachment, list) ? NULL : threads,
		.skip_forbidden = attachment->plan->selection == SELECT_USERS,
		.log = log,
	};

	if (!attachment->lists[list]->events.count || (options.threads && !threads->threads.count))
		return NULL;
	return evlist__open(attachment->lists[list], &options);
}

static struct error *open_list(const struct attachment *attachment, enum attached_list list,
			       const struct thread_map *threads, const struct log *log)
{
	return open_list_on(attachment, list, &attachment->cpus[ring_of(list)], threads, log);
}

/* Where the kernel refuses one of the other programs, the recorder does the same job itself. */
static struct error *attach_program(const struct capture_plan *plan, const struct evsel *evsel,
				    int fd)
{
	const int program = plan->python_probe && plan->call_graphs.items[evsel->index].mode ==
							  CALL_GRAPH_UNWIND
				    ? python_probe__program(plan->python_probe)
				    : plan->uid_program;

	if (evsel->is_cpu_wide)
		return evsel->is_probe && plan->call_probe ? call_probe__gate(plan->call_probe, fd)
							   : NULL;
	if (plan->wait_probe && capture_plan__is_off_cpu_event(plan, evsel))
		return uid_filter__attach(wait_probe__program(plan->wait_probe), fd)
			       ? NULL
			       : error__errno(errno, "cannot time waits by BPF");
	if (program >= 0 && uid_filter__suits(&evsel->attr) && !uid_filter__attach(program, fd))
		log__verbose(plan->job.log, "event '%s' takes no BPF program: %s", evsel->name,
			     strerror(errno));
	return NULL;
}

static void connect_probes(const struct capture_plan *plan, const struct event_descriptor *output)
{
	if (plan->python_probe)
		python_probe__set_output(plan->python_probe, output->cpu, output->fd);
	if (plan->wait_probe)
		wait_probe__set_output(plan->wait_probe, output->cpu, output->fd);
	if (plan->call_probe)
		call_probe__set_output(plan->call_probe, false, output->cpu, output->fd);
}

static bool is_connected(const struct attachment *attachment, const struct event_descriptor *one)
{
	return attachment__slot(attachment, one->id) != ID_NONE;
}

/* New descriptors stand last. Returns the index of the first. */
static size_t first_new_descriptor(const struct attachment *attachment, const struct evsel *evsel)
{
	size_t first = evsel->descriptors.count;

	while (first && !is_connected(attachment, &evsel->descriptors.items[first - 1]))
		first--;
	return first;
}

static struct error *connect_new(struct attachment *attachment, enum attached_list list,
				 const struct evsel *evsel, bool enable)
{
	const uint32_t lane = list == LIST_EVENTS ? evsel->index : MAX_EVENTS + list;

	for (size_t i = first_new_descriptor(attachment, evsel); i < evsel->descriptors.count;
	     i++) {
		const struct event_descriptor *descriptor = &evsel->descriptors.items[i];

		id_map__set(&attachment->slot_by_id, descriptor->id,
			    lane * CPU_LIMIT + descriptor->cpu);
		TRY(drain__connect(attachment->drain, ring_of(list), evsel, descriptor));
		if (list == LIST_EVENTS)
			TRY(attach_program(attachment->plan, evsel, descriptor->fd));
		if (evsel->is_cpu_wide && !evsel->is_probe)
			call_probe__set_output(attachment->plan->call_probe, true, descriptor->cpu,
					       descriptor->fd);
		if (list == LIST_PROBES)
			connect_probes(attachment->plan, descriptor);
		if (enable)
			ioctl(descriptor->fd, PERF_EVENT_IOC_ENABLE, 0);
	}
	return NULL;
}

/* An event for one kind of core is not open if -C names none of those. It still needs an id. */
static struct error *note_first_ids(struct attachment *attachment)
{
	const struct evlist *evlist = attachment->lists[LIST_EVENTS];

	if (!evlist__descriptor_count(evlist))
		return error__new(
			"there is nothing to observe: the threads have exited, or the events "
			"count on other CPUs");
	vector__for_each (evsel, &evlist->events)
		vector__push(&attachment->first_ids,
			     (*evsel)->descriptors.count ? (*evsel)->descriptors.items[0].id
							 : INT64_MAX - (uint64_t)(*evsel)->index);
	return NULL;
}

/* A user may have no thread yet. Opening the events on ourselves settles their attrs and names. */
static struct error *try_events_on_ourselves(struct attachment *attachment)
{
	CLEANUP(thread_map__deinit) struct thread_map self = {};

	thread_map__add(&self, getpid(), getpid());
	TRY(open_list(attachment, LIST_EVENTS, &self, attachment->plan->job.log));
	TRY(note_first_ids(attachment));
	evlist__close(attachment->lists[LIST_EVENTS]);
	return NULL;
}

struct error *attachment__init(struct attachment *attachment, const struct capture_plan *plan,
			       const struct drain_options *rings)
{
	*attachment = (struct attachment){
		.plan = plan,
		.cpus = { [RING_SAMPLES] = plan->job.target->cpus, [RING_SIDE_BAND] = plan->online }
	};
	for (int list = 0; list < LIST_COUNT; list++)
		attachment->lists[list] = list ? &attachment->own_lists[list] : plan->job.evlist;
	add_own_events(attachment);
	TRY(open_list(attachment, LIST_EVENTS, &plan->threads, plan->job.log));
	if (!evlist__descriptor_count(plan->job.evlist) && plan->selection == SELECT_USERS)
		TRY(try_events_on_ourselves(attachment));
	else
		TRY(note_first_ids(attachment));
	for (int list = LIST_EVENTS + 1; list < LIST_COUNT; list++)
		TRY(open_list(attachment, list, &plan->threads, NULL));
	TRY(drain__new(rings, &attachment->drain));
	for (int list = 0; list < LIST_COUNT; list++) {
		vector__for_each (evsel, &attachment->lists[list]->events)
			TRY(connect_new(attachment, list, *evsel, false));
	}
	return NULL;
}

void attachment__deinit(struct attachment *attachment)
{
	if (!attachment->plan)
		return;
	evlist__close(attachment->lists[LIST_EVENTS]);
	for (int list = 0; list < LIST_COUNT; list++)
		evlist__deinit(&attachment->own_lists[list]);
	drain__delete(attachment->drain);
	id_map__deinit(&attachment->slot_by_id);
	vector__deinit(&attachment->first_ids);
	vector__deinit(&attachment->closed_ids);
}

static struct error *describe_event(const struct attachment *attachment, const struct evsel *evsel,
				    struct recording *recording)
{
	const struct capture_plan *plan = attachment->plan;
	struct perf_event_attr attr = evsel->attr;
	struct recorded_event *event = NULL;

	if (evsel->index == 0) {
		ask_for_side_band(plan, &attr);
		attr.context_switch = capture_plan__records_switches(plan);
		attr.cgroup = capture_plan__sampling(plan)->all_cgroups;
	}
	TRY(recording__add_event(recording, &attr, sizeof(attr), &event));
	recorded_event__set_name(event, evsel->name);
	event->leader = evsel->leader->index;
	event->group_size = evsel->group_size;
	event->group_name = evsel->group_name ? xstrdup(evsel->group_name) : NULL;
	TRY(recording__add_id(recording, event, attachment->first_ids.items[evsel->index]));
	/* A reader subtracts each count from the last with the same id, so these all matter. */
	for (size_t i = 1; attr.sample_type & PERF_SAMPLE_READ && i < evsel->descriptors.count; i++)
		TRY(recording__add_id(recording, event, evsel->descriptors.items[i].id));
	return NULL;
}

struct error *attachment__describe(const struct attachment *attachment, struct recording *recording)
{
	vector__for_each (evsel, &attachment->lists[LIST_EVENTS]->events)
		TRY(describe_event(attachment, *evsel, recording));
	return NULL;
}

struct error *attachment__enable_side_band(const struct attachment *attachment)
{
	TRY(evlist__enable(attachment->lists[LIST_SIDE_BAND]));
	return evlist__enable(attachment->lists[LIST_NEW_CGROUPS]);
}

struct error *attachment__await_exec(struct attachment *attachment)
{
	attachment->enabled = true;
	if (attachment->plan->call_probe)
		call_probe__switch(attachment->plan->call_probe, true);
	vector__for_each (evsel, &attachment->lists[LIST_EVENTS]->events)
		TRY((*evsel)->is_cpu_wide ? evsel__switch(*evsel, true) : NULL);
	return NULL;
}

struct error *attachment__switch(struct attachment *attachment, bool enabled)
{
	attachment->enabled = enabled;
	if (attachment->plan->call_probe)
		call_probe__switch(attachment->plan->call_probe, enabled);
	TRY(enabled ? evlist__enable(attachment->lists[LIST_SWITCHES]) : NULL);
	TRY((enabled ? evlist__enable : evlist__disable)(attachment->lists[LIST_EVENTS]));
	return enabled ? NULL : evlist__disable(attachment->lists[LIST_SWITCHES]);
}

static void close_unconnected(const struct attachment *attachment)
{
	for (int list = 0; list < LIST_COUNT; list++) {
		vector__for_each (evsel, &attachment->lists[list]->events)
			evsel__close_from(*evsel, first_new_descriptor(attachment, *evsel));
	}
}

struct error *attachment__add_threads(struct attachment *attachment,
				      const struct thread_map *threads, struct thread_map *attached)
{
	const struct evsel *side_band = attachment->lists[LIST_SIDE_BAND]->events.items[0];
	const size_t earlier = side_band->descriptors.count;
	struct error *error = open_list(attachment, LIST_SIDE_BAND, threads, NULL);

	for (size_t i = earlier; i < side_band->descriptors.count; i++) {
		const struct thread_id thread = side_band->descriptors.items[i].thread;

		thread_map__add(attached, thread.pid, thread.tid);
	}
	for (int list = LIST_EVENTS; list < LIST_PROBES && !error; list++)
		error = open_list(attachment, list, attached, NULL);
	if (error) {
		close_unconnected(attachment);
		thread_map__deinit(attached);
		return error;
	}
	for (int list = LIST_SIDE_BAND; list >= LIST_EVENTS; list--) {
		vector__for_each (evsel, &attachment->lists[list]->events)
			TRY(connect_new(attachment, list, *evsel,
					list == LIST_SIDE_BAND || attachment->enabled));
	}
	return NULL;
}

static bool has_finished(const struct event_descriptor *descriptor)
{
	struct pollfd hang_up = { .fd = descriptor->fd };

	return poll(&hang_up, 1, 0) > 0;
}

/* Closes those on a CPU; or for -1, those of threads that have finished. */
static void close_some(struct attachment *attachment, enum attached_list list, int cpu)
{
	vector__for_each (item, &attachment->lists[list]->events) {
		struct evsel *evsel = *item;
		size_t kept = 0;

		vector__for_each (descriptor, &evsel->descriptors) {
			if (cpu >= 0 ? descriptor->cpu != cpu
				     : descriptor->thread.tid < 0 || !has_finished(descriptor)) {
				evsel->descriptors.items[kept++] = *descriptor;
				continue;
			}
			close(descriptor->fd);
			vector__push(&attachment->closed_ids, descriptor->id);
		}
		evsel->descriptors.count = kept;
	}
}

/* The last records of what was closed at the last call have been read by now. */
void attachment__close_finished(struct attachment *attachment)
{
	vector__for_each (id, &attachment->closed_ids)
		id_map__remove(&attachment->slot_by_id, *id);
	attachment->closed_ids.count = 0;
	for (int list = 0; list < LIST_COUNT; list++)
		close_some(attachment, list, -1);
}

/* Events on a CPU end when it goes offline, while those on a task wait for it. */
static struct error *add_cpu_to(struct attachment *attachment, enum attached_list list, int cpu,
				const struct thread_map *threads)
{
	struct cpu_map only = {};

	if (is_on_cpus(attachment, list))
		close_some(attachment, list, cpu);
	else if (cpu_map__has(&attachment->cpus[ring_of(list)], cpu))
		return NULL;
	cpu_map__add(&only, cpu);
	TRY(drain__add_cpu(attachment->drain, ring_of(list), cpu));
	TRY(open_list_on(attachment, list, &only, threads, NULL));
	vector__for_each (evsel, &attachment->lists[list]->events)
		TRY(connect_new(attachment, list, *evsel,
				ring_of(list) == RING_SIDE_BAND || attachment->enabled));
	return NULL;
}

struct error *attachment__add_cpu(struct attachment *attachment, int cpu,
				  const struct thread_map *threads)
{
	const struct target *target = attachment->plan->job.target;
	const bool is_sampled = !target->cpu_list || cpu_map__has(&target->cpus, cpu);

	for (int list = LIST_COUNT; list-- > (is_sampled ? 0 : LIST_SIDE_BAND);)
		TRY(add_cpu_to(attachment, list, cpu, threads));
	cpu_map__add(&attachment->cpus[RING_SIDE_BAND], cpu);
	if (is_sampled)
		cpu_map__add(&attachment->cpus[RING_SAMPLES], cpu);
	return NULL;
}

/* A finished descriptor is closed, so that it is asked only once. */
bool attachment__has_live_task(struct attachment *attachment)
{
	struct evsel *side_band = attachment->lists[LIST_SIDE_BAND]->events.items[0];

	while (side_band->descriptors.count && has_finished(vector__last(&side_band->descriptors)))
		evsel__close_from(side_band, side_band->descriptors.count - 1);
	return side_band->descriptors.count;
}

/* A group is read as its size and any times, then a value, an id and a loss for each member. */
static uint64_t read_lost(const struct evsel *evsel, const struct event_descriptor *descriptor)
{
	enum { VALUE, ID, LOST, WORDS_PER_MEMBER };
	const size_t members =
		evsel->attr.read_format & PERF_FORMAT_GROUP ? evsel->leader->group_size : 1;
	const size_t capacity = (members + 1) * WORDS_PER_MEMBER;
	AUTO_FREE uint64_t *words = xcalloc(capacity, sizeof(*words));
	ssize_t count = read(descriptor->fd, words, capacity * sizeof(*words));

	for (count /= (ssize_t)sizeof(*words); count >= WORDS_PER_MEMBER;
	     count -= WORDS_PER_MEMBER) {
		const uint64_t *member = words + count - WORDS_PER_MEMBER;

		if (member[ID] == descriptor->id)
			return member[LOST];
	}
	return 0;
}

uint64_t attachment__lost_samples(const struct attachment *attachment, uint32_t event)
{
	const struct evsel *evsel = attachment->lists[LIST_EVENTS]->events.items[event];
	uint64_t lost = 0;

	if (!(evsel->attr.read_format & PERF_FORMAT_LOST))
		return 0;
	vector__for_each (descriptor, &evsel->descriptors)
		lost += read_lost(evsel, descriptor);
	return lost;
}
