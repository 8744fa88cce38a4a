#include "util/event/open.h"

#include "util/data/generic_event.h"
#include "util/event/diagnosis.h"
#include "util/event/fallback.h"
#include "util/event/kernel_features.h"
#include "util/system/cgroups.h"
#include "util/system/limits.h"
#include "util/system/pmu.h"

#include <errno.h>
#include <sys/ioctl.h>

enum { SPARE_DESCRIPTORS = 16, MOST_NAMED_PROCESSES = 10 };

static const struct thread_id any_thread = { -1, -1 };

struct opener {
	struct evlist *evlist;
	const struct open_options *options;
	const struct log *log;
	struct permissions permissions;
	struct cpu_map online;
	struct cgroup_hierarchy cgroups;
	struct u64_vector earlier; /* for each event, how many descriptors it had before */
	struct thread_map forbidden;
	struct failed_open failure; /* the latest, if its code is set */
};

static bool is_per_cpu(const struct opener *opener, const struct evsel *evsel)
{
	return !opener->options->threads || evsel->cgroup || evsel__ignores_threads(evsel);
}

/* False if the event follows its threads wherever they run. */
static bool find_cpus(const struct opener *opener, const struct evsel *evsel, struct cpu_map *cpus)
{
	*cpus = opener->options->cpus ? *opener->options->cpus : opener->online;
	if (evsel->has_cpus)
		cpu_map__intersect(cpus, &evsel->cpus);
	for (size_t i = 0; (!opener->options->threads || evsel->is_cpu_wide) &&
			   i < opener->earlier.items[evsel->index];
	     i++)
		cpu_map__remove(cpus, evsel->descriptors.items[i].cpu);
	return opener->options->cpus || is_per_cpu(opener, evsel) || evsel->needs_cpu;
}

static size_t new_thread_count(const struct opener *opener, const struct evsel *evsel)
{
	const struct open_options *options = opener->options;

	if (evsel->tool || evsel->unsupported)
		return 0;
	if (is_per_cpu(opener, evsel))
		return !options->threads || evsel->is_cpu_wide ||
		       !opener->earlier.items[evsel->index];
	return options->threads->threads.count - options->first_thread;
}

/* The fault lies with the thread, not the event, if we can open the same event on ourselves. */
static bool is_thread_forbidden(const struct evsel *evsel, const struct place *place, int code)
{
	if ((code != EACCES && code != EPERM) || place->thread.tid <= 0)
		return false;
	if (evsel->descriptors.count)
		return true;

	AUTO_CLOSE const int fd = evsel__open_at(evsel, &(struct place){ {}, place->cpu, -1, -1 });

	return fd != -EACCES && fd != -EPERM;
}

static bool opens_only_alone(const struct evsel *evsel, struct place place, int code)
{
	if (place.group_fd < 0 || code != EINVAL)
		return false;
	place.group_fd = -1;

	AUTO_CLOSE const int fd = evsel__open_at(evsel, &place);

	return fd >= 0;
}

/* False after a failure that is not just this thread's. An attr is settled by its first opening. */
static bool open_at(struct opener *opener, struct evsel *evsel, const struct place *place)
{
	if (thread_map__has(&opener->forbidden, place->thread.tid))
		return true;

	const int fd = evsel->descriptors.count
			       ? evsel__open_at(evsel, place)
			       : evsel__negotiate(evsel, place, &opener->permissions,
						  !opener->evlist->is_default, opener->log);

	if (fd >= 0) {
		struct event_descriptor descriptor = { fd, place->cpu, place->thread };

		ioctl(fd, PERF_EVENT_IOC_ID, &descriptor.id);
		vector__push(&evsel->descriptors, descriptor);
		return true;
	}
	if (fd == -ESRCH)
		return true;
	opener->failure = (struct failed_open){
		.evsel = evsel,
		.code = -fd,
		.tid = place->thread.tid,
		.cpu = place->cpu,
		.thread_is_forbidden = is_thread_forbidden(evsel, place, -fd),
		.opens_only_alone = opens_only_alone(evsel, *place, -fd),
	};
	if (!opener->failure.thread_is_forbidden || !opener->options->skip_forbidden)
		return false;
	thread_map__add(&opener->forbidden, place->thread.pid, place->thread.tid);
	return true;
}

static bool open_leader(struct opener *opener, struct evsel *evsel, int cgroup_fd)
{
	const struct open_options *options = opener->options;
	struct cpu_map cpus;
	const bool on_cpus = find_cpus(opener, evsel, &cpus);

	for (size_t i = 0; i < new_thread_count(opener, evsel); i++) {
		struct place place = { any_thread, -1, -1, cgroup_fd };

		if (!is_per_cpu(opener, evsel))
			place.thread = options->threads->threads.items[options->first_thread + i];
		if (!on_cpus && !open_at(opener, evsel, &place))
			return false;
		while (on_cpus && (place.cpu = cpu_map__next(&cpus, place.cpu)) >= 0) {
			if (!open_at(opener, evsel, &place))
				return false;
		}
	}
	return true;
}

