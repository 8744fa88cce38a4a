/*
 * sched_trace FILE: builds a scheduler recording from lines on standard input. Times are
 * microseconds after 100 s. The fields of its tracepoints lie where no kernel has them.
 *
 *	cpus COUNT | pipe | round | owners (the recording has users and cgroups)
 *	confined			its command line has -C
 *	unfinished			it ends without its features
 *	task TID PID COMM		a thread that exists from the start
 *	stranger TID COMM		one that only the tracepoints name
 *	owner TIME TID UID USER CGROUP
 *	fork TIME TID PID PARENT | exec TIME TID COMM | exit TIME TID
 *	switch TIME CPU TID STATE NEXT	STATE is R, R+, S, D, X or Z
 *	waking TIME CPU WAKER TID | new TIME CPU WAKER TID	their target is that CPU
 *	migrate TIME CPU MOVER TID FROM TO
 *	runtime TIME CPU TID MICROSECONDS
 *	namesake TIME CPU TID		a sched_waking of the subsystem "other"
 *	lost TIME CPU COUNT
 */
#include "tests/support/builder.h"
#include "util/base/text.h"
#include "util/data/tracing_data.h"

#include <err.h>

enum event { SWITCH, WAKING, WAKEUP_NEW, MIGRATE, RUNTIME, NAMESAKE, EVENTS };
enum { FIRST_ID = 300, COMM_SIZE = 16, PRIORITY = 120, MAX_WORDS = 8 };

struct payload {
	uint16_t type, flags;
	int32_t common_pid;
	int64_t value;
	int32_t other, tid, priority, unused;
	char other_comm[COMM_SIZE], comm[COMM_SIZE];
};

#define FIELD(declaration, offset, size)                                                           \
	"\tfield:" declaration ";\toffset:" #offset ";\tsize:" #size ";\tsigned:1;\n"
#define TASK(prefix)                                                                               \
	FIELD("pid_t " prefix "pid", 20, 4)                                                        \
	FIELD("int " prefix "prio", 24, 4) FIELD("char " prefix "comm[16]", 48, 16)
#define PRINT_TASK "\nprint fmt: \"comm=%s pid=%d\", REC->comm, REC->pid\n"

static const struct {
	const char *name, *format;
} events[EVENTS] = {
	[SWITCH] = { "sched:sched_switch",
		     FIELD("long prev_state", 8, 8) FIELD("pid_t next_pid", 16, 4) TASK("prev_")
			     FIELD("int next_prio", 24, 4) FIELD(
				     "char next_comm[16]", 32,
				     16) "\nprint fmt: \"prev_pid=%d prev_state=%s next_pid=%d\", "
					 "REC->prev_pid, "
					 "(REC->prev_state & 255) ? __print_flags(REC->prev_state "
					 "& 255, \"|\", { 1, \"S\" }, "
					 "{ 2, \"D\" }, { 16, \"X\" }, { 32, \"Z\" }) : \"R\", "
					 "REC->next_pid\n" },
	[WAKING] = { "sched:sched_waking", FIELD("int target_cpu", 16, 4) TASK("") PRINT_TASK },
	[WAKEUP_NEW] = { "sched:sched_wakeup_new",
			 FIELD("int target_cpu", 16, 4) TASK("") PRINT_TASK },
	[MIGRATE] = { "sched:sched_migrate_task",
		      FIELD("int orig_cpu", 8, 4) FIELD("int dest_cpu", 16, 4) TASK("")
			      PRINT_TASK },
	[RUNTIME] = { "sched:sched_stat_runtime", FIELD("u64 runtime", 8, 8) TASK("") PRINT_TASK },
	[NAMESAKE] = { "other:sched_waking", TASK("") PRINT_TASK },
};

struct task {
	int32_t pid;
	uint64_t cgroup;
	char comm[COMM_SIZE];
};

