#include "ui/stdio/sched/sched_history.h"

#include "ui/stdio/sched/sched_summary.h"

/* The task whose switch-out left a CPU idle. */
struct last_sleeper {
	const struct sched_task *task;
	const struct name *chain;
};

struct history {
	struct scheduler *scheduler;
	struct history_options *options;
	bool chooses_tasks;
	struct timehist_printer printer;
	struct sched_summary summary;
	VECTOR(struct last_sleeper) sleepers; /* by CPU */
	struct output chain;
	uint64_t first_switch, last_switch;
};

/* How much of an interval lies within --time. */
static uint64_t clip(struct time_ranges *times, uint64_t start, uint64_t end)
{
	uint64_t length = times->count ? 0 : end - start;

	vector__for_each (range, times) {
		if (start >= range->last || end <= range->first)
			continue;
		length += MIN(end, range->last) - MAX(start, range->first);
		range->was_hit = true;
	}
	return MIN(length, end - start);
}

static bool is_part_of_every_switch(const char *function)
{
	return !strcmp(function, "schedule") || !strcmp(function, "__schedule") ||
	       !strcmp(function, "preempt_schedule") ||
	       !strcmp(function, "perf_trace_sched_switch");
}

static const struct name *chain_of(struct history *history, const struct sched_event *event)
{
	/* Upstream makes room for the two frames that it expects to drop. */
	enum { SPARE_FRAMES = 2 };
	struct session *session = history->scheduler->session;
	const uint64_t limit = history->options->style.max_frames;

	if (!limit || !(event->sample->event->attr.sample_type &
			(PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER)))
		return NULL;

	const struct stack stack = resolver__stack(&session->resolver, event->sample);

	history->chain.length = 0;
	for (uint32_t i = 0; i < stack.depth && i < limit + SPARE_FRAMES; i++) {
		const char *function =
			frames__symbol(&session->resolver.frames, stack.frames[i])
				? frames__symbol_name(&session->resolver.frames, stack.frames[i])
					  ->raw
				: "[unknown]";

		if (is_part_of_every_switch(function))
			continue;
		if (history->chain.length)
			output__text(&history->chain, " <- ");
		output__text(&history->chain, function);
	}
	return names__add(&session->names, output__string(&history->chain));
}

static bool is_chosen(const struct history *history, const struct sched_task *task)
{
	return !history->chooses_tasks ||
	       (task && sched_task__matches(task, history->options->filter));
}

static bool is_on_chosen_cpu(const struct history *history, uint32_t cpu)
{
	return filter__in_range(history->options->filter, 0, cpu);
}

static struct last_sleeper *sleeper_of(struct history *history, uint32_t cpu)
{
	vector__extend(&history->sleepers, cpu + 1);
	return &history->sleepers.items[cpu];
}

static void summarize(struct history *history, const struct sched_event *event, uint64_t length,
		      const struct last_sleeper *sleeper)
{
	struct sched_summary *summary = &history->summary;

	if (!sched_task__is_idle(event->task)) {
		sched_summary__add_run(summary, event->task, event, length);
		return;
	}
	if (sleeper->task)
		sched_summary__add_run(summary, sleeper->task, event, length);
	if (!event->change.start)
		length = clip(&history->options->times, history->first_switch, event->time);
	if (!event->change.is_broken)
		sched_summary__add_idle(summary, event->cpu, sleeper->chain, length);
}

static void take_switch(struct history *history, const struct sched_event *event)
{
	struct history_options *options = history->options;
	const bool is_idle = sched_task__is_idle(event->task);
	const uint64_t start = event->change.start ? event->change.start : event->time;
	const uint64_t length = clip(&options->times, start, event->time);
	struct last_sleeper sleeper = {};

	history->first_switch = history->first_switch ? history->first_switch : event->time;
	history->last_switch = event->time;
	if (!is_on_chosen_cpu(history, event->cpu))
		return;
	if (options->idle_only) {
		struct last_sleeper *last = sleeper_of(history, event->cpu);

		sleeper = *last;
		*last = (struct last_sleeper){};
		if (!is_idle && sched_task__is_idle(event->change.next))
			*last = (struct last_sleeper){ event->task, chain_of(history, event) };
	}
	if ((!length && !time_ranges__admit(&options->times, event->time)) ||
	    (options->idle_only && !is_idle) ||
	    !is_chosen(history, options->idle_only ? sleeper.task : event->task) ||
	    (options->priority_list && !cpu_map__has(&options->priorities, event->change.priority)))
		return;
	if (options->priority_list)
		cpu_map__add(&options->seen_priorities, event->change.priority);
	history->summary.switches++;
	if (options->summary)
		summarize(history, event, length, &sleeper);
	if (options->rows)
		timehist_printer__switch(&history->printer, event, length,
					 is_idle ? sleeper.chain : chain_of(history, event));
}

