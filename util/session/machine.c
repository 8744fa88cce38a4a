#include "util/session/machine.h"

#include "util/base/clock.h"
#include "util/system/process.h"

#include <inttypes.h>

#define ROLL_CALL_INTERVAL (10 * NSEC_PER_SEC)

/* A thread is still sampled on its way out, so it outlives its exit record for a while. */
enum { EXITED_THREADS_KEPT = 2048 };

struct exited_thread {
	int32_t tid;
	uint32_t serial;
};

static struct process *process__new(void)
{
	struct process *process = xcalloc(1, sizeof(*process));

	process->references = 1;
	return process;
}

static struct process *process__retain(struct process *process)
{
	process->references++;
	return process;
}

static void process__release(struct process *process)
{
	if (--process->references)
		return;
	address_space__deinit(&process->space);
	address_space__deinit(&process->before_exec);
	free(process);
}

static struct thread *find_or_add_thread(struct machine *machine, int32_t pid, int32_t tid);

static struct process *process_for(struct machine *machine, int32_t pid, int32_t tid)
{
	if (pid == tid || pid == -1)
		return process__new();
	return process__retain(find_or_add_thread(machine, pid, pid)->process);
}

__attribute__((noinline)) static struct thread *add_thread(struct machine *machine, int32_t pid,
							   int32_t tid)
{
	struct thread *thread = xmalloc(sizeof(*thread));

	*thread = (struct thread){
		.pid = pid,
		.tid = tid,
		.parent_pid = -1,
		.parent_tid = -1,
		.uid = NO_UID,
		.comm = machine->nameless,
		.process = process_for(machine, pid, tid),
	};
	thread->serial = machine->threads_made++;
	id_map__set(&machine->thread_by_tid, (uint32_t)tid, (uint32_t)machine->threads.count);
	vector__push(&machine->threads, thread);
	return thread;
}

static void set_exited(struct thread *thread, bool exited)
{
	thread->process->exited_threads += exited - thread->exited;
	thread->exited = exited;
}

static void note_change(struct machine *machine, const struct thread *thread)
{
	if (machine->lets_go)
		vector__push(&machine->changed_lately, thread->tid);
}

static void remove_thread(struct machine *machine, struct thread *thread)
{
	const uint32_t index = id_map__get(&machine->thread_by_tid, (uint32_t)thread->tid);
	struct thread *moved = machine->threads.items[--machine->threads.count];

	machine__set_running(machine, thread, false);
	set_exited(thread, false);
	machine->threads.items[index] = moved;
	id_map__set(&machine->thread_by_tid, (uint32_t)moved->tid, index);
	id_map__remove(&machine->thread_by_tid, (uint32_t)thread->tid);
	process__release(thread->process);
	free(thread);
}

static void set_comm(struct thread *thread, const struct name *comm)
{
	thread->comm = comm;
	thread->comm_is_known = true;
}

static void add_first_threads(struct machine *machine)
{
	struct names *names = machine->names;
	struct thread *idle = add_thread(machine, 0, 0);

	machine->outsider = xmemdup(idle, sizeof(*idle));
	machine->outsider->process = process__new();
	machine->outsider->serial = machine->threads_made++;
	set_comm(machine->outsider, names__add(names, "[outside]"));
	set_comm(idle, names__add(names, "swapper"));
	idle->is_idle = true;
}

void machine__init(struct machine *machine, struct names *names, struct dso_table *dsos)
{
	*machine = (struct machine){ .names = names,
				     .dsos = dsos,
				     .nameless = names__add(names, ":?") };
	add_first_threads(machine);
}

void machine__reboot(struct machine *machine)
{
	const struct machine before = *machine;

	machine__deinit(machine);
	*machine = (struct machine){ .names = before.names,
				     .dsos = before.dsos,
				     .nameless = before.nameless,
				     .threads_made = before.threads_made,
				     .first_of_boot = before.threads_made,
				     .follows_series = true };
	add_first_threads(machine);
	if (before.has_placeholders)
		machine__add_placeholders(machine);
}

void machine__confine(struct machine *machine)
{
	struct thread *zero = machine__find_thread(machine, 0);

	zero->is_idle = false;
	zero->comm = machine->outsider->comm;
}

