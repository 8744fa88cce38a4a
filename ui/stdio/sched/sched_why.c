#include "ui/stdio/sched/sched_why.h"

#include "ui/stdio/sched/sched_text.h"

#include <inttypes.h>

enum { HOLDERS_PER_WAIT = 5, DELAY_WIDTH = 12 };

static void print_culprit(struct session *session, const struct blame *blame, struct output *out)
{
	const struct sched_task *task = blame->task;

	if (blame->quota) {
		output__printf(out, "throttled by the cgroup %s", blame->quota->text);
	} else if (!task) {
		output__text(out, "unknown: events are missing");
	} else if (sched_task__is_idle(task)) {
		output__text(out, "<idle>");
	} else {
		print_task_label(out, task, task->comm);
		if (task->owner.uid != NO_UID)
			output__printf(
				out, "  user %s",
				task_owner__name(task->owner, ATTRIBUTE_USER, session)->text);
		if (task->owner.cgroup)
			output__printf(out, "  cgroup %s", task->owner.cgroup->text);
	}
}

static void print_share(uint64_t time, uint64_t whole, struct output *out)
{
	print_milliseconds(out, time, DELAY_WIDTH);
	output__printf(out, " ms %6.1f%%  ", 100.0 * (double)time / (double)whole);
}

static void print_rest(uint64_t time, size_t count, uint64_t whole, struct output *out)
{
	if (!count)
		return;
	print_share(time, whole, out);
	output__printf(out, "%zu more\n", count);
}

static void print_blames(struct session *session, const struct blame_list *blames, size_t limit,
			 uint64_t whole, struct output *out)
{
	uint64_t rest = whole;

	for (size_t i = 0; i < MIN(blames->count, limit); i++) {
		print_share(blames->items[i].time, whole, out);
		print_culprit(session, &blames->items[i], out);
		output__char(out, '\n');
		rest -= blames->items[i].time;
	}
	print_rest(rest, blames->count - MIN(blames->count, limit), whole, out);
}

static void print_owners(const struct culprits *culprits, struct output *out)
{
	const struct culprit_options *options = culprits->options;
	const size_t count = culprits->owners.count, shown = MIN(count, options->worst_count);
	uint64_t rest = culprits->delay;

	if (!count)
		return;
	output__printf(out, "\nTotal delay by %s:\n\n", options->by ? options->by->name : "owner");
	for (const struct owner_blame *owner = culprits->owners.items;
	     owner != culprits->owners.items + shown; owner++) {
		print_share(owner->blame.time, culprits->delay, out);
		if (owner->label)
			output__text(out, owner->label->text);
		else
			print_culprit(culprits->scheduler->session, &owner->blame, out);
		output__char(out, '\n');
		rest -= owner->blame.time;
	}
	print_rest(rest, count - shown, culprits->delay, out);
}

static void print_cause(const struct task_wait *wait, struct output *out)
{
	if (wait->preempted) {
		output__text(out, "   preempted\n");
	} else if (!wait->waker) {
		output__text(out, "   woken by an unknown task\n");
	} else if (sched_task__is_idle(wait->waker)) {
		output__text(out, "   woken by an interrupt on an idle CPU\n");
	} else {
		output__text(out, "   woken by ");
		print_task_label(out, wait->waker, wait->waker_comm);
		output__char(out, '\n');
	}
}

static void print_idle_elsewhere(struct idle_elsewhere idle, struct output *out)
{
	if (!idle.cpus) {
		output__text(out, "   no other CPU was seen idle\n");
		return;
	}
	if (idle.cpus == 1)
		output__printf(out, "   CPU %" PRIu32 " stood idle meanwhile, for ", idle.cpu);
	else
		output__printf(
			out, "   %" PRIu32 " other CPUs stood idle meanwhile, CPU %" PRIu32 " for ",
			idle.cpus, idle.cpu);
	print_milliseconds(out, idle.time, 0);
	output__text(out, " ms\n");
}

static void print_wait(const struct culprits *culprits, const struct long_wait *wait,
		       struct output *out)
{
	AUTO_VECTOR struct blame_list holders = {};

	output__printf(out, "\n%td. ", wait - culprits->worst.items + 1);
	print_task_label(out, wait->task, wait->task->comm);
	output__text(out, " waited ");
	print_milliseconds(out, long_wait__delay(wait), 0);
	output__text(out, " ms for CPU ");
	vector__for_each (stay, &wait->stays)
		output__printf(out, "%s%" PRIu32, stay == wait->stays.items ? "" : ", then ",
			       stay->cpu);
	output__text(out, ", from ");
	print_timestamp(out, wait->wait.ready, 0);
	output__text(out, " to ");
	print_timestamp(out, wait->wait.arrived, 0);
	output__text(out, wait->is_unfinished ? ", when the trace ends\n" : "\n");
	print_cause(&wait->wait, out);
	culprits__blame(culprits, wait, &holders);
	if (holders.count)
		output__text(out, wait->wait.throttled ? "   it was kept from the CPU:\n"
						       : "   the CPU was held by\n");
	print_blames(culprits->scheduler->session, &holders, HOLDERS_PER_WAIT,
		     long_wait__delay(wait), out);
	if (!wait->wait.throttled)
		print_idle_elsewhere(culprits__idle_elsewhere(culprits, wait), out);
}

void culprits__print(const struct culprits *culprits, struct output *out)
{
	if (culprits->waits) {
		output__printf(out, "Worst waits for a CPU: %zu of %" PRIu64 "\n",
			       culprits->worst.count, culprits->waits);
		vector__for_each (wait, &culprits->worst)
			print_wait(culprits, wait, out);
		output__text(out, "\nTotal delay by culprit: ");
		print_milliseconds(out, culprits->delay, 0);
		output__text(out, " ms\n\n");
		print_blames(culprits->scheduler->session, &culprits->totals,
			     culprits->options->worst_count, culprits->delay, out);
		print_owners(culprits, out);
	} else {
		output__text(out, "No wait for a CPU was found.\n");
	}
	if (culprits->broken_waits)
		output__printf(out, "\nLeft out because events are missing: %" PRIu64 "\n",
			       culprits->broken_waits);
}
