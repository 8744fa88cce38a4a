#include "util/stat/run.h"

#include "util/base/clock.h"
#include "util/capture/bpf/call_probe.h"
#include "util/stat/counters.h"
#include "util/stat/user_watch.h"
#include "util/system/users.h"

#include <poll.h>
#include <sys/wait.h>

#define NEVER UINT64_MAX
#define TASK_CHECK_PERIOD (50 * NSEC_PER_MSEC)
#define USER_SCAN_PERIOD (200 * NSEC_PER_MSEC)

/* Watching for newcomers may take at most one part in so many of the time. */
enum { USER_SCAN_SHARE = 10 };

struct run {
	const struct run_settings *settings;
	struct run_outcome *outcome;
	struct counts *total;
	struct counts stretch; /* since the last interval */
	struct workload workload;
	struct counters counters;
	struct user_watch watch;
	struct call_probe *gate; /* or NULL */
	struct cpu_times times; /* at the start of the stretch */
	bool enabled;
	bool finished;
	int stop_signal; /* for a workload that outlives the counting; 0 if a limit was reached */
	uint64_t start, stretch_start;
	uint64_t intervals;
	uint64_t enable_at, stop_at, interval_at, check_at;
	uint64_t next_scan; /* the earliest time for one */
};

static void run__deinit(struct run *run)
{
	workload__deinit(&run->workload);
	counters__deinit(&run->counters);
	user_watch__deinit(&run->watch);
	call_probe__delete(run->gate);
	counts__deinit(&run->stretch);
}

static struct error *find_threads(const struct run *run, struct thread_map *threads)
{
	const struct target *target = run->settings->target;

	if (target->kind == TARGET_CPUS)
		return thread_map__add_all(threads);
	if (target->kind != TARGET_WORKLOAD)
		return target__find_threads(target, threads);
	thread_map__add(threads, run->workload.pid, run->workload.pid);
	return NULL;
}

static bool starts_on_exec(const struct run_settings *settings)
{
	return settings->target->kind == TARGET_WORKLOAD && !settings->start_disabled;
}

static void choose_user_method(struct run *run)
{
	const struct run_settings *settings = run->settings;
	const struct u32_vector *uids = &settings->target->uids;
	OWNED(error) no_bpf = user_counter__new(settings->evlist, uids, settings->aggregation->mode,
						settings->log, &run->counters.by_user);

	if (!no_bpf) {
		log__verbose(settings->log,
			     "uid method: bpf (per-CPU counters, split in the kernel)");
		return;
	}
	log__verbose(settings->log, "uid method: threads, since %s", no_bpf->message);
	coverage__init(&run->watch.coverage, uids, !settings->no_inherit);
	if (settings->aggregation->mode == AGGREGATE_USER)
		run->watch.uid_by_tid = &settings->aggregation->uid_by_tid;
	/* Root's command may become the user's. */
	run->watch.coverage.tasks_at_start -= run->workload.pid && geteuid() == 0;
}

static struct error *open_counters(struct run *run)
{
	CLEANUP(thread_map__deinit) struct thread_map threads = {};
	const struct run_settings *settings = run->settings;
	const struct target *target = settings->target;
	struct open_options options = { .log = settings->log, .cpus = &target->cpus };

	if (target->kind == TARGET_CPUS && settings->aggregation->mode != AGGREGATE_THREAD)
		return counters__open(&run->counters, options, false);
	if (target->kind == TARGET_USERS)
		choose_user_method(run);
	TRY(find_threads(run, &threads));
	if (target->kind == TARGET_USERS && !threads.threads.count) {
		AUTO_FREE char *names = users__describe(&target->uids);

		log__warn(settings->log, "%s has no processes yet; waiting for some", names);
		if (run->workload.pid && !users__has(&target->uids, getuid()))
			log__hint(settings->log,
				  "-u only chooses whom to count: the command runs as you");
	}
	if (run->counters.by_user) {
		TRY(counters__open(&run->counters, options, false));
		return user_counter__start(run->counters.by_user);
	}
	options.cpus = NULL;
	options.threads = &threads;
	options.skip_forbidden = target->kind == TARGET_USERS || target->kind == TARGET_CPUS;
	TRY(counters__open(&run->counters, options, starts_on_exec(settings)));
	user_watch__reset(&run->watch, &threads, settings->evlist);
	return NULL;
}

static struct error *gate_probes(struct run *run)
{
	const struct run_settings *settings = run->settings;
	const enum aggregation_mode mode = settings->aggregation->mode;

	TRY(call_probe__load_gate(settings->evlist, settings->target, !settings->no_inherit,
				  &run->gate));
	vector__for_each (evsel, &settings->evlist->events) {
		if ((*evsel)->is_probe && (mode == AGGREGATE_THREAD || mode == AGGREGATE_USER))
			return error__hint(
				error__usage("'%s' cannot be counted by thread or by user",
					     (*evsel)->name),
				"record it, and sort by tid or user");
		vector__for_each (descriptor, &(*evsel)->descriptors)
			TRY((*evsel)->is_probe && run->gate
				    ? call_probe__gate(run->gate, descriptor->fd)
				    : NULL);
	}
	if (run->gate)
		call_probe__adopt(run->gate, run->workload.pid);
	return NULL;
}