static bool open_member(struct opener *opener, struct evsel *evsel, const struct evsel *leader,
			int cgroup_fd)
{
	for (size_t i = opener->earlier.items[leader->index]; i < leader->descriptors.count; i++) {
		const struct event_descriptor *beside = &leader->descriptors.items[i];
		const struct place place = { beside->thread, beside->cpu, beside->fd, cgroup_fd };

		if (evsel->has_cpus && place.cpu >= 0 && !cpu_map__has(&evsel->cpus, place.cpu))
			continue;
		if (!open_at(opener, evsel, &place))
			return false;
	}
	return true;
}

static struct error *apply_filter(const struct opener *opener, const struct evsel *evsel)
{
	for (size_t i = opener->earlier.items[evsel->index]; i < evsel->descriptors.count; i++) {
		if (ioctl(evsel->descriptors.items[i].fd, PERF_EVENT_IOC_SET_FILTER, evsel->filter))
			return error__hint(
				error__errno(errno, "the kernel refuses the filter '%s' for '%s'",
					     evsel->filter, evsel->name),
				"a filter compares the fields in the tracepoint's 'format' file in "
				"tracefs, as in 'prev_pid == 1 && next_comm ~ \"k*\"'");
	}
	return NULL;
}

static void close_new(const struct opener *opener, struct evsel *evsel)
{
	evsel__close_from(evsel, opener->earlier.items[evsel->index]);
}

static uint64_t count_needed_descriptors(const struct opener *opener)
{
	uint64_t needed = SPARE_DESCRIPTORS;

	vector__for_each (evsel, &opener->evlist->events) {
		struct cpu_map cpus;
		const size_t per_thread =
			find_cpus(opener, *evsel, &cpus) ? cpu_map__count(&cpus) : 1;

		close_new(opener, *evsel);
		needed += per_thread * new_thread_count(opener, *evsel);
	}
	return needed + limits__open_descriptors();
}

/* The kernel answers a call without an attr with EFAULT, or with EACCES if nobody may call. */
static bool is_call_filtered(const struct permissions *permissions)
{
	return permissions->seccomp && permissions->has_perf_events &&
	       perf_event_open(NULL, 0, -1, -1, 0) < 0 && errno != EFAULT && errno != EACCES;
}

static struct error *explain_failure(struct opener *opener)
{
	CLEANUP(pmu_table__deinit) struct pmu_table pmus;
	struct failed_open *failure = &opener->failure;

	failure->descriptors_needed = count_needed_descriptors(opener);
	failure->descriptor_limit = limits__raise_descriptors();
	failure->max_sample_rate = kernel_setting("perf_event_max_sample_rate", INT64_MAX);
	failure->call_is_filtered = is_call_filtered(&opener->permissions);
	failure->samples_tracepoints =
		failure->evsel->attr.sample_id_all && evlist__has_tracepoints(opener->evlist);
	pmu_table__init(&pmus, sysfs__root());
	failure->has_core_pmu = pmus.core_count;
	return diagnose_open(failure, &opener->permissions);
}

static bool means_unsupported(const struct failed_open *failure)
{
	const int code = failure->code;

	if (failure->opens_only_alone || failure->evsel->is_probe ||
	    (failure->evsel->cgroup && !is_core_event_type(failure->evsel->attr.type)))
		return false;
	/* For a breakpoint, EINVAL is about what the user asked for. */
	if (code == EINVAL)
		return failure->evsel->attr.type != PERF_TYPE_BREAKPOINT;
	return code == ENOENT || code == EOPNOTSUPP || code == ENXIO || code == ENODEV;
}

static void start_like(struct evsel *member, const struct evsel *leader)
{
	member->attr.disabled = leader->attr.disabled;
	member->attr.enable_on_exec = leader->attr.enable_on_exec;
}

/* Members that cannot be without their leader stand right behind it, and stay. */
static void dissolve_group(struct opener *opener, struct evsel *leader)
{
	struct evsel **members = opener->evlist->events.items + leader->index;
	uint32_t kept = 1;

	while (kept < leader->group_size && members[kept]->needs_leader)
		kept++;
	for (uint32_t i = kept; i < leader->group_size; i++) {
		close_new(opener, members[i]);
		start_like(members[i], leader);
		members[i]->leader = members[i];
	}
	leader->group_size = kept;
	if (kept == 1)
		free(STEAL(leader->group_name));
}

