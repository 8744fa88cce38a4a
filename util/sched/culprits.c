#include "util/sched/culprits.h"

/* From its start until that of the next one. */
struct tenure {
	uint64_t start;
	uint64_t blame; /* for the waits that cover a part of it */
	uint32_t task; /* an index, or ID_NONE */
	int32_t covering_change; /* of the number of waits that cover all of a run */
};

struct cpu_history {
	VECTOR(struct tenure) runs; /* the first starts at 0 */
};

void culprit_options__deinit(struct culprit_options *options)
{
	vector__deinit(&options->ids);
	text_list__deinit(&options->comms);
}

static struct cpu_history *history_of(struct culprits *culprits, uint32_t cpu)
{
	vector__extend(&culprits->histories, cpu + 1);

	struct cpu_history *history = &culprits->histories.items[cpu];

	if (!history->runs.count)
		vector__push(&history->runs, (struct tenure){ .task = ID_NONE });
	return history;
}

static struct tenure *run_at(const struct cpu_history *history, uint64_t time)
{
	size_t low = 0, high = history->runs.count, step = 1;

	/* Most waits are short, so the search begins at the end. */
	for (; step < high && history->runs.items[high - step].start > time; step *= 2)
		high -= step;
	if (step < high)
		low = high - step;
	while (high - low > 1) {
		const size_t middle = low + (high - low) / 2;

		*(history->runs.items[middle].start <= time ? &low : &high) = middle;
	}
	return &history->runs.items[low];
}

static uint64_t overlap(const struct cpu_history *history, const struct tenure *run,
			const struct queue_stay *stay)
{
	const uint64_t end = run == vector__last(&history->runs) ? stay->end : run[1].start;

	return MIN(end, stay->end) - MAX(run->start, stay->start);
}

static void lay_over_runs(struct culprits *culprits, const struct queue_stay *stay)
{
	const struct cpu_history *history = history_of(culprits, stay->cpu);
	struct tenure *first = run_at(history, stay->start), *last = run_at(history, stay->end);

	first->blame += overlap(history, first, stay);
	if (first != last) {
		first[1].covering_change++;
		last->covering_change--;
		last->blame += overlap(history, last, stay);
	}
}

static bool is_chosen(const struct culprit_options *options, const struct sched_task *task)
{
	vector__for_each (comm, &options->comms) {
		if (comm__is_named(task->comm, *comm))
			return true;
	}
	return sched_task__is_listed(task, &options->ids) ||
	       (!options->ids.count && !options->comms.count);
}

/* Ends a stay in the task's current wait, and returns all stays of that wait. */
static struct queue_stays *end_stay(struct culprits *culprits, const struct sched_task *task,
				    uint32_t cpu, uint64_t time)
{
	vector__extend(&culprits->open_stays, task->index + 1);

	struct queue_stays *stays = &culprits->open_stays.items[task->index];

	if (stays->count && stays->items[0].start != task->wait.ready)
		stays->count = 0;
	vector__push(stays, (struct queue_stay){ stays->count ? vector__last(stays)->end
							      : task->wait.ready,
						 time, cpu });
	return stays;
}

static struct long_wait copy_of(struct long_wait wait)
{
	wait.stays.items = xmemdup(wait.stays.items, wait.stays.count * sizeof(*wait.stays.items));
	wait.stays.capacity = wait.stays.count;
	return wait;
}

static void keep_if_long(struct culprits *culprits, struct long_wait wait)
{
	size_t place = culprits->worst.count;

	while (place &&
	       long_wait__delay(&culprits->worst.items[place - 1]) < long_wait__delay(&wait))
		place--;
	if (place == culprits->options->worst_count)
		return;
	if (culprits->worst.count == culprits->options->worst_count)
		vector__deinit(&vector__last(&culprits->worst)->stays);
	else
		vector__append(&culprits->worst);

	struct long_wait *slot = &culprits->worst.items[place];

	memmove(slot + 1, slot, (culprits->worst.count - 1 - place) * sizeof(*slot));
	*slot = copy_of(wait);
}