static struct error *follow_users(struct run *run)
{
	CLEANUP(thread_map__deinit) struct thread_map threads = {};
	const struct run_settings *settings = run->settings;
	const struct open_options options = { .threads = &threads, .skip_forbidden = true };
	bool found = false;

	TRY(user_watch__scan(&run->watch, &found));
	if (!found)
		return NULL;
	TRY(find_threads(run, &threads));
	TRY(counters__move(&run->counters, options, run->enabled, &run->stretch));
	user_watch__reset(&run->watch, &threads, settings->evlist);
	log__verbose(settings->log, "the threads have changed: now counting %zu",
		     threads.threads.count);
	return NULL;
}

static bool any_is_alive(const struct u32_vector *ids, bool are_processes)
{
	vector__for_each (id, ids) {
		struct thread_status status;

		if (thread_status__read(&status, *id) &&
		    (!status.exited || (are_processes && status.thread_count > 1)))
			return true;
	}
	return false;
}

static void check_target(struct run *run, uint64_t now)
{
	const struct target *target = run->settings->target;

	run->check_at = NEVER;
	if (run->watch.coverage.uids) {
		struct error *error = follow_users(run);

		run->next_scan = error ? NEVER : now + (clock__now() - now) * USER_SCAN_SHARE;
		run->check_at = MAX(now + USER_SCAN_PERIOD, run->next_scan);
		log__warn_error(run->settings->log,
				error__wrap(error, "newcomers are no longer counted"));
	} else if (target->kind == TARGET_TASKS && !run->workload.pid) {
		run->finished |=
			!any_is_alive(&target->pids, true) && !any_is_alive(&target->tids, false);
		run->check_at = now + TASK_CHECK_PERIOD;
	}
}

static bool wants_cpu_times(const struct evlist *evlist)
{
	vector__for_each (evsel, &evlist->events) {
		if ((*evsel)->tool == TOOL_USER_TIME || (*evsel)->tool == TOOL_SYSTEM_TIME)
			return true;
	}
	return false;
}

/* Tool events belong to no CPU or thread, and are shown with the first. */
static void add_tool_events(struct run *run)
{
	const struct run_settings *settings = run->settings;
	const struct cpu_times before = run->times;
	const bool has_times = wants_cpu_times(settings->evlist) &&
			       cpu_times__read(&run->times, settings->target, &run->workload);
	const uint64_t elapsed = run->stretch.elapsed;
	const uint64_t values[] = {
		[TOOL_DURATION_TIME] = elapsed,
		[TOOL_USER_TIME] = run->times.user - MIN(before.user, run->times.user),
		[TOOL_SYSTEM_TIME] = run->times.system - MIN(before.system, run->times.system),
	};

	vector__for_each (item, &settings->evlist->events) {
		const struct evsel *evsel = *item;
		const uint32_t row = run->stretch.layout->row_of_event.items[evsel->index];
		const struct reading reading = { values[evsel->tool], elapsed, elapsed };

		if (evsel->tool != TOOL_DURATION_TIME &&
		    !(evsel->tool && has_times && !evsel->cgroup))
			continue;
		count__add_reading(counts__cell(&run->stretch, 0, row), reading, false);
		count_writer__add(settings->writer, evsel->index, -1, reading);
	}
}

static struct error *end_stretch(struct run *run, uint64_t now)
{
	const struct run_settings *settings = run->settings;

	TRY(counters__collect(&run->counters, &run->stretch));
	run->stretch.elapsed = now - run->stretch_start;
	run->stretch_start = now;
	add_tool_events(run);
	if (settings->writer)
		TRY(count_writer__end_round(settings->writer,
					    settings->interval ? STAT_ROUND_INTERVAL
							       : STAT_ROUND_FINAL,
					    now - run->start));
	if (settings->interval)
		TRY(settings->listener->report(settings->listener, &run->stretch,
					       now - run->start));
	counts__add(run->total, &run->stretch);
	counts__clear(&run->stretch);
	return NULL;
}

static void start_clock(struct run *run)
{
	const struct run_settings *settings = run->settings;

	if (wants_cpu_times(settings->evlist))
		cpu_times__read(&run->times, settings->target, &run->workload);
	run->start = run->stretch_start = clock__now();
	run->enable_at = NEVER;
	run->stop_at = settings->timeout ? run->start + settings->timeout : NEVER;
	run->interval_at = settings->interval ? run->start + settings->interval : NEVER;
}

static struct error *switch_events(struct run *run, const struct control_command *command)
{
	TRY(control__switch_events(command, run->settings->evlist, run->settings->log));
	if (!command->event) {
		run->enabled = command->verb == CONTROL_ENABLE;
		log__note(run->settings->log, "Events %s", run->enabled ? "enabled" : "disabled");
	}
	return NULL;
}

static struct error *begin(struct run *run)
{
	const struct run_settings *settings = run->settings;