static void take_note(struct history *history, const struct sched_event *event, bool is_shown)
{
	struct history_options *options = history->options;

	if (!time_ranges__admit(&options->times, event->time) ||
	    !is_on_chosen_cpu(history, event->cpu))
		return;
	if (event->kind == SCHED_MIGRATION && options->summary)
		sched_summary__add_migration(&history->summary, event->task);
	if (!is_shown || !options->rows || options->idle_only)
		return;

	const struct sched_task *actor = scheduler__actor(history->scheduler, event);

	if (is_chosen(history, event->task) || is_chosen(history, actor))
		timehist_printer__note(&history->printer, event, actor);
}

/* Returns whether anything is known of the CPU. */
static bool add_final_idle_time(struct history *history, uint32_t number)
{
	const struct sched_cpu *cpu = &history->scheduler->cpus.items[number];
	const struct sched_task *task =
		cpu->current ? cpu->current : scheduler__sole_task(history->scheduler, number);

	if (task && sched_task__is_idle(task) && !cpu->lost_events)
		sched_summary__add_idle(&history->summary, number, NULL,
					clip(&history->options->times,
					     MAX(cpu->since, history->first_switch),
					     history->last_switch));
	return task;
}

static void print_summary(struct history *history, struct output *out)
{
	const size_t cpus = history->scheduler->cpus.count;
	AUTO_FREE bool *covers_cpu = xcalloc(cpus, sizeof(*covers_cpu));
	const struct summary_style style = {
		.of_idle_time = history->options->idle_only,
		.tasks_only = history->chooses_tasks || history->options->priority_list,
		.duration =
			clip(&history->options->times, history->first_switch, history->last_switch),
		.covers_cpu = covers_cpu,
		.cpu_count = cpus,
	};

	for (uint32_t cpu = 0; cpu < cpus; cpu++)
		covers_cpu[cpu] =
			is_on_chosen_cpu(history, cpu) && add_final_idle_time(history, cpu);
	sched_summary__sort(&history->summary);
	sched_summary__print(&history->summary, &style, out);
}

void sched_history__print(struct scheduler *scheduler, struct history_options *options,
			  struct output *out)
{
	struct history history = {
		.scheduler = scheduler,
		.options = options,
		.chooses_tasks = filter__has_conditions(options->filter),
		.chain = OUTPUT_MEMORY,
	};
	struct sched_event event;

	/* The summary learns from them whether a CPU that never switched was busy. */
	if (!options->summary)
		scheduler__ignore(scheduler, TRACEPOINT_RUNTIME);
	if (options->rows)
		timehist_printer__init(&history.printer, &options->style, scheduler, out);
	while (!out->write_error && scheduler__next(scheduler, &event)) {
		if (event.kind == SCHED_SWITCH)
			take_switch(&history, &event);
		else if (event.kind == SCHED_WAKEUP && options->style.wakeups)
			take_note(&history, &event, true);
		else if (event.kind == SCHED_MIGRATION)
			take_note(&history, &event, options->style.migrations);
		else if (event.kind == SCHED_LOSS && options->rows &&
			 time_ranges__admit(&options->times, event.time))
			timehist_printer__note(&history.printer, &event, NULL);
	}
	if (options->summary)
		print_summary(&history, out);
	timehist_printer__deinit(&history.printer);
	sched_summary__deinit(&history.summary);
	vector__deinit(&history.sleepers);
	output__deinit(&history.chain);
}

void history_options__warn_unmatched(const struct history_options *options,
				     const struct scheduler *scheduler)
{
	const struct log *log = scheduler->session->log;

	if (!time_ranges__warn_unmatched(
		    &options->times, (struct time_span){ scheduler->first_time, scheduler->now },
		    &scheduler->session->time_base, log))
		number_list__warn_unmatched(options->priority_list, &options->seen_priorities,
					    "at priority", log);
}
