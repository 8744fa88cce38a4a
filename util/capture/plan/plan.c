#include "util/capture/plan/plan.h"

#include "util/capture/bpf/call_probe.h"
#include "util/capture/bpf/uid_filter.h"
#include "util/capture/rings/drain.h"
#include "util/system/limits.h"
#include "util/system/users.h"

#include <errno.h>
#include <inttypes.h>

enum { SPARE_DESCRIPTORS = 64 }; /* for the output, /proc and the binaries that are looked at */

static bool reads_counters(const struct evlist *evlist)
{
	vector__for_each (evsel, &evlist->events) {
		if ((*evsel)->sample_read)
			return true;
	}
	return false;
}

static uint64_t descriptors_for_threads(const struct capture_plan *plan)
{
	const uint64_t online = cpu_map__count(&plan->online);
	const uint64_t events =
		plan->job.evlist->events.count + capture_plan__records_switches(plan);
	const uint64_t per_thread = events * cpu_map__count(&plan->job.target->cpus) + online;

	return plan->threads.threads.count * per_thread + RING_KINDS * online +
	       limits__open_descriptors() + SPARE_DESCRIPTORS;
}

static struct error *check_descriptors(const struct capture_plan *plan)
{
	const uint64_t needed = descriptors_for_threads(plan);
	const uint64_t limit = limits__raise_descriptors();

	if (needed <= limit)
		return NULL;

	struct error *error = error__new("recording %zu threads needs %" PRIu64
					 " descriptors, and the limit is %" PRIu64,
					 plan->threads.threads.count, needed, limit);

	return error__hint(error,
			   "raise the hard limit ('ulimit -Hn') to %" PRIu64
			   "; root needs only a few for each CPU",
			   needed);
}

static struct error *plan_for_tasks(struct capture_plan *plan)
{
	TRY(target__find_threads(plan->job.target, &plan->threads));

	OWNED(error) too_many = check_descriptors(plan);
	const bool may_filter = permissions__allow_cpu_wide(&plan->permissions) &&
				!reads_counters(plan->job.evlist);

	if (too_many && !may_filter)
		return STEAL(too_many);
	if (too_many)
		log__verbose(plan->job.log, "%s: using per-CPU events and a filter",
			     too_many->message);
	plan->per_cpu = too_many || plan->job.target->cgroups.count;
	plan->selection = plan->per_cpu ? SELECT_TASKS : SELECT_ALL;
	plan->finds_newcomers = !plan->per_cpu && plan->job.target->pids.count &&
				!capture_plan__sampling(plan)->no_inherit &&
				!reads_counters(plan->job.evlist);
	return NULL;
}

static struct error *load_uid_filter(struct capture_plan *plan)
{
	return uid_filter__load(&plan->job.target->uids, &plan->uid_program);
}

static struct error *choose_uid_method(struct capture_plan *plan)
{
	const bool privileged = permissions__allow_cpu_wide(&plan->permissions);

	plan->uid_method = plan->job.settings->uid_method;
	if (plan->uid_method == UID_METHOD_BPF)
		return error__hint(
			load_uid_filter(plan),
			"that needs root; without --uid-method, one that works is chosen");
	if (plan->uid_method != UID_METHOD_AUTO)
		return NULL;
	if (!plan->job.target->cgroups.count && (!privileged || reads_counters(plan->job.evlist))) {
		plan->uid_method = UID_METHOD_THREADS;
		return NULL;
	}

	OWNED(error) no_bpf = load_uid_filter(plan);

	if (no_bpf)
		log__verbose(plan->job.log, "%s", no_bpf->message);
	plan->uid_method = no_bpf ? UID_METHOD_FILTER : UID_METHOD_BPF;
	return NULL;
}

struct error *capture_plan__refuse(const struct capture_plan *plan, const char *what,
				   enum paranoid_level level)
{
	struct error *refusal = error__new("cannot %s without CAP_%s", what,
					   permissions__capability(&plan->permissions));

	refusal->code = EACCES;
	level = MIN(level, plan->per_cpu ? LEVEL_CPUS : level);
	return permissions__advise(&plan->permissions, refusal,
				   (struct need){ evlist__has_tracepoints(plan->job.evlist)
							  ? LEVEL_TRACEPOINTS
							  : level,
						  true });
}

