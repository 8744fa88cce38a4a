/* make-session SCENE FILE: writes a small recording whose every answer is known. */
#include "tests/support/builder.h"
#include "util/data/wait.h"

#include <err.h>

#define CONTAINER_ID "3f2a9c81d4e5b6a7c8d9e0f1a2b3c4d5e6f708192a3b4c5d6e7f8091a2b3c4d5"
#define KERNEL 0xffffffff81000000ULL

enum { CODE = 0x400000, ALICE = 1001, BOB = 1002 };

static struct builder_origin at(uint64_t milliseconds, int32_t pid, int32_t tid)
{
	return (struct builder_origin){ milliseconds * NSEC_PER_MSEC, pid, tid, (uint32_t)pid % 2 };
}

static void map(struct builder *builder, struct builder_origin who, uint64_t start, uint64_t length,
		const char *path)
{
	builder__mmap(builder, (struct builder_mmap){ who, start, length, .path = path });
}

static void sample(struct builder *builder, struct builder_origin who, uint64_t ip)
{
	builder__sample(builder, (struct builder_sample){ who, .ip = ip });
}

/* Fork, exec, overlap, a rename, exit, pid reuse and the idle task, written out of time order. */
static void lifetimes(struct builder *builder)
{
	builder__cpu_clock(builder, 0);
	sample(builder, at(3, 11, 0), CODE + 0x10);
	sample(builder, at(6, 11, 0), CODE + 0x10);
	sample(builder, at(7, 11, 0), CODE + 0x2010);
	sample(builder, at(9, 10, 0), CODE + 0x1010);
	sample(builder, at(10, 10, 0), CODE + 0x2010);
	sample(builder, at(13, 10, 12), CODE + 0x1010);
	sample(builder, at(16, 11, 0), CODE + 0x1010);
	sample(builder, at(17, 0, 0), KERNEL);
	builder__sample(builder, (struct builder_sample){ at(18, 10, 0), .ip = CODE,
							  .mode = PERF_RECORD_MISC_HYPERVISOR });
	sample(builder, at(19, 99, 0), CODE);

	map(builder, at(0, -1, 0), KERNEL, 0x1000000, "[kernel.kallsyms]_text");
	builder__comm(builder, at(1, 10, 0), "shell", true);
	map(builder, at(1, 10, 0), CODE, 0x3000, "/no/shell");
	builder__fork(builder, at(2, 11, 0), 10, 10);
	builder__comm(builder, at(4, 11, 0), "tool", true);
	map(builder, at(5, 11, 0), CODE, 0x1000, "/no/tool");
	map(builder, at(8, 10, 0), CODE + 0x1000, 0x1000, "/no/plugin");
	builder__fork(builder, at(11, 10, 12), 10, 10);
	builder__comm(builder, at(12, 10, 12), "two\nlines\033[m", false);
	builder__exit(builder, at(14, 11, 0));
	builder__fork(builder, at(15, 11, 0), 10, 10);
	builder__lost(builder, at(20, 10, 0), 10);
}

static void owners(struct builder *builder)
{
	static const struct {
		uint64_t time;
		int32_t pid;
		uint64_t cgroup;
	} samples[] = { { 2, 10, 1 }, { 5, 10, 2 }, { 7, 11, 3 }, { 9, 11, 4 }, { 10, 12, 99 } };

	builder__cpu_clock(builder, PERF_SAMPLE_CGROUP);
	builder__traits(builder, TRAIT_UIDS);
	builder__user(builder, 0, "root");
	builder__user(builder, ALICE, "alice");
	builder__cgroup(builder, 1, "/");
	builder__cgroup(builder, 2, "/web");
	builder__cgroup(builder, 3, "/web/docker-" CONTAINER_ID ".scope");
	builder__cgroup(builder, 4, "/website/cron.service");
	builder__comm(builder, at(1, 10, 0), "login", true);
	builder__uid(builder, at(1, 10, 0), 0);
	builder__uid(builder, at(4, 10, 0), ALICE);
	builder__fork(builder, at(6, 11, 0), 10, 10);
	builder__uid(builder, at(8, 11, 0), BOB);
	for (size_t i = 0; i < ARRAY_SIZE(samples); i++)
		builder__sample(builder,
				(struct builder_sample){ at(samples[i].time, samples[i].pid, 0),
							 .cgroup = samples[i].cgroup });
}

static void fall_asleep(struct builder *builder, struct builder_origin who)
{
	builder__sample(builder, (struct builder_sample){ who, .event = 1 });
	builder__switch(builder, who, true, false);
}

