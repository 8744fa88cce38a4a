#include "util/capture/recorder.h"

#include "util/base/clock.h"
#include "util/capture/bpf/call_probe.h"
#include "util/capture/plan/ring_sizing.h"
#include "util/capture/plan/sampling.h"
#include "util/capture/rings/pipeline.h"
#include "util/capture/tasks/silence.h"
#include "util/capture/waits/wait_writer.h"
#include "util/event/control.h"
#include "util/system/cpu_watch.h"
#include "util/system/users.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/eventfd.h>

#define CHORE_INTERVAL NSEC_PER_SEC
#define EXIT_CHECK_INTERVAL (50 * NSEC_PER_MSEC)
#define CPU_CHECK_INTERVAL (200 * NSEC_PER_MSEC)
#define AGE_CHECK_INTERVAL (60 * NSEC_PER_SEC)
#define NEVER UINT64_MAX

struct recorder {
	struct capture_plan plan;
	struct attachment attachment;
	struct recording recording;
	struct sink sink;
	struct pipeline pipeline;
	struct control control;

	int request_fd;
	atomic_bool must_stop, must_switch;

	struct cpu_watch cpus;
	struct cpu_map missed_cpus; /* that were said not to be recorded */
	bool was_enabled, has_sought_sleepers;
	uint64_t start_time;
	size_t span_edges_passed; /* two for each span of -D */
	uint64_t next_switch, next_scan, next_exit_check, next_cpu_check, next_age_check,
		next_chores;
};

static struct error *set_up(struct recorder *recorder, const struct recorder_job *job)
{
	struct capture_plan *plan = &recorder->plan;
	struct drain_options rings;

	if (recorder->request_fd < 0)
		return error__errno(errno, "cannot set up the recorder");
	TRY(capture_plan__init(plan, job));
	cpu_watch__init(&recorder->cpus, &plan->online);
	TRY(control__init(&recorder->control, job->settings->control));
	TRY(sampling__configure(plan));
	TRY(ring_sizing__plan(plan, memory_budget__of_this_process(), &rings));
	TRY(attachment__init(&recorder->attachment, plan, &rings));
	log__verbose(job->log, "rings of %zu KiB on each CPU",
		     drain__ring_size(recorder->attachment.drain, RING_SAMPLES) / 1024);
	TRY(attachment__describe(&recorder->attachment, &recorder->recording));
	TRY(sink__init(&recorder->sink, plan, &recorder->recording));
	return pipeline__init(&recorder->pipeline, &recorder->attachment, &recorder->sink);
}

struct error *recorder__new(const struct recorder_job *job, struct recorder **made)
{
	OWNED(recorder) recorder = xcalloc(1, sizeof(*recorder));

	recorder->plan.uid_program = -1;
	recorder->request_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	TRY(set_up(recorder, job));
	*made = STEAL(recorder);
	return NULL;
}

void recorder__delete(struct recorder *recorder)
{
	if (!recorder)
		return;
	pipeline__deinit(&recorder->pipeline);
	sink__deinit(&recorder->sink);
	attachment__deinit(&recorder->attachment);
	recording__deinit(&recorder->recording);
	control__deinit(&recorder->control);
	cpu_watch__deinit(&recorder->cpus);
	capture_plan__deinit(&recorder->plan);
	close_descriptor(&recorder->request_fd);
	free(recorder);
}

static void request(const struct recorder *recorder, atomic_bool *wish)
{
	const int interrupted_errno = errno;

	*wish = true;
	eventfd_write(recorder->request_fd, 1);
	errno = interrupted_errno;
}

void recorder__stop(struct recorder *recorder)
{
	request(recorder, &recorder->must_stop);
}

void recorder__switch_output(struct recorder *recorder)
{
	request(recorder, &recorder->must_switch);
}

static const struct output_settings *output_settings(const struct recorder *recorder)
{
	return &recorder->plan.job.settings->output;
}

/* A flight recorder begins a file only when it is about to end it. */
static struct error *begin_file(struct recorder *recorder)
{
	const uint64_t interval = output_settings(recorder)->switch_interval;

	recorder->next_switch = interval ? clock__now() + MIN(interval, NEVER / 2) : NEVER;
	return output_settings(recorder)->overwrite ? NULL
						    : pipeline__begin_file(&recorder->pipeline);
}

/* Their runs and waits are then known without any sample. */
static bool accounts_for_tasks(const struct recorder *recorder)
{
	return capture_plan__sampling(&recorder->plan)->off_cpu && recorder->was_enabled &&
	       !recorder->plan.per_cpu && recorder->plan.threads.threads.count;
}

static struct error *close_file(struct recorder *recorder, bool is_last)
{
	struct sink *sink = &recorder->sink;

	pipeline__take_stock_of_waits(&recorder->pipeline);
	pipeline__catch_up(&recorder->pipeline);

