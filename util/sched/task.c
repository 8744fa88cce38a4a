#include "util/sched/task.h"

void sched_tasks__deinit(struct sched_tasks *table)
{
	vector__deinit(&table->all);
	id_map__deinit(&table->by_tid);
	arena__deinit(&table->arena);
}

static void copy_from_machine(struct sched_task *task, const struct machine *machine)
{
	const struct thread *thread = machine__find_thread(machine, task->tid);

	if (!thread || thread->exited)
		return;
	task->pid = thread->pid;
	task->parent_pid = thread->parent_pid;
	task->owner.uid = thread->uid;
	if (thread->comm_is_known) {
		task->comm = thread->comm;
		task->comm_is_tracked = true;
	}
}

struct sched_task *sched_tasks__add(struct sched_tasks *table, int32_t tid)
{
	struct sched_task *task = arena__alloc(&table->arena, sizeof(*task));

	*task = (struct sched_task){
		.index = table->all.count,
		.kernel_tid = tid,
		.tid = table->in_pid_namespace ? (int32_t)(0 - (uint32_t)tid) : tid,
		.pid = tid ? -1 : 0,
		.parent_pid = -1,
		.comm = names__add(&table->session->names, tid ? "" : "swapper"),
		.comm_is_tracked = tid == 0,
		.owner.uid = NO_UID,
		.cpu = NO_CPU,
	};
	vector__push(&table->all, task);
	if (tid)
		id_map__set(&table->by_tid, (uint32_t)tid, task->index);
	if (task->tid > 0)
		copy_from_machine(task, &table->session->machine);
	return task;
}

static void note_exit(struct sched_task *task, const struct machine *machine)
{
	const struct thread *thread = machine__find_thread(machine, task->tid);

	if (thread && thread->uid != NO_UID)
		task->owner.uid = thread->uid;
	task->exited = true;
}

/* The record comes just before the switch that ends the wait. */
static void note_throttling(struct sched_tasks *table, struct cursor payload)
{
	struct wait_record wait;

	if (!wait_record__decode(&wait, payload))
		return;

	struct sched_task *task =
		table->in_pid_namespace ? NULL : sched_tasks__find(table, wait.fixed.tid);

	for (size_t i = table->all.count; table->in_pid_namespace && !task && i--;)
		task = table->all.items[i]->tid == wait.fixed.tid ? table->all.items[i] : NULL;
	if (!task || !task->wait.ready || task->wait.arrived || task->wait.ready > wait.fixed.end)
		return;
	task->wait.throttled = MIN(wait.fixed.times.throttled, wait.fixed.end - task->wait.ready);
	task->wait.quota = names__add(&table->session->names, wait.texts[WAIT_QUOTA]);
}

void sched_tasks__apply(struct sched_tasks *table, const struct record *record)
{
	struct cursor payload;
	struct comm_record rename;
	struct task_record change;
	struct sched_task *task = NULL;

	if (record__as_private(record, &payload) == PRIVATE_WAIT)
		note_throttling(table, payload);
	else if (record->type == PERF_RECORD_COMM && record__as_comm(record, &rename))
		task = sched_tasks__find(table, rename.tid);
	else if ((record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_EXIT) &&
		 record__as_task(record, &change))
		task = sched_tasks__find(table, change.tid);
	if (!task || table->in_pid_namespace)
		return;
	if (record->type == PERF_RECORD_EXIT)
		note_exit(task, &table->session->machine);
	else if (task->exited)
		id_map__remove(&table->by_tid, (uint32_t)task->tid);
	else
		copy_from_machine(task, &table->session->machine);
}

void sched_tasks__warn_absent(const struct sched_tasks *table, const struct u32_vector *ids)
{
	CLEANUP(id_map__deinit) struct id_map present = {};

	for (size_t i = 0; ids->count && i < table->all.count; i++) {
		id_map__set(&present, (uint32_t)table->all.items[i]->tid, 0);
		id_map__set(&present, (uint32_t)table->all.items[i]->pid, 0);
	}
	vector__for_each (id, ids) {
		if (id_map__get(&present, *id) == ID_NONE)
			log__warn(table->session->log,
				  "no thread or process in the trace has the id %u", *id);
		id_map__set(&present, *id, 0);
	}
}

bool sched_task__is_listed(const struct sched_task *task, const struct u32_vector *ids)
{
	vector__for_each (id, ids) {
		if (*id == (uint32_t)task->tid || *id == (uint32_t)task->pid)
			return true;
	}
	return false;
}

bool comm__is_named(const struct name *comm, const char *typed)
{
	return strcmp(comm->text, typed) == 0 ||
	       strncmp(comm->raw, typed,
		       comm->raw_length == LONGEST_COMM ? LONGEST_COMM : SIZE_MAX) == 0;
}

static struct resolved_sample sample_of(struct task_owner owner)
{
	return (struct resolved_sample){ .uid = owner.uid,
					 .cgroup = owner.cgroup,
					 .container = owner.container,
					 .frame = ID_NONE };
}

bool sched_task__matches_as(const struct sched_task *task, struct task_owner owner,
			    struct filter *filter)
{
	struct resolved_sample sample = sample_of(owner);

	sample.pid = task->pid < 0 ? task->tid : task->pid;
	sample.tid = task->tid;
	sample.cpu = task->cpu;
	sample.comm = task->comm;
	sample.is_idle = sched_task__is_idle(task);
	return filter__matches(filter, &sample);
}

bool sched_task__matches(const struct sched_task *task, struct filter *filter)
{
	return sched_task__matches_as(task, task->owner, filter);
}

const struct name *task_owner__name(struct task_owner owner, enum attribute_id id,
				    struct session *session)
{
	const struct resolved_sample sample = sample_of(owner);

	if (id == ATTRIBUTE_USER && owner.uid == NO_UID)
		return session->unknown;
	return attribute__name_in(id, &session->resolver, &sample);
}