/* Thread 10 sleeps from 20 to 50 ms and thread 11 from 30 ms to the end, at 100 ms. */
static void sleeps(struct builder *builder)
{
	builder__cpu_clock(builder, 0);
	builder__event(builder, OFF_CPU_EVENT_NAME,
		       (struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,
						 .config = PERF_COUNT_SW_CONTEXT_SWITCHES,
						 .context_switch = 1 });
	builder__traits(builder, TRAIT_OFF_CPU);
	builder__switch(builder, at(1, 10, 0), false, false);
	builder__switch(builder, at(1, 11, 0), false, false);
	builder__sample(builder, (struct builder_sample){ at(10, 10, 0), .period = 1000 });
	fall_asleep(builder, at(20, 10, 0));
	builder__sample(builder, (struct builder_sample){ at(25, 11, 0), .period = 1000 });
	fall_asleep(builder, at(30, 11, 0));
	builder__switch(builder, at(50, 10, 0), false, false);
	builder__exit(builder, at(100, 10, 0));
	fall_asleep(builder, at(100, 10, 0));
}

/* Two kernel samples share the user half that a later record brings; a third never gets one. */
static void deferred(struct builder *builder)
{
	const uint64_t user_half[] = { 7, 2, CODE + 1, CODE + 2 };
	const struct builder_origin later = at(4, 10, 0);

	builder__cpu_clock(builder, PERF_SAMPLE_CALLCHAIN);
	for (uint64_t i = 1; i <= 3; i++) {
		const uint64_t chain[] = { PERF_CONTEXT_KERNEL, KERNEL + i, CONTEXT_USER_DEFERRED,
					   i < 3 ? 7 : 8 };

		builder__sample(builder, (struct builder_sample){
						 at(i, 10, 0), .ip = KERNEL + i, .callchain = chain,
						 .callchain_count = ARRAY_SIZE(chain) });
	}
	builder__record(builder, RECORD_CALLCHAIN_DEFERRED, 0, user_half, sizeof(user_half),
			&later);
}

static void add_function(struct builder *builder, uint64_t milliseconds, uint64_t address,
			 const char *name)
{
	SCRATCH(payload);

	output__bytes(&payload, &(struct private_function){ address },
		      sizeof(struct private_function));
	output__bytes(&payload, name, strlen(name) + 1);
	output__bytes(&payload, "/srv/app.py", sizeof("/srv/app.py"));
	private_record__append(&builder->data, PRIVATE_FUNCTION, at(milliseconds, 0, 0).time,
			       payload.data, payload.length);
}

/*
 * A library calls back into an interpreter, which runs two functions. The second time, the address
 * of the inner one stands for another.
 */
static void functions(struct builder *builder)
{
	enum { LIBRARY = 2 * CODE };
	const uint64_t inner = FUNCTION_BASE + FUNCTION_FOLDS_INTERPRETER,
		       outer = inner + FUNCTION_LINES;
	const uint64_t chain[] = { PERF_CONTEXT_USER, CODE + 1, inner + 12, CODE + 2, CODE + 3,
				   LIBRARY + 4,	      CODE + 5, outer + 34, CODE + 2, CODE + 6 };

	builder__cpu_clock(builder, PERF_SAMPLE_CALLCHAIN);
	map(builder, at(0, 10, 0), CODE, 0x1000, "/no/python");
	map(builder, at(0, 10, 0), LIBRARY, 0x1000, "/no/library");
	for (uint64_t time = 1; time <= 2; time++) {
		add_function(builder, time, 0, "");
		add_function(builder, time, inner, time == 1 ? "first" : "second\033[2J");
		add_function(builder, time, outer, "outer");
		builder__sample(builder,
				(struct builder_sample){ at(time, 10, 0), .ip = CODE + 1,
							 .callchain = chain,
							 .callchain_count = ARRAY_SIZE(chain) });
	}
}

static void malformed(struct builder *builder)
{
	builder__cpu_clock(builder, 0);
	sample(builder, at(1, 10, 0), CODE);
	builder__record(builder, PERF_RECORD_SAMPLE, 0, (uint64_t[]){ 1 }, sizeof(uint64_t), NULL);
	builder__record(builder, 40000, 0, NULL, 0, NULL);
	sample(builder, at(2, 10, 0), CODE);
}

/* A stream that has had its say for now: the second round releases the samples of the first. */
static void burst(struct builder *builder)
{
	builder->pipe = true;
	builder__cpu_clock(builder, 0);
	for (uint64_t i = 1; i <= 10; i++)
		sample(builder, at(i, 10, 0), CODE);
	builder__round(builder);
	builder__round(builder);
}

