#include "util/capture/recorder.h"

#include "util/base/clock.h"
#include "util/capture/plan/ring_sizing.h"
#include "util/capture/plan/sampling.h"
#include "util/capture/rings/pipeline.h"
#include "util/capture/tasks/silence.h"
#include "util/event/control.h"
#include "util/system/users.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/eventfd.h>

#define CHORE_INTERVAL NSEC_PER_SEC
#define EXIT_CHECK_INTERVAL (50 * NSEC_PER_MSEC)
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

	struct cpu_map settled_cpus, missed_cpus; /* that are recorded; that were said not to be */
	bool was_enabled;
	uint64_t start_time;
	size_t span_edges_passed; /* two for each span of -D */
	uint64_t next_switch, next_scan, next_exit_check, next_chores;
};

static struct error *set_up(struct recorder *recorder, const struct recorder_job *job)
{
	struct capture_plan *plan = &recorder->plan;
	struct drain_options rings;

	if (recorder->request_fd < 0)
		return error__errno(errno, "cannot set up the recorder");
	TRY(capture_plan__init(plan, job));
	recorder->settled_cpus = plan->online;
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
static struct error *open_file(struct recorder *recorder)
{
	const uint64_t interval = output_settings(recorder)->switch_interval;

	TRY(output_file__open(&recorder->sink.file));
	recorder->next_switch = interval ? clock__now() + MIN(interval, NEVER / 2) : NEVER;
	return output_settings(recorder)->overwrite ? NULL
						    : pipeline__begin_file(&recorder->pipeline);
}

static struct error *close_file(struct recorder *recorder, bool is_last)
{
	struct sink *sink = &recorder->sink;

	pipeline__catch_up(&recorder->pipeline);
	if (output_settings(recorder)->overwrite)
		TRY(pipeline__begin_file(&recorder->pipeline));
	sink->totals.lost_samples = pipeline__account_for_losses(&recorder->pipeline, is_last);
	if (is_last && !sink->totals.samples && !sink->totals.lost_samples)
		sink__add_warning(
			sink, silence__explain(&recorder->pipeline.filter, recorder->was_enabled));
	TRY(sink__end_file(sink));
	if (output_settings(recorder)->timestamp_names)
		log__note(recorder->plan.job.log, "[ perf record: Dump %s ]", sink->totals.path);
	return NULL;
}

static struct error *switch_file(struct recorder *recorder)
{
	TRY(close_file(recorder, false));
	TRY(open_file(recorder));
	return output_file__commit(&recorder->sink.file);
}

static bool switch_is_due(struct recorder *recorder, uint64_t now)
{
	const struct output_settings *settings = output_settings(recorder);
	const struct sink *sink = &recorder->sink;

	if (atomic_exchange(&recorder->must_switch, false) && settings->switch_on_request)
		return true;
	return now >= recorder->next_switch || (settings->switch_size && sink->file_samples &&
						sink__file_size(sink) >= settings->switch_size);
}

static struct error *switch_events(struct recorder *recorder, bool enabled)
{
	TRY(attachment__switch(&recorder->attachment, enabled));
	recorder->was_enabled |= enabled;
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
		recorder->was_enabled |= command->verb == CONTROL_ENABLE;
		return command->event ? control__switch_events(command, job->evlist, job->log)
				      : switch_events(recorder, command->verb == CONTROL_ENABLE);
	case CONTROL_SNAPSHOT:
		if (output_settings(recorder)->timestamp_names)
			return switch_file(recorder);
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

/* Events that are on a CPU, rather than on a task, end when it goes offline. */
static void warn_of_new_cpus(struct recorder *recorder)
{
	const struct capture_plan *plan = &recorder->plan;
	const struct target *target = plan->job.target;
	struct cpu_map online, fresh = {};
	OWNED(error) unreadable = cpu_map__online(&online);
	SCRATCH(list);

	if (unreadable)
		return;
	if (plan->per_cpu)
		cpu_map__intersect(&recorder->settled_cpus, &online);
	for (int cpu = -1; (cpu = cpu_map__next(&online, cpu)) >= 0;) {
		if (!cpu_map__has(&recorder->settled_cpus, cpu) &&
		    !cpu_map__has(&recorder->missed_cpus, cpu) &&
		    (!target->cpu_list || cpu_map__has(&target->cpus, cpu))) {
			cpu_map__add(&fresh, cpu);
			cpu_map__add(&recorder->missed_cpus, cpu);
		}
	}
	cpu_map__print(&fresh, &list);
	if (cpu_map__count(&fresh))
		sink__add_warning(&recorder->sink,
				  error__hint(error__new("CPU %s came online while recording, and "
							 "what ran there since is missing",
							 output__string(&list)),
					      "start the recorder again"));
}

static void check_machine(struct recorder *recorder)
{
	cgroup_watch__check_controller(&recorder->pipeline.cgroups);
	warn_of_new_cpus(recorder);
}

static void do_chores(struct recorder *recorder)
{
	check_machine(recorder);
	newcomers__forget_duplicates(&recorder->pipeline.newcomers);
	if (recorder->plan.selection == SELECT_USERS && !recorder->plan.per_cpu)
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
	if (switch_is_due(recorder, now))
		TRY(switch_file(recorder));
	if (now >= recorder->next_scan) {
		/* A process's later threads inherit the events, so for it one scan is enough. */
		TRY(pipeline__add_newcomers(&recorder->pipeline));
		recorder->next_scan = kind == TARGET_USERS ? next_proc_scan(now) : NEVER;
	}
	if (is_due(&recorder->next_chores, now, CHORE_INTERVAL))
		do_chores(recorder);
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

/* Side-band records are on before /proc is read, and samples only after it. */
static struct error *start(struct recorder *recorder)
{
	const struct capture_plan *plan = &recorder->plan;

	TRY(attachment__enable_side_band(&recorder->attachment));
	TRY(drain__start(recorder->attachment.drain));
	TRY(pipeline__start(&recorder->pipeline));
	TRY(open_file(recorder));
	note_absent_users(recorder);
	recorder->was_enabled = !plan->job.settings->start_disabled;
	if (plan->job.settings->start_disabled)
		log__note(plan->job.log, "Events disabled");
	else if (!capture_plan__starts_at_exec(plan))
		TRY(attachment__switch(&recorder->attachment, true));
	if (plan->job.workload)
		TRY(workload__release(plan->job.workload));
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
	check_machine(recorder);
	pipeline__catch_up(&recorder->pipeline);
	sink__add_warning(sink, coverage__gaps(&recorder->pipeline.newcomers.coverage));
	TRY(close_file(recorder, true));
	if (sink->is_full)
		log__note(recorder->plan.job.log,
			  "[ perf record: perf size limit reached (%" PRIu64
			  " KB), stopping session ]",
			  sink->size_of_earlier_files / 1024);
	if (sink->rewriter)
		stack_rewriter__warn(sink->rewriter);
	return NULL;
}

struct recorder_totals recorder__totals(const struct recorder *recorder)
{
	struct recorder_totals totals = recorder->sink.totals;

	totals.samples_seen = recorder->pipeline.samples_seen;
	totals.samples_given_up = recorder->pipeline.samples_given_up;
	totals.stacks_given_up = recorder->pipeline.stacks_given_up;
	totals.rings_had_room = drain__rings_had_room(recorder->attachment.drain);
	totals.ring_size = drain__ring_size(recorder->attachment.drain, RING_SAMPLES);
	return totals;
}