void machine__deinit(struct machine *machine)
{
	while (machine->threads.count)
		remove_thread(machine, *vector__last(&machine->threads));
	process__release(machine->outsider->process);
	free(machine->outsider);
	vector__deinit(&machine->threads);
	vector__deinit(&machine->exited);
	vector__deinit(&machine->changed_lately);
	vector__deinit(&machine->changed_before);
	id_map__deinit(&machine->thread_by_tid);
	address_space__deinit(&machine->kernel);
	address_space__deinit(&machine->functions);
	cgroup_table__deinit(&machine->cgroups);
	user_table__deinit(&machine->users);
}

void machine__mark_names(const struct machine *machine)
{
	vector__for_each (thread, &machine->threads) {
		name__mark((*thread)->comm);
		name__mark((*thread)->process->command_line);
	}
	vector__for_each (cgroup, &machine->cgroups.all) {
		name__mark(cgroup->path);
		name__mark(cgroup->container);
	}
	names__mark_values(machine->names, &machine->users.name_by_uid);
}

/* The thread's process has become known, or its tid turns out to be in use by another process. */
__attribute__((noinline)) static struct thread *correct_pid(struct machine *machine,
							    struct thread *thread, int32_t pid)
{
	const int32_t tid = thread->tid;

	if (thread->pid != -1) {
		if (!thread->exited)
			return thread;
		remove_thread(machine, thread);
		return find_or_add_thread(machine, pid, tid);
	}
	thread->pid = pid;
	if (pid != tid) {
		process__release(thread->process);
		thread->process = process_for(machine, pid, tid);
		thread->process->exited_threads += thread->exited;
	}
	return thread;
}

static inline struct thread *find_or_add_thread(struct machine *machine, int32_t pid, int32_t tid)
{
	struct thread *thread = machine__find_thread(machine, tid);

	if (UNLIKELY(!thread))
		return add_thread(machine, pid, tid);
	return LIKELY(thread->pid == pid || pid == -1) ? thread : correct_pid(machine, thread, pid);
}

struct thread *machine__thread(struct machine *machine, int32_t pid, int32_t tid)
{
	struct thread *thread = find_or_add_thread(machine, pid, tid);

	if (UNLIKELY(thread->comm == machine->nameless && !thread->comm_is_known))
		thread->comm = names__format(machine->names, ":%" PRId32, tid);
	return thread;
}

void machine__set_running(struct machine *machine, struct thread *thread, bool running)
{
	running = running && thread->tid > 0 && !thread->exited;
	machine->running_threads += running - thread->running;
	thread->running = running;
}

static void insert_placed(struct address_space *space, struct dso_placement placed,
			  struct mapping mapping)
{
	mapping.start = placed.start;
	mapping.end = placed.end;
	mapping.bias = placed.bias;
	mapping.dso = placed.dso;
	if (placed.dso)
		address_space__insert(space, &mapping);
}

/* A module's size includes its data, which may lie elsewhere, with others' text in its place. */
static void fit_module(struct address_space *kernel, struct dso_placement *module)
{
	const struct mapping *before = address_space__search(kernel, module->start);

	if (before && before->dso->kind == DSO_MODULE)
		address_space__remove(kernel, module->start, before->end);

	const struct mapping *after = address_space__first_from(kernel, module->start);

	if (after && after->start > module->start && after->dso->kind != DSO_KERNEL)
		module->end = MIN(module->end, after->start);
}

static bool apply_mmap(struct machine *machine, const struct record *record)
{
	struct mmap_record mmap;

	if (!record__as_mmap(record, &mmap))
		return false;
	if (mmap.mode == PERF_RECORD_MISC_GUEST_KERNEL ||
	    (mmap.mode == PERF_RECORD_MISC_USER && !mmap.pid))
		return true;

	struct address_space *space =
		mmap.mode == PERF_RECORD_MISC_KERNEL
			? &machine->kernel
			: &find_or_add_thread(machine, mmap.pid, mmap.tid)->process->space;

	if (address_space__has_code_for(space, &mmap))
		return true;

	struct dso_placement placed = dso_table__place(machine->dsos, &mmap);

	if (placed.dso && placed.dso->kind == DSO_MODULE)
		fit_module(space, &placed);
	insert_placed(space, placed,
		      (struct mapping){ .file_offset = mmap.file_offset,
					.inode = mmap.inode,
					.protection = mmap.protection,
					.flags = mmap.flags });
	return true;
}

