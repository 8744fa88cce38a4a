/*
 * What a reader knows is tracked by versions. A process gets a new version each time that it is
 * described from scratch, and is known if that happened in the current file. A thread is known if
 * its version is that of its process. A record that is withheld resets the version to 0.
 */
#include "util/capture/tasks/task_filter.h"

#include "util/capture/bpf/call_records.h"
#include "util/capture/bpf/probed_file.h"
#include "util/capture/waits/wait_writer.h"
#include "util/data/wait.h"
#include "util/data/write/encode.h"
#include "util/system/process.h"
#include "util/system/users.h"

#define WORKLOAD_NAME "perf-exec" /* until its exec is through */

void task_filter__init(struct task_filter *filter, struct sink *sink, struct cgroup_watch *cgroups)
{
	*filter = (struct task_filter){ sink->plan, sink, cgroups, .first_version_of_file = 1 };
	task_table__init(&filter->tasks, sink->recording, sink->plan->data_mappings);
	filter->tasks.reads_command_lines = capture_plan__sampling(sink->plan)->command_lines;
	filter->tasks.skips_earlier_mappings =
		capture_plan__sampling(sink->plan)->skips_earlier_mappings;
	filter->keeps_sleeps = capture_plan__sampling(sink->plan)->off_cpu &&
			       (sink->plan->job.settings->output.timestamp_names ||
				sink->plan->job.settings->output.overwrite);
	synthesis__init(&filter->news, sink->recording);
	filter->waits = wait_writer__new(filter);
}

void task_filter__deinit(struct task_filter *filter)
{
	wait_writer__delete(filter->waits);
	task_table__deinit(&filter->tasks);
	synthesis__deinit(&filter->news);
	id_map__deinit(&filter->named_uids);
}

static bool is_selected(const struct task_filter *filter, const struct task *task)
{
	if (filter->plan->selection == SELECT_USERS)
		return users__has(&filter->plan->job.target->uids, task->uid);
	return filter->plan->selection == SELECT_ALL || task->chosen;
}

static bool is_known(const struct task_filter *filter, const struct task *task)
{
	return task->version >= filter->first_version_of_file &&
	       task->version == task->process->version;
}

static void tell_uid(struct task_filter *filter, int32_t pid, int32_t tid, uint32_t uid)
{
	if (!capture_plan__sampling(filter->plan)->sample_uid || uid == UNKNOWN_UID)
		return;
	if (id_map__get(&filter->named_uids, uid) == ID_NONE) {
		AUTO_FREE char *name = users__name(uid);

		if (name)
			synthesis__user_name(&filter->news, uid, name);
		id_map__set(&filter->named_uids, uid, true);
	}
	synthesis__uid(&filter->news, pid, tid, uid);
}

static void tell_thread(struct task_filter *filter, struct task *task)
{
	struct task_process *process = task->process;
	const int32_t pid = process->pid;
	const bool is_first = task->tid == pid;

	if (process->version < filter->first_version_of_file) {
		/* An unknown parent must not be taken for the idle task, and lend its name. */
		const int32_t parent = process->parent ? process->parent : -1;

		synthesis__task(&filter->news, &(struct task_record){ pid, parent, pid, parent });
		process->version = ++filter->versions;
		process->mappings_told = 0;
		process->command_line_is_news = process->command_line;
	}
	/* A process goes by the name of its first thread. */
	struct task *first = is_first ? NULL : task_table__find(&filter->tasks, pid);

	if (first && first->process == process && !first->exited && is_selected(filter, first) &&
	    !is_known(filter, first))
		tell_thread(filter, first);
	if (!is_first)
		synthesis__task(&filter->news, &(struct task_record){ pid, pid, task->tid, pid });
	if (task->comm[0])
		synthesis__comm(&filter->news, pid, task->tid, task->comm);
	tell_uid(filter, pid, task->tid, task->uid);
	task->version = process->version;
}

static void tell_mappings(struct task_filter *filter, struct task_process *process)
{
	AUTO_VECTOR struct mmap_records mappings = {};

	task_process__list_mappings(process, process->mappings_told, &mappings);
	vector__for_each (mmap, &mappings)
		synthesis__mmap(&filter->news, mmap);
	process->mappings_told = process->last_mapping;
	process->unchecked_mappings = MAX(process->unchecked_mappings, mappings.count);
}