/* While a task is throttled, whoever has the CPU is not in its way. That comes first in a wait. */
static struct queue_stay unthrottled(const struct queue_stay *stay, const struct task_wait *wait)
{
	return (struct queue_stay){ MIN(MAX(stay->start, wait->ready + wait->throttled), stay->end),
				    stay->end, stay->cpu };
}

static void blame_quota(struct blame_list *quotas, const struct task_wait *wait)
{
	vector__for_each (blame, quotas) {
		if (blame->quota == wait->quota) {
			blame->time += wait->throttled;
			return;
		}
	}
	vector__push(quotas, (struct blame){ NULL, wait->throttled, wait->quota });
}

static void count_wait(struct culprits *culprits, struct long_wait wait)
{
	if (!sched_task__matches(wait.task, culprits->options->filter))
		return;
	if (wait.wait.ready_is_broken) {
		culprits->broken_waits++;
		return;
	}
	vector__for_each (stay, &wait.stays)
		lay_over_runs(culprits, (struct queue_stay[]){ unthrottled(stay, &wait.wait) });
	if (wait.wait.throttled)
		blame_quota(&culprits->quotas, &wait.wait);
	culprits->waits++;
	culprits->delay += long_wait__delay(&wait);
	keep_if_long(culprits, wait);
}

static bool is_undecided(const struct filter *filter, struct task_owner owner)
{
	return (owner.uid == NO_UID && filter__uses(filter, ATTRIBUTE_USER)) ||
	       (!owner.cgroup && (filter__uses(filter, ATTRIBUTE_CGROUP) ||
				  filter__uses(filter, ATTRIBUTE_CONTAINER)));
}

static void add_wait(struct culprits *culprits, struct long_wait wait)
{
	const struct sched_task *task = wait.task;

	if (sched_task__is_idle(task) || !task_wait__has_delay(&wait.wait) ||
	    !is_chosen(culprits->options, task) ||
	    !filter__in_range(culprits->options->filter, wait.wait.arrived, task->cpu))
		return;

	struct queue_stays *stays = end_stay(culprits, task, task->cpu, wait.wait.arrived);

	wait.stays = *stays;
	if (is_undecided(culprits->options->filter, task->owner))
		vector__push(&culprits->undecided, copy_of(wait));
	else
		count_wait(culprits, wait);
	stays->count = 0;
}

static void add_switch(struct culprits *culprits, const struct sched_event *event)
{
	struct cpu_history *history = history_of(culprits, event->cpu);
	const struct sched_task *next = event->change.next;

	vector__last(&history->runs)->task = event->change.is_broken ? ID_NONE : event->task->index;
	vector__push(&history->runs, (struct tenure){ .start = event->time, .task = next->index });
	add_wait(culprits, (struct long_wait){ next, next->wait });
}

static bool is_waiting(const struct sched_task *task)
{
	return task->state == TASK_WOKEN || task->state == TASK_PREEMPTED;
}

static void add_migration(struct culprits *culprits, const struct sched_event *event)
{
	const struct sched_task *task = event->task;

	if (!is_waiting(task) || event->migration.from == NO_CPU)
		return;

	/* A waker chooses the CPU before it queues the task, which never waited on its old one. */
	const bool is_placement =
		task->state == TASK_WOKEN &&
		task->wait.waker == scheduler__actor(culprits->scheduler, event) &&
		task->wait.ready == culprits->scheduler->cpus.items[event->cpu].last_wakeup;

	if (!is_placement)
		end_stay(culprits, task, event->migration.from, event->time);
}

/* A task that starves never gets its switch-in. Only a trace without gaps can tell. */
static void add_unfinished_waits(struct culprits *culprits)
{
	const struct scheduler *scheduler = culprits->scheduler;

	if (!scheduler__is_complete(scheduler))
		return;
	vector__for_each (task, &scheduler->tasks.all) {
		struct long_wait wait = { *task, (*task)->wait, .is_unfinished = true };

		if (!is_waiting(*task) || (*task)->exited || (*task)->cpu >= scheduler->cpus.count)
			continue;
		wait.wait.arrived = scheduler->cpus.items[(*task)->cpu].last_event;
		if (wait.wait.ready < wait.wait.arrived)
			add_wait(culprits, wait);
	}
}