/* The members of a group that is read in its leader's samples take none of their own. */
static bool may_leave_group(const struct evsel *evsel, const struct evsel *leader)
{
	return (evsel->weak_group || leader->weak_group) && !evsel->needs_leader &&
	       !(evsel->attr.read_format & PERF_FORMAT_GROUP);
}

/* Where a leader is a tool event or unsupported, the first member that is open stands in. */
static const struct evsel *acting_leader(const struct evlist *evlist, const struct evsel *evsel)
{
	for (uint32_t i = evsel->leader->index; i < evsel->index; i++) {
		if (evlist->events.items[i]->descriptors.count)
			return evlist->events.items[i];
	}
	return NULL;
}

static struct error *open_event(struct opener *opener, struct evsel *evsel)
{
	const struct evsel *leader = acting_leader(opener->evlist, evsel);
	const bool is_first_time = !evsel->descriptors.count;
	AUTO_CLOSE int cgroup_fd = -1;

	if (evsel->tool && !opener->options->keep_unsupported)
		return error__new("'%s' can only be counted, by perf stat", evsel->name);
	if (!new_thread_count(opener, evsel))
		return NULL;
	if (opener->options->threads && evsel->is_cpu_wide != evsel->leader->is_cpu_wide)
		return error__usage(
			"a probe cannot be in a group with '%s', unless whole CPUs are observed",
			(evsel->is_cpu_wide ? evsel->leader : evsel)->name);
	if (evsel->cgroup && !opener->cgroups.mount_point)
		TRY(cgroup_hierarchy__init(&opener->cgroups, NULL));
	if (evsel->cgroup)
		TRY(cgroup_hierarchy__open(&opener->cgroups, evsel->cgroup, &cgroup_fd));
	if (!leader && is_first_time)
		start_like(evsel, evsel->leader);
	if (leader ? open_member(opener, evsel, leader, cgroup_fd)
		   : open_leader(opener, evsel, cgroup_fd))
		return evsel->filter ? apply_filter(opener, evsel) : NULL;

	close_new(opener, evsel);
	if (is_first_time && leader && may_leave_group(evsel, leader)) {
		const uint32_t first = evsel->leader->index;

		log__verbose(opener->log, "the weak group of '%s' does not fit", leader->name);
		dissolve_group(opener, evsel->leader);
		for (uint32_t i = first + opener->evlist->events.items[first]->group_size;
		     i <= evsel->index; i++)
			TRY(open_event(opener, opener->evlist->events.items[i]));
		return NULL;
	}
	if (!is_first_time || !opener->options->keep_unsupported ||
	    !means_unsupported(&opener->failure))
		return explain_failure(opener);
	log__verbose(opener->log, "'%s' is not supported: %s", evsel->name,
		     strerror(opener->failure.code));
	evsel->unsupported = true;
	return NULL;
}

static void name_forbidden(const struct opener *opener)
{
	size_t processes = 0;
	pid_t previous = 0;

	vector__for_each (thread, &opener->forbidden.threads) {
		struct thread_status status;

		if (thread->pid == previous || !thread_status__read(&status, thread->tid))
			continue;
		previous = thread->pid;
		if (++processes <= MOST_NAMED_PROCESSES || opener->log->verbosity)
			log__warn(opener->log,
				  "skipping process %d (%s), which you may not observe",
				  thread->pid, status.comm);
	}
	if (processes > MOST_NAMED_PROCESSES && !opener->log->verbosity)
		log__warn(opener->log, "skipping %zu more processes; -v names them all",
			  processes - MOST_NAMED_PROCESSES);
}

static struct error *open_all(struct opener *opener)
{
	const struct evlist *evlist = opener->evlist;

	TRY(cpu_map__online(&opener->online));
	vector__for_each (evsel, &evlist->events)
		TRY((*evsel)->descriptors.count ? NULL : evsel__fit_to_kernel(*evsel));
	vector__for_each (evsel, &evlist->events)
		TRY(open_event(opener, *evsel));
	if (opener->failure.thread_is_forbidden && !opener->options->first_thread &&
	    !evlist__descriptor_count(evlist))
		return explain_failure(opener);
	name_forbidden(opener);
	return NULL;
}

struct error *evlist__open(struct evlist *evlist, const struct open_options *options)
{
	static const struct log silence;
	struct opener opener = { evlist, options, options->log ? options->log : &silence };

	limits__raise_descriptors();
	permissions__read(&opener.permissions);
	vector__for_each (evsel, &evlist->events)
		vector__push(&opener.earlier, (*evsel)->descriptors.count);

	struct error *error = open_all(&opener);

	for (size_t i = 0; error && i < evlist->events.count; i++)
		close_new(&opener, evlist->events.items[i]);
	cgroup_hierarchy__deinit(&opener.cgroups);
	thread_map__deinit(&opener.forbidden);
	vector__deinit(&opener.earlier);
	return error;
}