static bool apply_ksymbol(struct machine *machine, const struct record *record)
{
	struct ksymbol_record ksymbol;

	if (!record__as_ksymbol(record, &ksymbol))
		return false;

	const struct mapping *present = address_space__search(&machine->kernel, ksymbol.start);

	if (!(ksymbol.flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER))
		insert_placed(&machine->kernel, dso_table__place_ksymbol(machine->dsos, &ksymbol),
			      (struct mapping){});
	else if (present && present->dso->kind == DSO_KERNEL_CODE)
		address_space__remove(&machine->kernel, present->start, present->end);
	return true;
}

static bool apply_comm(struct machine *machine, const struct record *record)
{
	struct comm_record comm;

	if (!record__as_comm(record, &comm))
		return false;
	/* It is that of any one of the tasks outside a pid namespace. */
	if (!comm.tid)
		return true;

	struct thread *thread = find_or_add_thread(machine, comm.pid, comm.tid);
	struct process *process = thread->process;

	set_comm(thread, names__add(machine->names, comm.comm));
	if (comm.exec) {
		/* A thread that calls exec takes over the tid of its leader, which has exited. */
		set_exited(thread, false);
		note_change(machine, thread);
		dso_table__note_new_life(machine->dsos, comm.pid, record->time);
		address_space__assign(&process->before_exec, &process->space);
		address_space__deinit(&process->space);
		process->command_line = NULL;
	}
	return true;
}

static void inherit(struct thread *child, const struct thread *parent)
{
	child->parent_pid = parent->pid;
	child->parent_tid = parent->tid;
	if (parent->comm_is_known)
		set_comm(child, parent->comm);
}

static bool apply_fork(struct machine *machine, const struct record *record)
{
	struct task_record fork;

	if (!record__as_task(record, &fork))
		return false;
	if (fork.tid == fork.parent_tid || fork.tid == fork.parent_pid || fork.tid == 0)
		return true;

	/* A fork record that the recorder made up for a running task copies nothing. */
	const bool synthesized = record->misc & PERF_RECORD_MISC_FORK_EXEC;
	struct thread *earlier = machine__find_thread(machine, fork.tid);
	const uint32_t earlier_uid = earlier ? earlier->uid : NO_UID;
	const bool is_same = machine->follows_series && synthesized && earlier &&
			     !earlier->exited && earlier->pid == fork.pid;
	const uint32_t serial = is_same ? earlier->serial : 0;

	if (earlier)
		remove_thread(machine, earlier);

	struct thread *child = add_thread(machine, fork.pid, fork.tid);
	const struct thread *parent = find_or_add_thread(machine, fork.parent_pid, fork.parent_tid);

	if (is_same)
		child->serial = serial;
	inherit(child, parent);
	child->uid = synthesized ? earlier_uid : parent->uid;
	if (!synthesized && fork.pid == fork.tid) {
		address_space__assign(&child->process->space, &parent->process->space);
		child->process->command_line = parent->process->command_line;
		dso_table__note_new_life(machine->dsos, fork.pid, record->time);
	}
	return true;
}

/* A leader stays for as long as it has threads, since new ones find their process through it. */
static void forget_oldest_exited(struct machine *machine)
{
	const size_t count = machine->exited.count - EXITED_THREADS_KEPT;
	struct exited_thread *exited = machine->exited.items;

	for (size_t i = 0; i < count; i++) {
		struct thread *thread = machine__find_thread(machine, exited[i].tid);

		if (!thread || thread->serial != exited[i].serial || !thread->exited)
			continue;

		const int32_t pid = thread->pid;

		if (thread->tid != pid)
			remove_thread(machine, thread);

		struct thread *leader = machine__find_thread(machine, pid);

		if (leader && leader->exited && leader->process->references == 1)
			remove_thread(machine, leader);
	}
	memmove(exited, exited + count, EXITED_THREADS_KEPT * sizeof(*exited));
	machine->exited.count = EXITED_THREADS_KEPT;
}

