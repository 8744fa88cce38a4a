#include "util/sched/decoder.h"

#include "util/tracepoint/tracepoints.h"

#include <ctype.h>

static const struct layout {
	const char *name;
	const char *value, *destination;
} layouts[TRACEPOINT_KINDS] = {
	[TRACEPOINT_SWITCH] = { "sched:sched_switch", "prev_state" },
	[TRACEPOINT_WAKING] = { "sched:sched_waking" },
	[TRACEPOINT_WAKEUP] = { "sched:sched_wakeup" },
	[TRACEPOINT_WAKEUP_NEW] = { "sched:sched_wakeup_new", .destination = "target_cpu" },
	[TRACEPOINT_MIGRATION] = { "sched:sched_migrate_task", "orig_cpu", "dest_cpu" },
	[TRACEPOINT_RUNTIME] = { "sched:sched_stat_runtime", "runtime" },
};

static struct task_fields find_task_fields(const struct tracepoint_format *format,
					   const char *prefix)
{
	AUTO_FREE char *tid = xasprintf("%spid", prefix);
	AUTO_FREE char *comm = xasprintf("%scomm", prefix);
	AUTO_FREE char *priority = xasprintf("%sprio", prefix);

	return (struct task_fields){ tracepoint_format__number(format, tid),
				     tracepoint_format__text(format, comm),
				     tracepoint_format__number(format, priority) };
}

static const struct tep_print_flag_sym *find_flags(const struct tep_print_arg *argument)
{
	const struct tep_print_flag_sym *found = NULL;

	for (; argument && !found; argument = argument->next) {
		if (argument->type == TEP_PRINT_FLAGS)
			found = argument->flags.flags;
		else if (argument->type == TEP_PRINT_OP)
			found = find_flags(argument->op.left) ?: find_flags(argument->op.right);
	}
	return found;
}

/* The bits have changed between kernels. One that has no letter marks a preemption. */
static void learn_state_letters(struct sched_decoder *decoder)
{
	static const char since_linux_4_14[] = "SDTtXZPI";
	const struct tep_event *event = decoder->format->event;
	const struct tep_print_flag_sym *flag =
		event->flags & TEP_EVENT_FL_FAILED ? NULL : find_flags(event->print_fmt.args);

	memset(decoder->state_letters, 'R', sizeof(decoder->state_letters));
	if (!flag)
		memcpy(decoder->state_letters, since_linux_4_14, strlen(since_linux_4_14));
	for (; flag; flag = flag->next) {
		const uint16_t bit = strtoull(flag->value, NULL, 0);

		if (__builtin_popcount(bit) == 1 && flag->str && isalpha((unsigned char)*flag->str))
			decoder->state_letters[__builtin_ctz(bit)] = *flag->str;
	}
}

static bool find_fields(struct sched_decoder *decoder, enum sched_tracepoint kind)
{
	const struct tracepoint_format *format = decoder->format;
	const struct layout *layout = &layouts[kind];

	decoder->subject = find_task_fields(format, kind == TRACEPOINT_SWITCH ? "prev_" : "");
	if (layout->value && !(decoder->value = tracepoint_format__number(format, layout->value)))
		return false;
	if (layout->destination &&
	    !(decoder->destination = tracepoint_format__number(format, layout->destination)))
		return false;
	if (kind == TRACEPOINT_WAKING || kind == TRACEPOINT_WAKEUP)
		decoder->destination = tracepoint_format__number(format, "target_cpu");
	if (kind == TRACEPOINT_SWITCH) {
		decoder->next = find_task_fields(format, "next_");
		learn_state_letters(decoder);
		if (!decoder->next.tid || !decoder->next.comm || !decoder->subject.priority)
			return false;
	}
	return decoder->subject.tid && decoder->subject.comm;
}

void sched_decoder__init(struct sched_decoder *decoder, struct session *session,
			 const struct recorded_event *event)
{
	*decoder = (struct sched_decoder){};
	if (event->attr.sample_type & PERF_SAMPLE_RAW)
		decoder->format = tracepoints__format(session->tracepoints, event);
	for (int kind = TRACEPOINT_SWITCH; decoder->format && kind < TRACEPOINT_KINDS; kind++) {
		if (strcmp(decoder->format->name, layouts[kind].name) != 0)
			continue;
		if (find_fields(decoder, kind))
			decoder->kind = kind;
		else
			log__warn(session->log, "the format of '%s' lacks a field that is needed",
				  layouts[kind].name);
	}
}