	run->enabled = !settings->start_disabled;
	start_clock(run);
	if (settings->start_disabled)
		log__note(settings->log, "Events disabled");
	else if (starts_on_exec(settings))
		TRY(counters__enable_on_cpus(&run->counters));
	else
		TRY(evlist__enable(settings->evlist));
	if (settings->delay) {
		run->enable_at = run->start + settings->delay;
		run->stop_at = run->interval_at = NEVER;
	}
	return run->workload.pid ? workload__release(&run->workload, settings->evlist) : NULL;
}

static struct error *obey_control(struct run *run)
{
	const struct run_settings *settings = run->settings;
	struct control_command command;

	while (control__next(settings->control, &command, settings->log)) {
		if (command.verb == CONTROL_ENABLE || command.verb == CONTROL_DISABLE)
			TRY(switch_events(run, &command));
		else if (command.verb == CONTROL_STOP)
			run->finished = run->outcome->interrupted = true;
		else if (command.verb == CONTROL_SNAPSHOT)
			log__warn(settings->log, "'snapshot' is a command for perf record");
		control__acknowledge(settings->control);
	}
	return NULL;
}

/* A signal from the terminal has reached the workload too, which decides whether to end. */
static void take_signal(struct run *run)
{
	siginfo_t signal;

	if (read(run->settings->signal_fd, &signal, sizeof(signal)) != sizeof(signal))
		return;
	run->outcome->interrupted = true;
	if (signal.si_code != SI_KERNEL || !run->workload.pid) {
		run->finished = true;
		run->stop_signal = signal.si_signo;
	}
}

static struct error *await_input(struct run *run)
{
	const uint64_t deadline =
		MIN(MIN(run->enable_at, run->stop_at), MIN(run->interval_at, run->check_at));
	const uint64_t now = clock__now();
	const uint64_t left = deadline - MIN(now, deadline);
	const struct timespec timeout = { left / NSEC_PER_SEC, left % NSEC_PER_SEC };
	struct pollfd inputs[] = {
		{ run->settings->signal_fd, POLLIN },
		{ control__poll_fd(run->settings->control), POLLIN },
		{ run->workload.pid ? run->workload.change_fd : -1, POLLIN },
		{ coverage__poll_fd(&run->watch.coverage), POLLIN },
	};

	ppoll(inputs, ARRAY_SIZE(inputs), deadline == NEVER ? NULL : &timeout, NULL);
	if (inputs[0].revents)
		take_signal(run);
	if (coverage__update(&run->watch.coverage))
		run->check_at = run->next_scan;
	run->finished |= workload__has_exited(&run->workload);
	return obey_control(run);
}

static struct error *keep_deadlines(struct run *run)
{
	const struct run_settings *settings = run->settings;
	const uint64_t now = clock__now();

	if (now >= run->enable_at) {
		start_clock(run);
		TRY(switch_events(run, &(struct control_command){ CONTROL_ENABLE }));
	}
	if (now >= run->check_at)
		check_target(run, now);
	run->finished |= now >= run->stop_at;
	if (now < run->interval_at || run->finished)
		return NULL;

	/* The last interval is reported by finish(). Those that a stall has missed are skipped. */
	run->finished = ++run->intervals == settings->interval_count;
	run->interval_at += roundup(now + 1 - run->interval_at, settings->interval);
	return run->finished ? NULL : end_stretch(run, clock__now());
}

static struct error *finish(struct run *run)
{
	struct run_outcome *outcome = run->outcome;
	struct workload *workload = &run->workload;
	const bool status_is_its_own = workload->reaped || run->stop_signal;

	TRY(evlist__disable(run->settings->evlist));
	TRY(end_stretch(run, clock__now()));
	log__warn_error(run->settings->log, coverage__gaps(&run->watch.coverage));
	workload__stop(workload, run->stop_signal ? run->stop_signal : SIGTERM);
	if (workload->pid && status_is_its_own) {
		outcome->exit_status = workload__exit_status(workload);
		outcome->fatal_signal =
			WIFSIGNALED(workload->wait_status) ? WTERMSIG(workload->wait_status) : 0;
	}
	outcome->has_usage = run->settings->target->kind == TARGET_WORKLOAD &&
			     cpu_times__read(&outcome->usage, run->settings->target, workload);
	return NULL;
}

struct error *stat_run(const struct run_settings *settings, struct counts *total,
		       struct run_outcome *outcome)
{
	CLEANUP(run__deinit)
	struct run run = {
		settings,
		outcome,
		total,
		.stretch = { total->layout },
		.counters = { settings->evlist, settings->aggregation, !settings->no_inherit,
			      !settings->no_scale, settings->writer },
	};

	*outcome = (struct run_outcome){};
	if (settings->workload.argv)
		TRY(workload__init(&run.workload, &settings->workload));
	TRY(open_counters(&run));
	TRY(gate_probes(&run));
	if (settings->writer)
		TRY(count_writer__begin(settings->writer, settings, run.workload.pid));
	TRY(begin(&run));
	while (!run.finished) {
		TRY(await_input(&run));
		if (!run.finished)
			TRY(keep_deadlines(&run));
	}
	TRY(finish(&run));
	return settings->writer ? count_writer__finish(settings->writer) : NULL;
}
