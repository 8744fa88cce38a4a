#include "ui/stdio/sched/sched_summary.h"

#include "ui/stdio/sched/sched_text.h"

#include <inttypes.h>

enum { LABEL_WIDTH = 30, RULE = 117, CHAINS_PER_CPU = 10 };

static void print_header(bool of_idle_time, struct output *out)
{
	output__printf(out, "\n%s summary\n%*s  parent  %s  stddev  migrations\n",
		       of_idle_time ? "Idle-time" : "Runtime", LABEL_WIDTH, "comm",
		       of_idle_time ? "sched-out    idle-time   min-idle    avg-idle    max-idle"
				    : " sched-in     run-time    min-run     avg-run     max-run");
	output__printf(
		out,
		"%*s            (count)       (msec)     (msec)      (msec)      (msec)       %%\n",
		LABEL_WIDTH, "");
	output__repeat(out, '-', RULE);
	output__char(out, '\n');
}

static void print_task(const struct task_summary *entry, struct output *out)
{
	const struct run_statistics *runs = &entry->runs;
	SCRATCH(label);

	print_task_label(&label, entry->task, entry->task->comm);
	output__padded(out, label.data, label.length, LABEL_WIDTH);
	output__printf(out, "   %5d  %9" PRIu64 " ", entry->task->parent_pid, runs->count);
	print_milliseconds(out, runs->total, 12);
	output__char(out, ' ');
	print_milliseconds(out, runs->minimum, 10);
	output__text(out, "  ");
	print_milliseconds(out, runs->measured ? runs->total / runs->measured : 0, 10);
	output__text(out, "  ");
	print_milliseconds(out, runs->maximum, 10);
	output__printf(out, "  %6.2f   %5" PRIu64, run_statistics__relative_error(runs),
		       entry->migrations);
	if (entry->broken_runs)
		output__printf(out, "  (%" PRIu64 " left out: events missing)", entry->broken_runs);
	output__char(out, '\n');
}

static uint64_t idle_time_of(const struct sched_summary *summary, uint32_t cpu)
{
	return cpu < summary->idle_times.count ? summary->idle_times.items[cpu] : 0;
}

static void print_idle_times(const struct sched_summary *summary, const struct summary_style *style,
			     struct output *out)
{
	output__text(out, "\nIdle stats:\n");
	for (uint32_t cpu = 0; cpu < style->cpu_count; cpu++) {
		const uint64_t time = idle_time_of(summary, cpu);

		if (!style->covers_cpu[cpu])
			continue;
		output__printf(out, "    CPU %2" PRIu32 " idle for ", cpu);
		print_milliseconds(out, time, 10);
		output__printf(out, "  msec  (%6.2f%%)\n",
			       style->duration ? 100.0 * (double)time / (double)style->duration
					       : 0);
	}
}

static void print_idle_chains(const struct sched_summary *summary, struct output *out)
{
	size_t shown = 0;

	if (summary->idle_chains.count)
		output__text(out, "\nIdle stats by callchain:");
	vector__for_each (entry, &summary->idle_chains) {
		if (entry == summary->idle_chains.items || entry->cpu != entry[-1].cpu) {
			output__printf(out, "\n  CPU %2" PRIu32 ":", entry->cpu);
			print_milliseconds(out, idle_time_of(summary, entry->cpu), 10);
			output__text(out, "  msec\n  Idle time (msec)     Count  Callchains\n"
					  "  ----------------  --------  "
					  "--------------------------------------------------\n");
			shown = 0;
		}
		if (shown++ < CHAINS_PER_CPU) {
			print_milliseconds(out, entry->time, 18);
			output__printf(out, "  %8" PRIu64 "  %s\n", entry->count,
				       entry->chain->text);
		}
	}
}

void sched_summary__print(const struct sched_summary *summary, const struct summary_style *style,
			  struct output *out)
{
	uint64_t total = 0;

	print_header(style->of_idle_time, out);
	vector__for_each (entry, &summary->tasks) {
		print_task(entry, out);
		total += entry->runs.total;
	}
	if (style->tasks_only)
		return;
	print_idle_times(summary, style, out);
	print_idle_chains(summary, out);
	output__printf(out,
		       "\n    Total number of unique tasks: %zu\n"
		       "Total number of context switches: %" PRIu64 "\n"
		       "           Total run time (msec): ",
		       summary->tasks.count, summary->switches);
	print_milliseconds(out, total, 6);
	output__text(out, " \n    Total scheduling time (msec): ");
	print_milliseconds(out, style->duration, 6);
	output__printf(out, "  (x %zu)\n", style->cpu_count);
}