static struct error *check_own_user(const struct capture_plan *plan)
{
	if (plan->permissions.perfmon || plan->permissions.is_root)
		return NULL;
	vector__for_each (uid, &plan->job.target->uids) {
		if (*uid == getuid())
			continue;

		AUTO_FREE char *name = users__describe(&(struct u32_vector){ uid, 1, 1 });
		AUTO_FREE char *what = xasprintf("observe user '%s'", name);

		return capture_plan__refuse(plan, what, LEVEL_CPUS);
	}
	return NULL;
}

static struct error *plan_for_users_threads(struct capture_plan *plan)
{
	const struct recorder_job *job = &plan->job;

	if (job->target->cgroups.count)
		return error__hint(error__usage("the uid method 'threads' cannot be used with -G"),
				   "events on a cgroup are per CPU: choose 'bpf' or 'filter'");
	TRY(check_own_user(plan));
	TRY(target__find_threads(job->target, &plan->threads));
	/* Whoever's it is now, it may become the user's. */
	if (job->workload)
		thread_map__add(&plan->threads, job->workload->pid, job->workload->pid);
	plan->finds_newcomers = !reads_counters(job->evlist);
	if (!plan->finds_newcomers)
		log__warn(job->log, "with ':S', only the threads that exist now are recorded");
	return check_descriptors(plan);
}

static struct error *plan_for_users(struct capture_plan *plan)
{
	static const char *const descriptions[] = {
		[UID_METHOD_BPF] = "bpf (per-CPU events, filtered in the kernel)",
		[UID_METHOD_FILTER] = "filter (per-CPU events, filtered by the recorder)",
		[UID_METHOD_THREADS] = "threads (inherited events on each thread)",
	};

	TRY(choose_uid_method(plan));
	log__verbose(plan->job.log, "uid method: %s", descriptions[plan->uid_method]);
	plan->selection = SELECT_USERS;
	plan->per_cpu = plan->uid_method != UID_METHOD_THREADS;
	if (!plan->per_cpu)
		return plan_for_users_threads(plan);
	if (reads_counters(plan->job.evlist))
		return error__hint(
			error__usage("':S' on per-CPU events would count other users too"),
			"use --uid-method=threads, without -G");
	return NULL;
}

static struct error *choose_clock(struct capture_plan *plan)
{
	const struct sampling_settings *sampling = capture_plan__sampling(plan);

	if (plan->tracks_uids && sampling->use_clock && sampling->clock != CLOCK_MONOTONIC)
		return error__hint(error__usage("uids can only be tracked on CLOCK_MONOTONIC"),
				   "the kernel times uid changes by that clock: leave out -k");
	/* A sleep that is still open at the end lasts until a time that we must be able to read. */
	plan->use_clock = sampling->use_clock || plan->tracks_uids || sampling->off_cpu ||
			  sampling->throttling;
	plan->clock = sampling->use_clock ? sampling->clock : CLOCK_MONOTONIC;
	return NULL;
}

struct error *capture_plan__init(struct capture_plan *plan, const struct recorder_job *job)
{
	*plan = (struct capture_plan){
		.job = *job,
		.uid_program = -1,
		.tracks_uids =
			job->settings->sampling.sample_uid || job->target->kind == TARGET_USERS,
	};
	permissions__read(&plan->permissions);
	TRY(thread_map__check_proc());
	TRY(cpu_map__online(&plan->online));
	TRY(choose_clock(plan));
	switch (job->target->kind) {
	case TARGET_WORKLOAD:
		thread_map__add(&plan->threads, job->workload->pid, job->workload->pid);
		return NULL;
	case TARGET_TASKS:
		return plan_for_tasks(plan);
	case TARGET_USERS:
		return plan_for_users(plan);
	default:
		plan->per_cpu = true;
		return NULL;
	}
}

void capture_plan__deinit(struct capture_plan *plan)
{
	close_descriptor(&plan->uid_program);
	wait_probe__delete(plan->wait_probe);
	if (plan->call_probe && !plan->job.settings->call_probe)
		call_probe__delete(plan->call_probe);
	python_probe__delete(plan->python_probe);
	thread_map__deinit(&plan->threads);
	vector__deinit(&plan->call_graphs);
}