/* Whether the task's records are written. If so, the reader is brought up to date on it. */
static bool admit(struct task_filter *filter, struct task *task, uint64_t time)
{
	struct task_process *process = task->process;

	if (!is_selected(filter, task))
		return false;
	if (LIKELY(is_known(filter, task) && process->mappings_told == process->last_mapping &&
		   !process->command_line_is_news))
		return true;
	filter->news.time = time;
	if (!is_known(filter, task))
		tell_thread(filter, task);
	tell_mappings(filter, process);
	if (process->command_line_is_news)
		synthesis__command_line(&filter->news, process->pid, process->command_line);
	process->command_line_is_news = false;
	sink__add_synthesized(filter->sink, &filter->news);
	return true;
}

/*
 * NULL for the idle task and for what has no number: a task outside our pid namespace, or in the
 * last moments of its exit.
 */
static struct task *find_task(struct task_filter *filter, int32_t pid, int32_t tid)
{
	if (pid <= 0 || tid <= 0)
		return NULL;

	struct task *task = task_table__find(&filter->tasks, tid);

	if (LIKELY(task && task->process->pid == pid))
		return task;
	return task_table__add_running(&filter->tasks, (struct thread_id){ pid, tid });
}

static bool admit_thread(struct task_filter *filter, const uint8_t *pid_and_tid, uint64_t time)
{
	struct task *task = find_task(filter, (int32_t)load_u32(pid_and_tid),
				      (int32_t)load_u32(pid_and_tid + sizeof(uint32_t)));

	return task ? admit(filter, task, time) : filter->plan->selection == SELECT_ALL;
}

static size_t trailer_start(const struct record *record)
{
	return record->size - record->event->plan.trailer_size;
}

static bool follow_fork(struct task_filter *filter, const struct record *record)
{
	const struct capture_plan *plan = filter->plan;
	const bool inherits = !capture_plan__sampling(plan)->no_inherit;
	struct task_record fork;
	struct task *parent = NULL;

	if (!record__as_task(record, &fork) || fork.tid <= 0 ||
	    !(parent = find_task(filter, fork.parent_pid, fork.parent_tid)))
		return plan->selection == SELECT_ALL;
	if (filter->catching_up && task_table__find(&filter->tasks, fork.tid))
		return false;

	const bool written = admit(filter, parent, record->time);

	if (!inherits && !plan->per_cpu)
		return written;

	struct task *child = task_table__fork(&filter->tasks, parent->tid,
					      (struct thread_id){ fork.pid, fork.tid });

	child->chosen &= inherits;
	if (fork.pid != fork.parent_pid) {
		child->process->chosen = child->chosen;
		child->process->version = written ? ++filter->versions : 0;
		child->process->mappings_told = child->process->last_mapping;
	}
	child->version = written ? child->process->version : 0;
	return written;
}

static bool follow_exit(struct task_filter *filter, const struct record *record)
{
	struct task_record exit;
	struct task *task =
		record__as_task(record, &exit) ? find_task(filter, exit.pid, exit.tid) : NULL;

	if (!task)
		return filter->plan->selection == SELECT_ALL;

	const bool written = is_selected(filter, task);

	/* The mappings of one that has done nothing else in this file are of no use. */
	if (written && !is_known(filter, task)) {
		filter->news.time = record->time;
		tell_thread(filter, task);
		sink__add_synthesized(filter->sink, &filter->news);
	}
	task_table__exit(&filter->tasks, task->tid);
	return written;
}

static bool follow_comm(struct task_filter *filter, const struct record *record)
{
	struct comm_record comm;
	struct task *task =
		record__as_comm(record, &comm) ? find_task(filter, comm.pid, comm.tid) : NULL;

	if (!task)
		return false;

	/* At an exec the old name and mappings are of no more use, so they are not told. */
	const bool written = is_selected(filter, task) && is_known(filter, task) && !task->exited;

	task__set_comm(task, comm.comm);
	if (comm.exec)
		task__exec(task);
	if (written)
		return true;
	task->version = 0;
	if (comm.exec)
		task->process->version = 0;
	return admit(filter, task, record->time);
}

static bool follow_mmap(struct task_filter *filter, const struct record *record)
{
	struct mmap_record mmap;
	struct task *task =
		record__as_mmap(record, &mmap) ? find_task(filter, mmap.pid, mmap.tid) : NULL;

	if (!task)
		return false;

	struct task_process *process = task->process;
	const bool written = admit(filter, task, record->time);

	task_table__map(&filter->tasks, process, &mmap);
	if (written)
		process->mappings_told = process->last_mapping;
	return written;
}

/* The connector reports the whole machine. A thread that we have not met is of no concern. */
static void follow_uid(struct task_filter *filter, const struct record *record,
		       struct cursor payload)
{
	struct private_thread_uid change;

	memcpy(&change, payload.at, sizeof(change));

	struct task *task = task_table__find(&filter->tasks, change.tid);