struct trace {
	struct builder builder;
	VECTOR(struct task) tasks; /* by tid */
	uint32_t indexes[EVENTS]; /* one more than the builder's, once the event has occurred */
	bool has_owners;
	uint64_t cgroups;
	char **words;
};

static int64_t number(const struct trace *trace, size_t word)
{
	return strtoll(trace->words[word], NULL, 10);
}

static struct task *task_of(struct trace *trace, size_t word)
{
	vector__extend(&trace->tasks, number(trace, word) + 1);
	return &trace->tasks.items[number(trace, word)];
}

static uint64_t time_of(const struct trace *trace)
{
	return 100 * NSEC_PER_SEC + number(trace, 1) * NSEC_PER_USEC;
}

static struct builder_origin origin(struct trace *trace, size_t tid_word)
{
	return (struct builder_origin){ time_of(trace), task_of(trace, tid_word)->pid,
					number(trace, tid_word) };
}

static void name_task(struct trace *trace, size_t tid_word, const char *comm)
{
	snprintf(task_of(trace, tid_word)->comm, COMM_SIZE, "%s", comm);
}

static void add_sample(struct trace *trace, enum event event, size_t subject_word,
		       struct payload payload)
{
	struct builder_sample sample = { .at = origin(trace, 3),
					 .raw = &payload,
					 .raw_size = sizeof(payload) };
	const struct perf_event_attr attr = {
		.type = PERF_TYPE_TRACEPOINT,
		.config = FIRST_ID + event,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_RAW | (trace->has_owners ? PERF_SAMPLE_CGROUP : 0),
	};

	if (!trace->indexes[event])
		trace->indexes[event] =
			1 + builder__event(&trace->builder, events[event].name, attr);
	payload.type = attr.config;
	payload.tid = number(trace, subject_word);
	payload.priority = PRIORITY;
	memcpy(payload.comm, task_of(trace, subject_word)->comm, COMM_SIZE);
	sample.event = trace->indexes[event] - 1;
	sample.at.cpu = number(trace, 2);
	sample.cgroup = task_of(trace, 3)->cgroup;
	builder__sample(&trace->builder, sample);
}

static void add_switch(struct trace *trace)
{
	static const char *const states[] = { "S", "D", "T", "t", "X", "Z", "P", "I", "R+" };
	struct payload payload = { .other = number(trace, 5) };

	for (size_t bit = 0; bit < ARRAY_SIZE(states); bit++)
		payload.value |= (strcmp(trace->words[4], states[bit]) == 0) << bit;
	memcpy(payload.other_comm, task_of(trace, 5)->comm, COMM_SIZE);
	add_sample(trace, SWITCH, 3, payload);
}

static void add_fork(struct trace *trace)
{
	const struct task parent = *task_of(trace, 4);

	*task_of(trace, 2) = parent;
	task_of(trace, 2)->pid = number(trace, 3);
	builder__fork(&trace->builder, origin(trace, 2), parent.pid, number(trace, 4));
}

static void add_owner(struct trace *trace)
{
	builder__user(&trace->builder, number(trace, 3), trace->words[4]);
	builder__uid(&trace->builder, origin(trace, 2), number(trace, 3));
	builder__cgroup(&trace->builder, ++trace->cgroups, trace->words[5]);
	task_of(trace, 2)->cgroup = trace->cgroups;
}

static bool is(const struct trace *trace, const char *verb)
{
	return strcmp(trace->words[0], verb) == 0;
}