static void end_thread(struct machine *machine, struct thread *thread)
{
	machine__set_running(machine, thread, false);
	set_exited(thread, true);
	note_change(machine, thread);
	if (machine->keep_exited)
		return;
	vector__push(&machine->exited, (struct exited_thread){ thread->tid, thread->serial });
	if (machine->exited.count >= 2 * EXITED_THREADS_KEPT)
		forget_oldest_exited(machine);
}

/* An exit record may be lost, or never written. The records that were, have come by the next call.
 */
static void call_roll(struct machine *machine)
{
	AUTO_VECTOR struct u32_vector absent = {};

	vector__for_each (item, &machine->threads) {
		struct thread *thread = *item;
		const bool is_gone =
			thread->tid > 0 && !thread->exited && task__is_gone(thread->tid);

		if (is_gone && thread->was_gone)
			vector__push(&absent, thread->tid);
		thread->was_gone = is_gone;
	}
	vector__for_each (tid, &absent)
		end_thread(machine, machine__find_thread(machine, (int32_t)*tid));
	machine->roll_called_at = clock__now();
}

/* False if it has to be looked at again: a process may have threads that we were not told of. */
static bool drop_old_mappings(const struct thread *thread)
{
	struct process *process = thread->process;

	address_space__deinit(&process->before_exec);
	if (process->exited_threads < process->references || !process->space.root)
		return true;
	if (!process__has_ended(thread->pid))
		return false;
	address_space__deinit(&process->space);
	return true;
}

void machine__let_go(struct machine *machine)
{
	struct u32_vector due = machine->changed_before;

	if (clock__now() - machine->roll_called_at >= ROLL_CALL_INTERVAL)
		call_roll(machine);
	vector__for_each (tid, &due) {
		const struct thread *thread = machine__find_thread(machine, (int32_t)*tid);

		if (thread && !drop_old_mappings(thread))
			note_change(machine, thread);
	}
	due.count = 0;
	machine->changed_before = machine->changed_lately;
	machine->changed_lately = due;
}

static bool apply_exit(struct machine *machine, const struct record *record)
{
	struct task_record exit;

	if (!record__as_task(record, &exit))
		return false;

	struct thread *thread = machine__find_thread(machine, exit.tid);

	if (thread && thread->tid)
		end_thread(machine, thread);
	return true;
}

static bool apply_switch(struct machine *machine, const struct record *record)
{
	struct switch_record change;
	struct sample who = {};

	if (!record__as_switch(record, &change))
		return false;
	if (record__sample_id(record, &who) && who.tid > 0)
		machine__set_running(machine, find_or_add_thread(machine, who.pid, who.tid),
				     !change.out);
	return true;
}

static bool apply_cgroup(struct machine *machine, const struct record *record)
{
	struct cgroup_record cgroup;

	if (!record__as_cgroup(record, &cgroup))
		return false;
	cgroup_table__set(&machine->cgroups, machine->names, cgroup.id, cgroup.path);
	return true;
}

static bool apply_thread_uid(struct machine *machine, struct cursor payload)
{
	const int32_t pid = (int32_t)cursor__u32(&payload);
	const int32_t tid = (int32_t)cursor__u32(&payload);
	const uint32_t uid = cursor__u32(&payload);

	if (!payload.overrun && tid)
		find_or_add_thread(machine, pid, tid)->uid = uid;
	return !payload.overrun;
}

static bool apply_user_name(struct machine *machine, struct cursor payload)
{
	const uint32_t uid = cursor__u32(&payload);
	const char *name = cursor__string(&payload);

	if (*name)
		user_table__set(&machine->users, uid, names__add(machine->names, name));
	return !payload.overrun;
}

static bool apply_cgroup_gone(struct machine *machine, struct cursor payload)
{
	if (machine->lets_go)
		cgroup_table__remove(&machine->cgroups, cursor__u64(&payload));
	return !payload.overrun;
}

static bool apply_container_name(struct machine *machine, struct cursor payload)
{
	struct cgroup *cgroup = cgroup_table__find(&machine->cgroups, cursor__u64(&payload));
	const char *name = cursor__string(&payload);

	if (cgroup && *name)
		cgroup->container = names__add(machine->names, name);
	return !payload.overrun;
}