/* The text of three modules lies back to back, and each claims its whole size. */
static void modules(struct builder *builder)
{
	static const char *const names[] = { "[middle]", "[low]", "[high]" };
	static const uint64_t starts[] = { 0x2000, 0x1000, 0x3000 };
	const uint64_t area = KERNEL + 0x3f000000;

	builder__cpu_clock(builder, 0);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		map(builder, at(0, -1, 0), area + starts[i], i == 2 ? 0x1000 : 0x8000, names[i]);
	for (uint64_t page = 1; page <= 4; page++)
		sample(builder, at(page, 10, 0), area + page * 0x1000 + 8);
}

/* A mapping by inode that the kernel has marked as one by build-id, on the device 8:1. */
static void stray_bit(struct builder *builder)
{
	const struct builder_origin origin = at(1, 10, 10);
	const struct {
		uint32_t pid, tid;
		uint64_t start, length, offset;
		uint32_t major, minor;
		uint64_t inode, generation;
		uint32_t protection, flags;
		char path[8];
	} body = { 10, 10, CODE, 0x1000, 0, 8, 1, 4711, 5, 5, 2, "/no/app" };

	builder__cpu_clock(builder, 0);
	builder__record(builder, PERF_RECORD_MMAP2,
			PERF_RECORD_MISC_USER | PERF_RECORD_MISC_MMAP_BUILD_ID, &body, sizeof(body),
			&origin);
	sample(builder, at(2, 10, 10), CODE);
}

static void add_wait(struct builder *builder, uint64_t milliseconds, struct wait_record wait)
{
	struct wait_times *times = &wait.fixed.times;

	wait.fixed.pid = 10;
	wait.fixed.end = milliseconds * NSEC_PER_MSEC;
	*times =
		(struct wait_times){ times->running * NSEC_PER_MSEC, times->blocked * NSEC_PER_MSEC,
				     times->throttled * NSEC_PER_MSEC,
				     times->runnable * NSEC_PER_MSEC };
	wait.fixed.longest = times->blocked / MAX(wait.fixed.count, 1U);
	wait_record__append(&wait, wait.fixed.end, &builder->data);
}

/* From 1 s to 2 s, thread 10 is in five states, and thread 11 waits for work. */
static void waits(struct builder *builder)
{
	builder__cpu_clock(builder, 0);
	builder__event(builder, OFF_CPU_EVENT_NAME,
		       (struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,
						 .config = PERF_COUNT_SW_CONTEXT_SWITCHES });
	builder__traits(builder, TRAIT_OFF_CPU | TRAIT_WAIT_RECORDS);
	builder__comm(builder, at(1, 10, 10), "worker", true);
	builder__comm(builder, at(1, 10, 11), "spare", false);
	map(builder, at(1, 10, 10), CODE, 0x1000, "/no/app");
	builder__sample(builder,
			(struct builder_sample){ at(1100, 10, 10), .ip = CODE + 0x10, .event = 1 });
	add_wait(builder, 1600,
		 (struct wait_record){ { 0, 10, WAIT_ENDED, STATE_LOCK, 3, WAIT_HAS_SAMPLE, 1,
					 .times = { 100, 300, 100, 100 } },
				       { "g_mu", "jan\033[2Jitor", "compact", "hog (user bob)",
					 "/web (quota 0.5 CPUs)" } });
	add_wait(builder, 1900,
		 (struct wait_record){
			 { 0, 10, WAIT_SUMMED, STATE_LOCK, 3, 0, 100, .times = { 100, 200 } } });
	add_wait(builder, 1950,
		 (struct wait_record){ { 0, 10, WAIT_UNFINISHED, STATE_DISK, NO_WAIT_PLACE, 0, 1,
					 .times.blocked = 50 },
				       { "/var/log" } });
	add_wait(builder, 2000,
		 (struct wait_record){ { 0, 11, WAIT_UNFINISHED, STATE_POLL, NO_WAIT_PLACE,
					 WAIT_IS_FOR_WORK, 1, .times.blocked = 1000 } });
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*build)(struct builder *builder);
	} scenes[] = {
		{ "lifetimes", lifetimes }, { "owners", owners },	{ "sleeps", sleeps },
		{ "deferred", deferred },   { "functions", functions }, { "malformed", malformed },
		{ "burst", burst },	    { "modules", modules },	{ "stray-bit", stray_bit },
		{ "waits", waits },
	};
	CLEANUP(builder__deinit) struct builder builder;

	builder__init(&builder);
	for (size_t i = 0; argc == 3 && i < ARRAY_SIZE(scenes); i++) {
		if (strcmp(argv[1], scenes[i].name) == 0) {
			scenes[i].build(&builder);
			builder__write(&builder, argv[2]);
			return 0;
		}
	}
	errx(EXIT_FAILURE, "usage: make-session SCENE FILE");
}
