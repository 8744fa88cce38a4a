#include "util/sched/latency.h"

#include <strings.h>

struct error *latency_options__parse_keys(struct latency_options *options,
					  const struct text_list *names)
{
	static const char *const known[LATENCY_KEYS] = {
		[LATENCY_AVERAGE] = "avg",  [LATENCY_MAXIMUM] = "max",
		[LATENCY_COUNT] = "switch", [LATENCY_RUNTIME] = "runtime",
		[LATENCY_TID] = "pid",
	};
	bool used[LATENCY_KEYS] = {};

	vector__for_each (name, names) {
		enum latency_key key = 0;

		while (key < LATENCY_KEYS && strcasecmp(*name, known[key]) != 0)
			key++;
		if (key == LATENCY_KEYS)
			return error__hint(error__usage("'%s' is not a sort key", *name),
					   "the keys are avg, max, switch, runtime and pid");
		if (!used[key])
			options->keys[options->key_count++] = key;
		used[key] = true;
	}
	return NULL;
}

/* What was not known counts as what is learned next. */
static bool is_another(struct task_owner earlier, struct task_owner now)
{
	return (earlier.uid != NO_UID && earlier.uid != now.uid) ||
	       (earlier.cgroup && earlier.cgroup != now.cgroup);
}

/* While reading, a task has a row for each owner that it has had. */
static struct latency_row *row_of(struct sched_latency *latency, const struct sched_task *task)
{
	vector__extend(&latency->current_rows, task->index + 1);

	uint32_t *current = &latency->current_rows.items[task->index];
	struct latency_row *row = *current ? &latency->rows.items[*current - 1] : NULL;

	if (!row || (latency->follows_owners && is_another(row->owner, task->owner))) {
		row = vector__append(&latency->rows);
		*row = (struct latency_row){ .task = task, .tasks = 1 };
		*current = latency->rows.count;
	}
	row->owner = task->owner;
	return row;
}

static void add_delay(struct sched_latency *latency, const struct sched_task *task)
{
	const struct task_wait *wait = &task->wait;

	if (sched_task__is_idle(task) || !task_wait__has_delay(wait))
		return;

	struct latency_row *row = row_of(latency, task);
	const uint64_t delay = wait->arrived - wait->ready;

	if (wait->ready_is_broken) {
		row->broken++;
		return;
	}
	if (delay > row->maximum || !row->count) {
		row->maximum = delay;
		row->maximum_end = wait->arrived;
	}
	row->count++;
	row->total += delay;
	row->throttled += wait->throttled;
	if (latency->options->percentiles)
		vector__push(&row->delays, delay);
}

static void add_event(struct sched_latency *latency, const struct sched_event *event)
{
	if (event->kind == SCHED_RUNTIME) {
		if (filter__in_range(latency->options->filter, event->time,
				     event->task->cpu == NO_CPU ? event->cpu : event->task->cpu))
			row_of(latency, event->task)->runtime += event->runtime;
		return;
	}
	if (event->kind != SCHED_SWITCH ||
	    !filter__in_range(latency->options->filter, event->time, event->cpu))
		return;
	/* The kernel's own account leaves out interrupts and stolen time, so it is preferred. */
	if (!latency->scheduler->has[TRACEPOINT_RUNTIME] && event->change.start &&
	    !event->change.is_broken && !sched_task__is_idle(event->task))
		row_of(latency, event->task)->runtime += event->time - event->change.start;
	add_delay(latency, event->change.next);
}

static int compare_labels(const void *left_pointer, const void *right_pointer)
{
	const struct latency_row *left = left_pointer, *right = right_pointer;

	return COMPARE(left->label->id, right->label->id)
		       ?: COMPARE(left->task->index, right->task->index);
}

static void absorb(struct latency_row *row, struct latency_row *other)
{
	row->runtime += other->runtime;
	row->total += other->total;
	row->throttled += other->throttled;
	row->broken += other->broken;
	if (other->maximum > row->maximum || !row->count) {
		row->maximum = other->maximum;
		row->maximum_end = other->maximum_end;
	}
	row->count += other->count;
	vector__for_each (delay, &other->delays)
		vector__push(&row->delays, *delay);
	vector__deinit(&other->delays);
	*other = (struct latency_row){ .task = other->task, .label = other->label };
}

static void merge_by_label(struct sched_latency *latency)
{
	struct latency_row *first = NULL;

	vector__sort(&latency->rows, compare_labels);
	vector__for_each (row, &latency->rows) {
		if (!first || first->label != row->label ||
		    (latency->options->by_thread && first->task != row->task)) {
			first = row;
			continue;
		}
		first->tasks += row->task != row[-1].task;
		absorb(first, row);
	}
}

static uint64_t key_value(const struct latency_row *row, enum latency_key key)
{
	const uint64_t values[LATENCY_KEYS] = {
		[LATENCY_AVERAGE] = latency_row__average(row),
		[LATENCY_MAXIMUM] = row->maximum,
		[LATENCY_COUNT] = row->count,
		[LATENCY_RUNTIME] = row->runtime,
		[LATENCY_TID] = UINT32_MAX - (uint32_t)row->task->tid,
	};

	return values[key];
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct latency_options *options = context;
	int order = 0;

	for (size_t i = 0; i < options->key_count && !order; i++)
		order = COMPARE(key_value(right, options->keys[i]),
				key_value(left, options->keys[i]));
	for (enum latency_key key = 0; key < LATENCY_KEYS && !order; key++)
		order = COMPARE(key_value(right, key), key_value(left, key));
	return order ?: compare_labels(left, right);
}

static int compare_delays(const void *left, const void *right)
{
	return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* A comm counts as the task's last one. Rows that fail the filter are dropped. */
static void label_rows(struct sched_latency *latency)
{
	const struct latency_options *options = latency->options;
	size_t kept = 0;

	vector__for_each (row, &latency->rows) {
		const struct sched_task *task = row->task;
		const struct task_owner owner =
			is_another(row->owner, task->owner) ? row->owner : task->owner;

		row->label = options->by ? task_owner__name(owner, options->by->id,
							    latency->scheduler->session)
					 : task->comm;
		if (sched_task__matches_as(task, owner, options->filter))
			latency->rows.items[kept++] = *row;
		else
			vector__deinit(&row->delays);
	}
	latency->rows.count = kept;
}

static void finish(struct sched_latency *latency)
{
	size_t kept = 0;

	label_rows(latency);
	merge_by_label(latency);
	vector__for_each (row, &latency->rows) {
		vector__sort(&row->delays, compare_delays);
		if (row->count || row->broken)
			latency->rows.items[kept++] = *row;
	}
	latency->rows.count = kept;
	if (kept)
		qsort_r(latency->rows.items, kept, sizeof(*latency->rows.items), compare_rows,
			(void *)latency->options);
}

void sched_latency__init(struct sched_latency *latency, struct scheduler *scheduler,
			 const struct latency_options *options)
{
	struct sched_event event;

	*latency =
		(struct sched_latency){ .scheduler = scheduler,
					.options = options,
					.follows_owners = options->by ||
							  filter__has_conditions(options->filter) };
	while (scheduler__next(scheduler, &event))
		add_event(latency, &event);
	finish(latency);
}

void sched_latency__deinit(struct sched_latency *latency)
{
	vector__for_each (row, &latency->rows)
		vector__deinit(&row->delays);
	vector__deinit(&latency->rows);
	vector__deinit(&latency->current_rows);
}

uint64_t latency_row__percentile(const struct latency_row *row, unsigned int percent)
{
	return row->delays.count ? row->delays.items[howmany(row->delays.count * percent, 100) - 1]
				 : 0;
}