	if (!task || task->uid == change.uid)
		return;
	task->uid = change.uid;
	if (!is_selected(filter, task) || !is_known(filter, task))
		return;
	filter->news.time = record->time;
	tell_uid(filter, change.pid, change.tid, change.uid);
	sink__add_synthesized(filter->sink, &filter->news);
}

/* The reader is told before the process's next record. */
static void follow_command_line(struct task_filter *filter, struct cursor payload)
{
	const struct task *task = task_table__find(&filter->tasks, (int32_t)cursor__u32(&payload));

	if (task)
		task_process__set_command_line(task->process, cursor__string(&payload));
}

/* 'sample' is NULL when the thread is back on a CPU. */
static void note_sleep(struct task_filter *filter, int32_t tid, const struct record *sample)
{
	struct task *task = task_table__find(&filter->tasks, tid);

	if (!task)
		return;
	free(task->sleep);
	task->sleep = sample && !task->exited ? xmemdup(sample->bytes, sample->size) : NULL;
}

static void tell_file_name(struct task_filter *filter, struct cursor payload, uint64_t time)
{
	struct probed_name name = {};
	SCRATCH(text);

	memcpy(&name, payload.at, MIN(cursor__left(&payload), sizeof(name)));
	output__bytes(&text, &(uint32_t){ name.id }, sizeof(uint32_t));
	probed_file__print(&name.file, &text);
	output__char(&text, '\0');
	private_record__append(&filter->news.records, PRIVATE_FILE_NAME, time, text.data,
			       text.length);
	sink__add_synthesized(filter->sink, &filter->news);
}

static void follow_probed(struct task_filter *filter, struct cursor payload, uint64_t time)
{
	struct probed_header header;

	memcpy(&header, payload.at, sizeof(header));

	struct task *task = find_task(filter, header.pid, header.tid);

	if (!task || !admit(filter, task, time))
		return;
	if (header.tag == PROBED_WAIT &&
	    payload.at[offsetof(struct probed_wait, kind)] == WAIT_ENDED)
		note_sleep(filter, header.tid, NULL);
	if (header.tag == PROBED_NAME)
		tell_file_name(filter, payload, time);
	else if (filter->sink->writer)
		wait_writer__add(filter->waits, payload);
}

static bool follow_private(struct task_filter *filter, const struct record *record)
{
	struct cursor payload;

	switch (record__as_private(record, &payload)) {
	case PRIVATE_THREAD_UID:
		follow_uid(filter, record, payload);
		return false;
	case PRIVATE_COMMAND_LINE:
		follow_command_line(filter, payload);
		return false;
	case PRIVATE_PROBED:
		follow_probed(filter, payload, record->time);
		return false;
	default:
		return true;
	}
}

static bool follow_sample(struct task_filter *filter, const struct record *record)
{
	if (!admit_thread(filter, record->bytes + record->event->plan.tid, record->time))
		return false;
	if (UNLIKELY(filter->keeps_sleeps) &&
	    capture_plan__is_off_cpu_event(
		    filter->plan, filter->plan->job.evlist->events.items[record->event->index]))
		note_sleep(filter, record->ids.tid, record);
	if (filter->cgroups->sink)
		cgroup_watch__introduce(filter->cgroups, record);
	return true;
}

/* A record about the machine names whichever thread happened to run. */
static void add_without_thread(struct task_filter *filter, const struct record *record)
{
	struct output *copy = &filter->news.records;

	output__bytes(copy, record->bytes, record->size);
	memset(copy->data + trailer_start(record), 0, 2 * sizeof(uint32_t));
	sink__add_synthesized(filter->sink, &filter->news);
}

/* The per-CPU form of a context switch names the other thread; the per-task form does not. */
static void add_as_task_switch(struct task_filter *filter, const struct record *record)
{
	struct output *copy = &filter->news.records;
	const size_t start = encode_record_begin(copy, PERF_RECORD_SWITCH, record->misc);

	output__bytes(copy, record->bytes + trailer_start(record),
		      record->event->plan.trailer_size);
	encode_record_end(copy, start);

	struct record changed;

	record__init(&changed, filter->sink->recording, (const uint8_t *)copy->data + start);
	sink__add(filter->sink, &changed);
	copy->length = start;
}