static void add_line(struct trace *trace)
{
	struct builder *builder = &trace->builder;

	if (is(trace, "switch")) {
		add_switch(trace);
	} else if (is(trace, "waking") || is(trace, "new")) {
		add_sample(trace, is(trace, "new") ? WAKEUP_NEW : WAKING, 4,
			   (struct payload){ .other = number(trace, 2) });
	} else if (is(trace, "migrate")) {
		add_sample(
			trace, MIGRATE, 4,
			(struct payload){ .value = number(trace, 5), .other = number(trace, 6) });
	} else if (is(trace, "runtime")) {
		add_sample(trace, RUNTIME, 3, (struct payload){ .value = number(trace, 4) * 1000 });
	} else if (is(trace, "namesake")) {
		add_sample(trace, NAMESAKE, 3, (struct payload){});
	} else if (is(trace, "task")) {
		task_of(trace, 1)->pid = number(trace, 2);
		name_task(trace, 1, trace->words[3]);
		builder__comm(builder,
			      (struct builder_origin){ 0, number(trace, 2), number(trace, 1) },
			      trace->words[3], false);
	} else if (is(trace, "stranger")) {
		task_of(trace, 1)->pid = number(trace, 1);
		name_task(trace, 1, trace->words[2]);
	} else if (is(trace, "exec")) {
		name_task(trace, 2, trace->words[3]);
		builder__comm(builder, origin(trace, 2), trace->words[3], true);
	} else if (is(trace, "fork")) {
		add_fork(trace);
	} else if (is(trace, "exit")) {
		builder__exit(builder, origin(trace, 2));
	} else if (is(trace, "owner")) {
		add_owner(trace);
	} else if (is(trace, "lost")) {
		builder__lost(builder,
			      (struct builder_origin){ time_of(trace), .cpu = number(trace, 2) },
			      number(trace, 3));
	} else if (is(trace, "owners")) {
		trace->has_owners = true;
		builder__traits(builder, TRAIT_UIDS);
	} else if (is(trace, "cpus")) {
		builder__cpus(builder, number(trace, 1));
	} else if (is(trace, "confined")) {
		builder__feature(builder, FEATURE_CMDLINE, &(uint32_t){ 1 }, sizeof(uint32_t));
		builder__text_feature(builder, FEATURE_CMDLINE, "-C0");
	} else if (is(trace, "unfinished")) {
		builder->unfinished = true;
	} else if (is(trace, "round")) {
		builder__round(builder);
	} else if (is(trace, "pipe")) {
		builder->pipe = true;
	} else {
		errx(EXIT_FAILURE, "unknown line '%s'", trace->words[0]);
	}
}

static void add_formats(struct builder *builder)
{
	CLEANUP(tracing_data__deinit)
	struct tracing_data data = { .long_size = 8, .kernel_strings = cursor__over(NULL, 0) };
	CLEANUP(text_list__deinit) struct text_list texts = {};

	for (int event = 0; event < EVENTS; event++) {
		char *text =
			xasprintf("name: %s\nID: %d\nformat:\n%s\n%s",
				  strchr(events[event].name, ':') + 1, FIRST_ID + event,
				  FIELD("unsigned short common_type", 0, 2), events[event].format);

		vector__push(&texts, text);
		vector__push(&data.formats,
			     (struct format_text){ event == NAMESAKE ? "other" : "sched",
						   cursor__over(text, strlen(text)) });
	}
	tracing_data__encode(&data, cursor__over(NULL, 0), cursor__over(NULL, 0),
			     &builder->features[FEATURE_TRACING_DATA]);
}

int main(int argc, char **argv)
{
	struct trace trace = {};
	AUTO_FREE char *line = NULL;
	size_t capacity = 0;

	if (argc != 2)
		errx(EXIT_FAILURE, "usage: sched_trace FILE");
	builder__init(&trace.builder);
	vector__push(&trace.tasks, (struct task){ .comm = "swapper" });
	while (getline(&line, &capacity, stdin) > 0) {
		CLEANUP(text_list__deinit) struct text_list words = {};

		text_list__split(&words, line, " \t\n");
		while (words.count < MAX_WORDS)
			vector__push(&words, xstrdup(""));
		trace.words = words.items;
		add_line(&trace);
	}
	add_formats(&trace.builder);
	builder__write(&trace.builder, argv[1]);
	builder__deinit(&trace.builder);
	vector__deinit(&trace.tasks);
	return 0;
}