	const uint64_t kept_since = recorder->pipeline.flight.start_time;

	if (output_settings(recorder)->overwrite)
		TRY(pipeline__begin_file(&recorder->pipeline));
	sink__write_enabled_spans(sink, kept_since);
	sink->totals.lost_samples = pipeline__account_for_losses(&recorder->pipeline, is_last);
	if (is_last && !sink->totals.samples && !sink->totals.lost_samples &&
	    !accounts_for_tasks(recorder) && !capture_plan__sampling(&recorder->plan)->no_samples &&
	    !recorder->plan.job.settings->call_types)
		sink__add_warning(
			sink, silence__explain(&recorder->pipeline.filter, recorder->was_enabled));
	return sink__end_file(sink, is_last);
}

static struct error *switch_file(struct recorder *recorder)
{
	TRY(close_file(recorder, false));
	TRY(output_file__open(&recorder->sink.file));
	TRY(output_file__commit(&recorder->sink.file));
	return begin_file(recorder);
}

static bool switch_is_due(struct recorder *recorder, uint64_t now)
{
	const struct output_settings *settings = output_settings(recorder);
	const struct sink *sink = &recorder->sink;

	if (finisher__is_behind(&sink->finisher))
		return false;
	if (recorder->pipeline.asks_for_switch)
		recorder->must_switch = true;
	recorder->pipeline.asks_for_switch = false;
	if (atomic_exchange(&recorder->must_switch, false) && settings->switch_on_request)
		return true;
	return now >= recorder->next_switch ||
	       (settings->switch_size && sink__recorded_size(sink) >= settings->switch_size);
}

static void note_enabled(struct recorder *recorder, bool enabled)
{
	recorder->was_enabled |= enabled;
	timekeeper__note_enabled(&recorder->sink.time, enabled);
}

/* The threads that are asleep when the events first come on would never be seen to wait. */
static struct error *switch_attachment(struct recorder *recorder, bool enabled)
{
	const uint64_t time = timekeeper__now(&recorder->sink.time);

	if (enabled && recorder->plan.wait_probe)
		wait_probe__note_enabled(recorder->plan.wait_probe, time);
	if (enabled && !recorder->has_sought_sleepers)
		wait_writer__begin_at(recorder->pipeline.filter.waits, time);
	TRY(attachment__switch(&recorder->attachment, enabled));
	if (enabled && !recorder->has_sought_sleepers &&
	    capture_plan__sampling(&recorder->plan)->off_cpu)
		pipeline__add_blocked_threads(&recorder->pipeline, time);
	recorder->has_sought_sleepers |= enabled;
	return NULL;
}

static struct error *switch_events(struct recorder *recorder, bool enabled)
{
	TRY(switch_attachment(recorder, enabled));
	note_enabled(recorder, enabled);
	log__note(recorder->plan.job.log, "Events %s", enabled ? "enabled" : "disabled");
	return NULL;
}

static uint64_t next_span_edge(const struct recorder *recorder)
{
	const struct recorder_settings *settings = recorder->plan.job.settings;
	const size_t span = recorder->span_edges_passed / 2;

	if (span >= settings->span_count)
		return NEVER;

	const uint64_t offset = recorder->span_edges_passed % 2 ? settings->spans[span].end
								: settings->spans[span].start;

	return recorder->start_time + MIN(offset, NEVER - recorder->start_time);
}

static struct error *obey(struct recorder *recorder, const struct control_command *command)
{
	const struct recorder_job *job = &recorder->plan.job;

	switch (command->verb) {
	case CONTROL_ENABLE:
	case CONTROL_DISABLE:
		if (command->verb == CONTROL_ENABLE || job->evlist->events.count == 1)
			note_enabled(recorder, command->verb == CONTROL_ENABLE);
		return command->event ? control__switch_events(command, job->evlist, job->log)
				      : switch_events(recorder, command->verb == CONTROL_ENABLE);
	case CONTROL_SNAPSHOT:
		/* Whoever waits for the answer expects the file to be there. */
		if (output_settings(recorder)->timestamp_names)
			return switch_file(recorder)
				       ?: finisher__collect(&recorder->sink.finisher, true);
		log__warn(job->log, "'snapshot' does nothing without --switch-output");
		return NULL;
	case CONTROL_STOP:
		recorder->must_stop = true;
		return NULL;
	default:
		return NULL;
	}
}

static struct error *obey_control(struct recorder *recorder)
{
	struct control_command command;

	while (control__next(&recorder->control, &command, recorder->plan.job.log)) {
		TRY(obey(recorder, &command));
		control__acknowledge(&recorder->control);
	}
	return NULL;
}