struct blame_sum {
	const struct sched_tasks *tasks;
	struct blame_list *list;
	struct id_map places;
};

static void blame_sum__add(struct blame_sum *sum, const struct tenure *run, uint64_t time)
{
	const struct sched_task *task =
		run->task == ID_NONE ? NULL : sum->tasks->all.items[run->task];
	const uint64_t key = task && sched_task__is_idle(task) ? UINT64_MAX : run->task;
	uint32_t place = id_map__get(&sum->places, key);

	if (!time)
		return;
	if (place == ID_NONE) {
		place = sum->list->count;
		id_map__set(&sum->places, key, place);
		vector__push(sum->list, (struct blame){ task });
	}
	sum->list->items[place].time += time;
}

static int compare_blames(const void *left_pointer, const void *right_pointer)
{
	const struct blame *left = left_pointer, *right = right_pointer;

	return COMPARE(right->time, left->time)
		       ?: COMPARE(left->task ? left->task->index : ID_NONE,
				  right->task ? right->task->index : ID_NONE)
		       ?: COMPARE(left->quota ? left->quota->id : 0, right->quota ? right->quota->id : 0);
}

static void blame_sum__finish(struct blame_sum *sum)
{
	id_map__deinit(&sum->places);
	vector__sort(sum->list, compare_blames);
}

static void add_up(struct culprits *culprits)
{
	struct blame_sum sum = { &culprits->scheduler->tasks, &culprits->totals };

	vector__for_each (history, &culprits->histories) {
		int64_t covering = 0;

		vector__for_each (run, &history->runs) {
			covering += run->covering_change;
			blame_sum__add(
				&sum, run,
				run->blame +
					(covering ? covering * (run[1].start - run->start) : 0));
		}
	}
	vector__for_each (quota, &culprits->quotas)
		vector__push(&culprits->totals, *quota);
	blame_sum__finish(&sum);
}

/* NULL if the trace does not tell. */
static const struct name *label_of_owner(const struct culprits *culprits, struct task_owner owner)
{
	struct session *session = culprits->scheduler->session;
	SCRATCH(text);

	if (culprits->options->by)
		return task_owner__name(owner, culprits->options->by->id, session);
	if (session->recording->traits & TRAIT_UIDS)
		output__printf(&text, "user %s",
			       task_owner__name(owner, ATTRIBUTE_USER, session)->raw);
	if (attribute__is_recorded(attribute__get(ATTRIBUTE_CONTAINER), session->recording))
		output__printf(&text, "%scontainer %s", text.length ? "  " : "",
			       task_owner__name(owner, ATTRIBUTE_CONTAINER, session)->raw);
	return text.length ? names__add(&session->names, output__string(&text)) : NULL;
}

static void add_up_owners(struct culprits *culprits)
{
	CLEANUP(id_map__deinit) struct id_map place_by_label = {};
	struct owner_blames *owners = &culprits->owners;

	if (!label_of_owner(culprits, (struct task_owner){ NO_UID }))
		return;
	vector__for_each (blame, &culprits->totals) {
		const struct name *label = blame->task && !sched_task__is_idle(blame->task)
						   ? label_of_owner(culprits, blame->task->owner)
						   : NULL;
		const uint32_t place = label ? id_map__get(&place_by_label, label->id) : ID_NONE;

		if (place != ID_NONE) {
			owners->items[place].blame.time += blame->time;
			continue;
		}
		if (label)
			id_map__set(&place_by_label, label->id, owners->count);
		vector__push(owners, (struct owner_blame){ *blame, label });
	}
	vector__sort(owners, compare_blames);
}

/* A CPU that never switched ran one task throughout. */
static void settle_quiet_cpus(struct culprits *culprits)
{
	for (uint32_t cpu = 0; cpu < culprits->scheduler->cpus.count; cpu++) {
		const struct sched_task *holder = scheduler__sole_task(culprits->scheduler, cpu);

		if (holder)
			history_of(culprits, cpu)->runs.items[0].task = holder->index;
	}
}

