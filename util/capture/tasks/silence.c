#include "util/capture/tasks/silence.h"

#include "util/system/users.h"

#define NOTHING "nothing was sampled: "

static struct error *explain_users(const struct recorder_job *job)
{
	uint32_t own_uid = getuid();
	AUTO_FREE char *users = users__describe(&job->target->uids);
	AUTO_FREE char *own = users__describe(&(struct u32_vector){ &own_uid, 1, 1 });

	if (!job->workload || users__has(&job->target->uids, own_uid))
		return error__hint(error__new(NOTHING "no process of '%s' was busy", users),
				   "-u goes by the real uid; '-a --sample-uid' shows whose load "
				   "there is");
	return error__hint(error__new(NOTHING
				      "no process of '%s' was busy, and the command ran as '%s'",
				      users, own),
			   "-u only chooses whom to record; to run the command as that user, put "
			   "'runuser -u USER --' before it");
}

static bool is_recorded(const struct task_filter *filter, pid_t pid)
{
	const struct task *task = task_table__find(&filter->tasks, pid);

	return task && (task->chosen || !filter->plan->per_cpu);
}

/* Lists the descendants of recorded processes that are not recorded themselves. */
static void list_children(const struct task_filter *filter, struct output *list)
{
	enum { LONGEST_LIST = 200, MOST_GENERATIONS = 64 };
	CLEANUP(thread_map__deinit) struct thread_map all = {};

	error__delete(thread_map__add_all(&all));
	vector__for_each (thread, &all.threads) {
		struct thread_status status = { .parent = thread->pid };

		if (thread->tid != thread->pid || is_recorded(filter, thread->pid))
			continue;
		for (int i = 0; i < MOST_GENERATIONS && status.parent != getpid() &&
				thread_status__read(&status, status.parent);
		     i++) {
			if (!is_recorded(filter, status.parent))
				continue;
			if (list->length < LONGEST_LIST)
				output__printf(list, "%s%d", list->length ? "," : "", thread->pid);
			break;
		}
	}
}

static bool takes_samples(const struct recording *recording)
{
	vector__for_each (event, &recording->events) {
		if (!recorded_event__is_dummy(*event))
			return true;
	}
	return false;
}

struct error *silence__explain(const struct task_filter *filter, bool was_enabled)
{
	const struct recorder_job *job = &filter->plan->job;
	SCRATCH(children);

	if (!takes_samples(filter->sink->recording))
		return NULL;
	if (!was_enabled)
		return error__hint(error__new(NOTHING "the events were never enabled"),
				   "shorten -D, or send 'enable' to --control");
	if (job->target->kind == TARGET_USERS)
		return explain_users(job);
	if (job->target->pids.count)
		list_children(filter, &children);
	if (children.length)
		return error__hint(
			error__new(NOTHING "-p leaves out children that were already running"),
			"add them with -p %s", output__string(&children));
	return error__hint(error__new(NOTHING
				      "the tasks slept, ended at once or ran on other CPUs, "
				      "or the event did not occur"),
			   "--off-cpu records the time asleep; 'perf stat' counts an event");
}