static bool tasks_have_exited(struct recorder *recorder)
{
	const struct task_filter *filter = &recorder->pipeline.filter;

	if (!recorder->plan.per_cpu)
		return !attachment__has_live_task(&recorder->attachment);
	if (task_filter__has_selected_task(filter))
		return false;
	pipeline__catch_up(&recorder->pipeline); /* the last one may have left a child */
	return !task_filter__has_selected_task(filter);
}

static void list_observed_threads(struct recorder *recorder, struct thread_map *threads)
{
	pipeline__catch_up(&recorder->pipeline);
	vector__for_each (task, &recorder->pipeline.filter.tasks.tasks) {
		if (!task->exited)
			thread_map__add(threads, task->process->pid, task->tid);
	}
}

static void add_new_cpus(struct recorder *recorder, bool thoroughly)
{
	CLEANUP(thread_map__deinit) struct thread_map threads = {};
	struct cpu_map fresh = {};

	cpu_watch__collect(&recorder->cpus, thoroughly, &fresh);
	if (cpu_map__count(&fresh))
		list_observed_threads(recorder, &threads);
	for (int cpu = -1; (cpu = cpu_map__next(&fresh, cpu)) >= 0;) {
		OWNED(error) error = attachment__add_cpu(&recorder->attachment, cpu, &threads);

		if (!error || cpu_map__has(&recorder->missed_cpus, cpu))
			continue;
		cpu_map__add(&recorder->missed_cpus, cpu);
		sink__add_warning(
			&recorder->sink,
			error__hint(error__wrap(STEAL(error),
						"CPU %d came online, and what ran there is missing",
						cpu),
				    "start the recorder again"));
	}
}

static void do_chores(struct recorder *recorder)
{
	cgroup_watch__check_controller(&recorder->pipeline.cgroups);
	add_new_cpus(recorder, true);
	pipeline__tidy(&recorder->pipeline);
	newcomers__forget_duplicates(&recorder->pipeline.newcomers);
	if (recorder->plan.selection == SELECT_USERS || recorder->plan.per_cpu)
		attachment__close_finished(&recorder->attachment);
}

/* Whether its time has come; if so, it is due again after the interval. */
static bool is_due(uint64_t *next, uint64_t now, uint64_t interval)
{
	if (now < *next)
		return false;
	*next = now + interval;
	return true;
}

static struct error *do_what_is_due(struct recorder *recorder)
{
	const enum target_kind kind = recorder->plan.job.target->kind;
	const uint64_t now = clock__now();

	while (now >= next_span_edge(recorder))
		TRY(switch_events(recorder, recorder->span_edges_passed++ % 2 == 0));
	TRY(finisher__collect(&recorder->sink.finisher, false));
	if (switch_is_due(recorder, now))
		TRY(switch_file(recorder));
	if (now >= recorder->next_scan) {
		/* A process's later threads inherit the events, so for it one scan is enough. */
		TRY(pipeline__add_newcomers(&recorder->pipeline));
		recorder->next_scan = kind == TARGET_USERS ? next_proc_scan(now) : NEVER;
	}
	if (is_due(&recorder->next_chores, now, CHORE_INTERVAL))
		do_chores(recorder);
	if (is_due(&recorder->next_cpu_check, now, CPU_CHECK_INTERVAL))
		add_new_cpus(recorder, false);
	if (output_settings(recorder)->kept_age && !recorder->sink.finisher.pending.count &&
	    is_due(&recorder->next_age_check, now, AGE_CHECK_INTERVAL))
		finisher__tidy(&recorder->sink.finisher, false);
	if (kind == TARGET_TASKS && is_due(&recorder->next_exit_check, now, EXIT_CHECK_INTERVAL) &&
	    tasks_have_exited(recorder))
		recorder->must_stop = true;
	return NULL;
}

/* The drain ends a round ten times a second, which is often enough for all but the spans of -D. */
static struct error *wait_and_serve(struct recorder *recorder)
{
	enum { REQUEST, WORKLOAD, CONTROL };
	struct workload *workload = recorder->plan.job.workload;
	struct pollfd watched[] = {
		[REQUEST] = { recorder->request_fd, POLLIN },
		[WORKLOAD] = { workload ? workload->change_fd : -1, POLLIN },
		[CONTROL] = { control__poll_fd(&recorder->control), POLLIN },
		{ drain__ready_fd(recorder->attachment.drain), POLLIN },
		{ recorder->pipeline.uids.connector, POLLIN },
		{ coverage__poll_fd(&recorder->pipeline.newcomers.coverage), POLLIN },
		{ cgroup_watch__poll_fd(&recorder->pipeline.cgroups), POLLIN },
	};
	const uint64_t now = clock__now();
	const uint64_t pause = MIN(MAX(next_span_edge(recorder), now) - now, NSEC_PER_SEC);
	eventfd_t requests = 0;