void culprits__init(struct culprits *culprits, struct scheduler *scheduler,
		    const struct culprit_options *options)
{
	struct sched_event event;

	*culprits = (struct culprits){ .scheduler = scheduler, .options = options };
	while (scheduler__next(scheduler, &event)) {
		if (event.kind == SCHED_SWITCH)
			add_switch(culprits, &event);
		else if (event.kind == SCHED_MIGRATION)
			add_migration(culprits, &event);
	}
	add_unfinished_waits(culprits);
	vector__for_each (wait, &culprits->undecided) {
		count_wait(culprits, *wait);
		vector__deinit(&wait->stays);
	}
	vector__deinit(&culprits->undecided);
	settle_quiet_cpus(culprits);
	add_up(culprits);
	add_up_owners(culprits);
}

void culprits__deinit(struct culprits *culprits)
{
	vector__for_each (wait, &culprits->worst)
		vector__deinit(&wait->stays);
	vector__for_each (history, &culprits->histories)
		vector__deinit(&history->runs);
	vector__for_each (stays, &culprits->open_stays)
		vector__deinit(stays);
	vector__deinit(&culprits->worst);
	vector__deinit(&culprits->totals);
	vector__deinit(&culprits->quotas);
	vector__deinit(&culprits->owners);
	vector__deinit(&culprits->histories);
	vector__deinit(&culprits->open_stays);
}

void culprits__warn_unmatched(const struct culprits *culprits)
{
	const struct sched_tasks *tasks = &culprits->scheduler->tasks;

	sched_tasks__warn_absent(tasks, &culprits->options->ids);
	vector__for_each (comm, &culprits->options->comms) {
		bool found = culprits->waits && culprits->options->comms.count == 1;

		for (size_t i = 0; i < tasks->all.count && !found; i++)
			found = comm__is_named(tasks->all.items[i]->comm, *comm);
		if (!found)
			log__warn(tasks->session->log, "no task in the trace is named '%s'", *comm);
	}
}

void culprits__blame(const struct culprits *culprits, const struct long_wait *wait,
		     struct blame_list *holders)
{
	struct blame_sum sum = { &culprits->scheduler->tasks, holders };

	vector__for_each (whole, &wait->stays) {
		const struct queue_stay stay = unthrottled(whole, &wait->wait);
		const struct cpu_history *history = &culprits->histories.items[stay.cpu];
		const struct tenure *last = run_at(history, stay.end);

		for (const struct tenure *run = run_at(history, stay.start); run <= last; run++)
			blame_sum__add(&sum, run, overlap(history, run, &stay));
	}
	if (wait->wait.throttled)
		blame_quota(holders, &wait->wait);
	blame_sum__finish(&sum);
}

static uint64_t idle_time(const struct culprits *culprits, const struct cpu_history *history,
			  const struct queue_stay *stay)
{
	const struct tenure *last = run_at(history, stay->end);
	uint64_t time = 0;

	for (const struct tenure *run = run_at(history, stay->start); run <= last; run++) {
		if (run->task != ID_NONE &&
		    sched_task__is_idle(culprits->scheduler->tasks.all.items[run->task]))
			time += overlap(history, run, stay);
	}
	return time;
}

struct idle_elsewhere culprits__idle_elsewhere(const struct culprits *culprits,
					       const struct long_wait *wait)
{
	struct idle_elsewhere found = {};

	for (uint32_t cpu = 0; cpu < culprits->histories.count; cpu++) {
		const struct cpu_history *history = &culprits->histories.items[cpu];
		uint64_t time = 0;

		vector__for_each (stay, &wait->stays) {
			if (stay->cpu != cpu && history->runs.count)
				time += idle_time(culprits, history, stay);
		}
		found.cpus += time > 0;
		if (time > found.time) {
			found.cpu = cpu;
			found.time = time;
		}
	}
	return found;
}