/* Whether the record is to be written as it is. */
static bool follow(struct task_filter *filter, const struct record *record)
{
	const bool selective = filter->plan->selection != SELECT_ALL;

	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		return follow_sample(filter, record);
	case PERF_RECORD_FORK:
		return follow_fork(filter, record);
	case PERF_RECORD_EXIT:
		return follow_exit(filter, record);
	case PERF_RECORD_COMM:
		return follow_comm(filter, record);
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return follow_mmap(filter, record);
	case RECORD_EVENT_TYPE:
		return follow_private(filter, record);
	case PERF_RECORD_LOST:
	case PERF_RECORD_LOST_SAMPLES:
	case PERF_RECORD_KSYMBOL:
	case PERF_RECORD_CGROUP:
		if (selective)
			add_without_thread(filter, record);
		return !selective;
	default:
		if (filter->keeps_sleeps && !(record->misc & PERF_RECORD_MISC_SWITCH_OUT) &&
		    (record->type == PERF_RECORD_SWITCH ||
		     record->type == PERF_RECORD_SWITCH_CPU_WIDE))
			note_sleep(filter,
				   (int32_t)load_u32(record->bytes + trailer_start(record) +
						     sizeof(uint32_t)),
				   NULL);
		if (!admit_thread(filter, record->bytes + trailer_start(record), record->time))
			return false;
		if (!selective || record->type != PERF_RECORD_SWITCH_CPU_WIDE)
			return true;
		add_as_task_switch(filter, record);
		return false;
	}
}

void task_filter__add(struct task_filter *filter, const struct record *record)
{
	if (UNLIKELY(record->time > filter->tasks.absent_since))
		task_table__drop_absent(&filter->tasks);
	if (follow(filter, record))
		sink__add(filter->sink, record);
}

void task_filter__begin_file(struct task_filter *filter)
{
	filter->first_version_of_file = filter->versions + 1;
	id_map__deinit(&filter->named_uids);
}

void task_filter__describe_all(struct task_filter *filter)
{
	vector__for_each (task, &filter->tasks.tasks) {
		if (!task->exited)
			admit(filter, task, 0);
	}
}

static void add_workload(struct task_filter *filter, pid_t pid)
{
	struct task *task = task_table__add(&filter->tasks, (struct thread_id){ pid, pid });

	task->uid = getuid();
	task->process->parent = getpid();
	task__set_comm(task, WORKLOAD_NAME);
}

static void warn_of_hidden_mappings(struct task_filter *filter)
{
	size_t count = 0;

	vector__for_each (task, &filter->tasks.tasks)
		count += task->tid == task->process->pid && task->process->is_hidden &&
			 is_selected(filter, task);
	if (!count)
		return;

	AUTO_FREE char *warning = xasprintf(
		"the mappings of %zu running processes could not be read, so their samples have "
		"no symbols",
		count);

	sink__add_caveat(filter->sink, warning, "that needs root or CAP_SYS_PTRACE");
}

struct error *task_filter__add_running(struct task_filter *filter)
{
	const struct capture_plan *plan = filter->plan;
	const struct target *target = plan->job.target;
	CLEANUP(thread_map__deinit) struct thread_map found = {};

	filter->catching_up = true;
	if (target->kind == TARGET_WORKLOAD) {
		add_workload(filter, plan->job.workload->pid);
		return NULL;
	}
	if (plan->per_cpu)
		TRY(target->kind == TARGET_TASKS ? target__find_threads(target, &found)
						 : thread_map__add_all(&found));
	vector__for_each (thread, plan->per_cpu ? &found.threads : &plan->threads.threads) {
		struct task *task = task_table__add_running(&filter->tasks, *thread);

		task->chosen = true;
		task->process->chosen =
			!target->tids.count && !capture_plan__sampling(plan)->no_inherit;
	}
	if (plan->per_cpu) /* otherwise such a process was named as one that may not be observed */
		warn_of_hidden_mappings(filter);
	return NULL;
}

void task_filter__add_newcomers(struct task_filter *filter, const struct thread_map *threads)
{
	vector__for_each (thread, &threads->threads)
		task_table__add_running(&filter->tasks, *thread);
}

bool task_filter__may_select(const struct task_filter *filter, int32_t tid)
{
	const struct capture_plan *plan = filter->plan;
	const struct task *task = task_table__find(&filter->tasks, tid);
	struct thread_status status;

	if (!plan->per_cpu || plan->selection == SELECT_ALL || (task && is_selected(filter, task)))
		return true;
	if (plan->selection == SELECT_TASKS)
		return !task;
	return thread_status__read(&status, tid) && users__has(&plan->job.target->uids, status.uid);
}

bool task_filter__selects(const struct task_filter *filter, int32_t tid)
{
	const struct task *task = task_table__find(&filter->tasks, tid);

	return task ? is_selected(filter, task) : task_filter__may_select(filter, tid);
}

/* The table may have missed an exit, so the kernel is asked as well. */
bool task_filter__has_selected_task(const struct task_filter *filter)
{
	vector__for_each (task, &filter->tasks.tasks) {
		if (!task->exited && is_selected(filter, task) && !task__is_gone(task->tid))
			return true;
	}
	return false;
}