	poll(watched, ARRAY_SIZE(watched), (int)howmany(pause, NSEC_PER_MSEC));
	if (watched[REQUEST].revents)
		eventfd_read(recorder->request_fd, &requests);
	if (watched[WORKLOAD].revents && workload__has_exited(workload))
		recorder->must_stop = true;
	if (watched[CONTROL].revents)
		TRY(obey_control(recorder));
	coverage__update(&recorder->pipeline.newcomers.coverage);
	TRY(pipeline__advance(&recorder->pipeline));
	return do_what_is_due(recorder);
}

static void note_absent_users(const struct recorder *recorder)
{
	const struct recorder_job *job = &recorder->plan.job;

	if (recorder->plan.selection != SELECT_USERS ||
	    task_filter__has_selected_task(&recorder->pipeline.filter))
		return;

	AUTO_FREE char *users = users__describe(&job->target->uids);

	log__note(job->log, "user '%s' has no processes yet; waiting for some", users);
}

/* The kernel enables the events then. The workload may end without ever leaving its CPU. */
static struct error *await_exec(struct recorder *recorder)
{
	const struct capture_plan *plan = &recorder->plan;
	const uint64_t now = timekeeper__now(&recorder->sink.time);

	recorder->has_sought_sleepers = true;
	wait_writer__begin_at(recorder->pipeline.filter.waits, now);
	if (plan->wait_probe && capture_plan__sampling(plan)->off_cpu)
		wait_probe__adopt(plan->wait_probe, &plan->threads, now, NULL);
	return attachment__await_exec(&recorder->attachment);
}

/* Side-band records are on before /proc is read, and samples only after it. */
static struct error *start(struct recorder *recorder)
{
	const struct capture_plan *plan = &recorder->plan;

	TRY(attachment__enable_side_band(&recorder->attachment));
	TRY(drain__start(recorder->attachment.drain));
	TRY(pipeline__start(&recorder->pipeline));
	if (output_settings(recorder)->timestamp_names)
		TRY(output_file__retire_abandoned(&recorder->sink.file));
	TRY(output_file__open(&recorder->sink.file));
	TRY(begin_file(recorder));
	if (output_settings(recorder)->timestamp_names)
		finisher__tidy(&recorder->sink.finisher, true);
	note_absent_users(recorder);
	if (plan->call_probe)
		call_probe__adopt(plan->call_probe,
				  plan->job.workload ? plan->job.workload->pid : 0);
	note_enabled(recorder, !plan->job.settings->start_disabled);
	if (plan->job.settings->start_disabled)
		log__note(plan->job.log, "Events disabled");
	else if (capture_plan__starts_at_exec(plan))
		TRY(await_exec(recorder));
	else
		TRY(switch_attachment(recorder, true));
	if (plan->job.workload)
		TRY(workload__release(plan->job.workload, plan->job.evlist));
	recorder->start_time = clock__now();
	recorder->next_scan = plan->finds_newcomers ? 0 : NEVER;
	return output_file__commit(&recorder->sink.file);
}

struct error *recorder__run(struct recorder *recorder)
{
	struct sink *sink = &recorder->sink;

	TRY(start(recorder));
	while (!recorder->must_stop && !sink->is_full)
		TRY(wait_and_serve(recorder));
	TRY(attachment__switch(&recorder->attachment, false));
	note_enabled(recorder, false);
	cgroup_watch__check_controller(&recorder->pipeline.cgroups);
	pipeline__catch_up(&recorder->pipeline);
	sink__add_warning(sink, coverage__gaps(&recorder->pipeline.newcomers.coverage));
	TRY(close_file(recorder, true));
	TRY(finisher__collect(&sink->finisher, true));
	if (sink->is_full)
		log__note(recorder->plan.job.log,
			  "[ perf record: perf size limit reached (%" PRIu64
			  " KB), stopping session ]",
			  sink__total_size(sink) / 1024);
	if (sink->rewriter)
		stack_rewriter__warn(sink->rewriter);
	return NULL;
}

struct recorder_totals recorder__totals(const struct recorder *recorder)
{
	const struct finisher *finisher = &recorder->sink.finisher;
	struct recorder_totals totals = recorder->sink.totals;

	totals.path = finisher->path;
	totals.file_size = finisher->totals.size;
	totals.bytes_before_compression = finisher->totals.before_compression;
	totals.bytes_after_compression = finisher->totals.after_compression;
	totals.samples_seen = recorder->pipeline.samples_seen;
	totals.samples_given_up = recorder->pipeline.samples_given_up;
	totals.stacks_given_up = recorder->pipeline.stacks_given_up;
	totals.rings_had_room = drain__rings_had_room(recorder->attachment.drain);
	totals.ring_size = drain__ring_size(recorder->attachment.drain, RING_SAMPLES);
	return totals;
}
