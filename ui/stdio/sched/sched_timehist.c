#include "ui/stdio/sched/sched_timehist.h"

#include "ui/stdio/sched/sched_text.h"

#include <inttypes.h>

/* Upstream's widths. */
enum {
	TIME_WIDTH = 15,
	LABEL_WIDTH = 30,
	PRIORITY_WIDTH = 8,
	DURATION_WIDTH = 10,
	NOTE_INDENT = 34,
	NEXT_WIDTH = 30
};

/* A task's label, kept until its comm or its process changes. */
struct task_label {
	const struct name *comm, *text;
	int32_t pid;
};

static const struct name *label_of(struct timehist_printer *printer, const struct sched_task *task)
{
	vector__extend(&printer->labels, task->index + 1);

	struct task_label *label = &printer->labels.items[task->index];

	if (UNLIKELY(label->comm != task->comm || label->pid != task->pid)) {
		printer->scratch.length = 0;
		print_task_label(&printer->scratch, task, task->comm);
		*label = (struct task_label){ task->comm,
					      names__add(&printer->scheduler->session->names,
							 output__string(&printer->scratch)),
					      task->pid };
	}
	return label->text;
}

static void print_header_line(const struct timehist_printer *printer, size_t line)
{
	static const char *const start[] = { "           time    cpu ", "                       ",
					     "--------------- ------ " };
	static const char *const task[] = { "task name", "[tid/pid]",
					    "------------------------------" };
	static const char *const priority[] = { "prio", "", "--------" };
	static const char *const times[] = { "wait time  sch delay   run time",
					     "   (msec)     (msec)     (msec)",
					     "---------  ---------  ---------" };
	static const char *const state[] = { "state", "     ", "-----" };
	struct output *out = printer->out;

	output__text(out, start[line]);
	if (printer->style->cpu_visual) {
		output__char(out, ' ');
		for (size_t cpu = 0; cpu <= printer->cpus; cpu++)
			output__char(out, line ? " -"[line - 1] : "0123456789abcdef"[cpu % 16]);
		output__char(out, ' ');
	}
	output__printf(out, " %-*s  ", LABEL_WIDTH, task[line]);
	if (printer->style->priority)
		output__printf(out, "%-*s  ", PRIORITY_WIDTH, priority[line]);
	output__text(out, times[line]);
	if (printer->style->state)
		output__printf(out, "  %s", state[line]);
	output__char(out, '\n');
}

void timehist_printer__init(struct timehist_printer *printer, const struct timehist_style *style,
			    struct scheduler *scheduler, struct output *out)
{
	*printer = (struct timehist_printer){ style, scheduler, out, scheduler->cpus.count,
					      .scratch = OUTPUT_MEMORY };
	for (size_t line = 0; line < 3; line++)
		print_header_line(printer, line);
}

void timehist_printer__deinit(struct timehist_printer *printer)
{
	vector__deinit(&printer->labels);
	output__deinit(&printer->scratch);
}

/* The time, the CPU, the visual with a mark on that CPU, and a task's name. */
static void print_start(struct timehist_printer *printer, const struct sched_event *event,
			char mark, const char *label, size_t length)
{
	struct output *out = printer->out;

	print_timestamp(out, event->time, TIME_WIDTH);
	output__text(out, " [");
	output__zero_padded(out, event->cpu, 4);
	output__text(out, "]  ");
	if (printer->style->cpu_visual) {
		printer->cpus = MAX(printer->cpus, event->cpu + 1);
		output__repeat(out, ' ', event->cpu);
		output__char(out, mark);
		output__repeat(out, ' ', (int64_t)(printer->cpus - event->cpu) + 2);
	}
	output__padded(out, label, length, -LABEL_WIDTH);
	output__char(out, ' ');
}

static void print_duration(struct output *out, uint64_t duration)
{
	print_milliseconds(out, duration, DURATION_WIDTH);
	output__char(out, ' ');
}

static void print_next(struct timehist_printer *printer, const struct sched_event *event)
{
	const struct payload comm = event->change.next_comm;
	struct output *text = &printer->scratch;

	text->length = 0;
	output__text(text, "next: ");
	output__escaped_bytes(text, (const char *)comm.bytes,
			      strnlen((const char *)comm.bytes, comm.size));
	output__char(text, '[');
	output__signed(text, event->change.next->tid, 0);
	output__char(text, ']');
	output__char(printer->out, ' ');
	output__padded(printer->out, text->data, text->length, -NEXT_WIDTH);
}

void timehist_printer__switch(struct timehist_printer *printer, const struct sched_event *event,
			      uint64_t run_time, const struct name *chain)
{
	const struct timehist_style *style = printer->style;
	const struct task_wait *wait = &event->change.wait;
	struct output *out = printer->out;

	if (sched_task__is_idle(event->task)) {
		print_start(printer, event, 'i', "<idle>", strlen("<idle>"));
	} else {
		const struct name *label = label_of(printer, event->task);

		print_start(printer, event, 's', label->text, label->length);
	}
	if (style->priority) {
		output__char(out, ' ');
		output__signed(out, event->change.priority, -PRIORITY_WIDTH - 1);
	}
	print_duration(out, wait->left ? wait->arrived - wait->left : 0);
	print_duration(out, wait->ready ? wait->arrived - wait->ready : 0);
	print_duration(out, run_time);
	if (style->state)
		output__bytes(
			out,
			(char[]){ ' ', ' ', ' ', ' ', ' ',
				  sched_task__is_idle(event->task) ? 'I' : event->change.state,
				  ' ' },
			7);
	if (style->next)
		print_next(printer, event);
	else if (style->wakeups)
		output__repeat(out, ' ', NEXT_WIDTH + 2);
	if (chain) {
		output__text(out, "   ");
		output__bytes(out, chain->text, chain->length);
	}
	if (wait->throttled) {
		output__text(out, " (throttled ");
		print_milliseconds(out, wait->throttled, 0);
		output__text(out, " ms)");
	}
	if (event->change.is_broken || wait->left_is_broken || wait->ready_is_broken)
		output__text(out, " (events missing)");
	output__char(out, '\n');
}

void timehist_printer__note(struct timehist_printer *printer, const struct sched_event *event,
			    const struct sched_task *actor)
{
	const bool is_migration = event->kind == SCHED_MIGRATION;
	struct output *out = printer->out;

	if (event->kind == SCHED_LOSS) {
		print_timestamp(out, event->time, TIME_WIDTH);
		output__printf(out, " lost %" PRIu64 " events on cpu %d\n", event->lost,
			       (int)event->cpu);
		return;
	}

	const struct name *label = actor ? label_of(printer, actor) : event->sample->comm;

	print_start(printer, event, is_migration ? 'm' : ' ', label->text, label->length);
	output__repeat(out, ' ', NOTE_INDENT);
	output__text(out, is_migration ? "migrated: " : "awakened: ");
	label = label_of(printer, event->task);
	output__bytes(out, label->text, label->length);
	if (is_migration) {
		output__text(out, " cpu ");
		output__signed(out, (int32_t)event->migration.from, 0);
		output__text(out, " => ");
		output__signed(out, (int32_t)event->migration.to, 0);
	}
	output__char(out, '\n');
}