static bool apply_command_line(struct machine *machine, struct cursor payload)
{
	const int32_t pid = (int32_t)cursor__u32(&payload);
	const char *text = cursor__string(&payload);

	if (pid > 0 && *text)
		find_or_add_thread(machine, pid, pid)->process->command_line =
			names__add(machine->names, text);
	return !payload.overrun;
}

static void add_function(struct machine *machine, const struct private_function *function,
			 const char *name, const char *path)
{
	insert_placed(&machine->functions,
		      dso_table__place_function(machine->dsos, function, name, path),
		      (struct mapping){});
}

void machine__add_placeholders(struct machine *machine)
{
	machine->has_placeholders = true;
	add_function(machine, &(struct private_function){ NATIVE_PLACEHOLDER }, "[native]",
		     "[native]");
	add_function(machine, &(struct private_function){ MANAGED_PLACEHOLDER }, "[managed]",
		     "[managed]");
}

static bool apply_function(struct machine *machine, struct cursor payload)
{
	struct private_function function = { cursor__u64(&payload) };

	function.first_line = cursor__u32(&payload);
	cursor__u32(&payload);

	const char *name = cursor__string(&payload), *path = cursor__string(&payload);
	const bool is_sound = function.address / FUNCTION_BASE == 1 &&
			      function.address % FUNCTION_LINES == 0 && !payload.overrun;

	if (!function.address)
		address_space__remove(&machine->functions, FUNCTION_BASE, NATIVE_PLACEHOLDER);
	else if (is_sound)
		add_function(machine, &function, name, path);
	return !function.address || is_sound;
}

static bool apply_private(struct machine *machine, const struct record *record)
{
	struct cursor payload;

	switch (record__as_private(record, &payload)) {
	case PRIVATE_THREAD_UID:
		return apply_thread_uid(machine, payload);
	case PRIVATE_USER_NAME:
		return apply_user_name(machine, payload);
	case PRIVATE_FILE_IDENTITY:
		return dso_table__add_identity(machine->dsos, payload);
	case PRIVATE_SYMBOLS:
		return dso_table__add_symbols(machine->dsos, payload);
	case PRIVATE_CGROUP_GONE:
		return apply_cgroup_gone(machine, payload);
	case PRIVATE_CONTAINER_NAME:
		return apply_container_name(machine, payload);
	case PRIVATE_COMMAND_LINE:
		return apply_command_line(machine, payload);
	case PRIVATE_FUNCTION:
		return apply_function(machine, payload);
	default:
		return true;
	}
}

bool machine__apply(struct machine *machine, const struct record *record)
{
	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return apply_mmap(machine, record);
	case PERF_RECORD_KSYMBOL:
		return apply_ksymbol(machine, record);
	case PERF_RECORD_COMM:
		return apply_comm(machine, record);
	case PERF_RECORD_FORK:
		return apply_fork(machine, record);
	case PERF_RECORD_EXIT:
		return apply_exit(machine, record);
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return apply_switch(machine, record);
	case PERF_RECORD_CGROUP:
		return apply_cgroup(machine, record);
	case RECORD_EVENT_TYPE:
		return apply_private(machine, record);
	default:
		return true;
	}
}

static bool private_record_must_be_alone(const struct machine *machine, const struct record *record)
{
	struct cursor payload;
	const enum private_kind kind = record__as_private(record, &payload);

	if (kind == PRIVATE_FILE_IDENTITY)
		return !dso_table__knows_identity(machine->dsos, payload);
	return kind != PRIVATE_THREAD_UID && kind != PRIVATE_COMMAND_LINE;
}

bool machine__must_be_alone(const struct machine *machine, const struct record *record)
{
	struct mmap_record mmap;
	struct cursor payload = record__body(record);

	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return record__as_mmap(record, &mmap) && !dso_table__knows(machine->dsos, &mmap);
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
		return dso_table__has_jit(machine->dsos, (int32_t)cursor__u32(&payload));
	case RECORD_EVENT_TYPE:
		return private_record_must_be_alone(machine, record);
	default:
		return record->type == PERF_RECORD_KSYMBOL || record->type == PERF_RECORD_CGROUP;
	}
}
