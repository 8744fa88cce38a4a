/* The parts of the recorder whose limits a test of the whole program does not reach. */
#include "tests/support/unit.h"

#include "util/base/clock.h"
#include "util/capture/output/synthesis.h"
#include "util/capture/plan/ring_sizing.h"
#include "util/capture/plan/sampling.h"
#include "util/capture/tasks/existing_maps.h"
#include "util/capture/tasks/task_table.h"

#include <inttypes.h>
#include <sched.h>
#include <sys/mman.h>

#define KIB 1024ULL
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)

struct sizes {
	uint64_t samples, side_band, stack;
};

static struct sizes plan_rings(const char *call_graph, unsigned int cpus,
			       struct memory_budget budget)
{
	static const struct log silence;
	CLEANUP(evlist__deinit) struct evlist evlist = {};
	struct recorder_settings settings = { .sampling.period = 250000 };
	struct target target = { .kind = TARGET_CPUS };
	struct drain_options rings;
	CLEANUP(capture_plan__deinit)
	struct capture_plan plan = {
		.job = { &settings, &evlist, &target, .log = &silence },
		.uid_program = -1,
	};

	while (cpus--)
		cpu_map__add(&target.cpus, cpus);
	plan.online = target.cpus;
	assert_ok(call_graph__parse(&settings.sampling.call_graph, call_graph));
	assert_ok(evlist__parse(&evlist, "cpu-clock"));
	assert_ok(sampling__configure(&plan));
	assert_ok(ring_sizing__plan(&plan, budget, &rings));
	return (struct sizes){ rings.ring_sizes[RING_SAMPLES], rings.ring_sizes[RING_SIDE_BAND],
			       evlist.events.items[0]->attr.sample_stack_user };
}

TEST(rings_hold_a_tenth_of_a_second)
{
	const struct memory_budget root = { UINT64_MAX, 64 * GIB };

	assert_int_equal(plan_rings("fp", 8, root).samples, 512 * KIB);
	assert_int_equal(plan_rings("dwarf", 8, root).samples, 4 * MIB);
	assert_int_equal(plan_rings("unwind", 8, root).samples, 32 * MIB);
	assert_int_equal(plan_rings("unwind", 8, root).stack, MAX_STACK_COPY_SIZE);
	assert_int_equal(plan_rings("unwind", 512, root).samples, 4 * MIB);
}

TEST(an_ordinary_user_copies_less_stack_unless_a_size_was_asked_for)
{
	const struct memory_budget user = { 8 * MIB + 2 * 516 * KIB, 64 * GIB };
	const struct sizes sizes = plan_rings("unwind", 2, user);

	assert_true(2 * (sizes.samples + sizes.side_band + 2 * getpagesize()) <= user.lockable);
	assert_in_range(sizes.stack, DEFAULT_STACK_COPY_SIZE, sizes.samples / 400);
	assert_int_equal(plan_rings("unwind,32768", 2, user).stack, 32768);
}

static void spin_for(uint64_t nanoseconds)
{
	for (const uint64_t end = clock__read(CLOCK_THREAD_CPUTIME_ID) + nanoseconds;
	     clock__read(CLOCK_THREAD_CPUTIME_ID) < end;) {
		for (volatile int i = 0; i < 50000; i++)
			continue;
	}
}

/* Samples this thread on one CPU into a drain whose ring_batch nobody takes. */
static void sample_without_taking(struct drain_options *options, struct ring_batch *ring_batch)
{
	const struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.sample_period = 100000,
		.sample_type = PERF_SAMPLE_STACK_USER,
		.sample_stack_user = 4096,
		.exclude_kernel = 1,
	};
	struct event_descriptor descriptor = { .cpu = sched_getcpu() };
	OWNED(evsel) evsel = evsel__new(&attr, "cpu-clock");
	struct drain *drain = NULL;
	cpu_set_t here = {};

	CPU_SET(descriptor.cpu, &here);
	sched_setaffinity(0, sizeof(here), &here);
	cpu_map__add(&options->cpus[RING_SAMPLES], descriptor.cpu);
	descriptor.fd = perf_event_open(&attr, 0, descriptor.cpu, -1, 0);
	if (descriptor.fd >= 0) {
		assert_ok(drain__new(options, &drain));
		assert_ok(drain__connect(drain, RING_SAMPLES, evsel, &descriptor));
		for (int i = 0; i < 60; i++) {
			spin_for(NSEC_PER_MSEC);
			drain__sweep(drain);
		}
		drain__take(drain, ring_batch);
		close(descriptor.fd);
	}
	drain__delete(drain);
}

TEST(under_pressure_stacks_go_first_and_then_samples)
{
	struct drain_options options = { .ring_sizes = { 256 * KIB }, .backlog_limit = 128 * KIB };
	CLEANUP(ring_batch__deinit) struct ring_batch ring_batch = RING_BATCH_EMPTY;
	const struct output *samples = &ring_batch.records[RING_SAMPLES];
	volatile char deep_stack[4096] = "";

	sample_without_taking(&options, &ring_batch);
	if (!samples->length)
		skip(); /* this user may not profile */
	for (size_t at = 0; at < samples->length;) {
		const struct perf_event_header *header = (const void *)(samples->data + at);

		if (header->type == PERF_RECORD_SAMPLE)
			assert_int_equal(load_u64(header + 1), at < options.backlog_limit / 4
								       ? sizeof(deep_stack)
								       : 2048);
		at += header->size;
	}
	assert_in_range(samples->length, options.backlog_limit, options.backlog_limit + 8 * KIB);
	assert_true(ring_batch.cut_stacks > 0 && ring_batch.dropped_samples > 0);
}

static void describe_one_event(struct recording *recording)
{
	const struct perf_event_attr attr = { .sample_type = PERF_SAMPLE_TID, .sample_id_all = 1 };

	assert_ok(recording__add_event(recording, &attr, sizeof(attr), NULL));
}

static void map(struct task_table *table, int32_t pid, uint64_t start, uint64_t length)
{
	task_table__map(table, task_table__find(table, pid)->process,
			&(struct mmap_record){ pid, pid, start, length, .path = "/a" });
}

TEST(a_module_ends_where_the_next_begins)
{
	CLEANUP(recording__deinit) struct recording recording = {};
	CLEANUP(synthesis__deinit) struct synthesis synthesis;
	AUTO_CLOSE const int list = memfd_create("modules", MFD_CLOEXEC);
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", list);
	SCRATCH(found);
	struct mmap_record mmap;
	struct record record;

	dprintf(list, "b 32768 0 - Live 0x2000\nhidden 4096 0 - Live 0x0000\n"
		      "c 4096 1 b, Live 0x5000 (OE)\na 65536 0 - Live 0x1000\n");
	describe_one_event(&recording);
	synthesis__init(&synthesis, &recording);
	synthesis__modules(&synthesis, path);
	for (size_t at = 0; next_record(&recording, &synthesis.records, &at, &record);) {
		assert_true(record__as_mmap(&record, &mmap));
		output__printf(&found, "%s%" PRIx64 "+%" PRIx64, mmap.path, mmap.start,
			       mmap.length);
	}
	assert_string_equal(output__string(&found), "[a]1000+1000[b]2000+3000[c]5000+1000");
}

TEST(a_program_that_maps_for_ever_takes_bounded_memory)
{
	CLEANUP(recording__deinit) struct recording recording = {};
	CLEANUP(task_table__deinit) struct task_table table;
	AUTO_VECTOR struct mmap_records parents = {};
	AUTO_VECTOR struct mmap_records childs = {};

	describe_one_event(&recording);
	task_table__init(&table, &recording, false);
	task_table__add(&table, (struct thread_id){ 1, 1 });
	map(&table, 1, 0x1000, 0x40000);
	task_table__fork(&table, 1, (struct thread_id){ 2, 2 });
	for (int i = 0; i < 100000; i++)
		map(&table, 1, 0x1000 * (1 + i % 50), 0x1000);
	assert_in_range(table.files.count, 51, 1000);
	task_process__list_mappings(task_table__find(&table, 1)->process, 0, &parents);
	assert_int_equal(parents.count, 51);
	assert_int_equal(vector__last(&parents)->length, 0x40000 - 50 * 0x1000);
	assert_int_equal(vector__last(&parents)->file_offset, 50 * 0x1000);
	task_process__list_mappings(task_table__find(&table, 2)->process, 0, &childs);
	assert_int_equal(childs.count, 1);
	assert_int_equal(childs.items[0].length, 0x40000);
}

TEST(tasks_that_come_and_go_take_bounded_memory)
{
	CLEANUP(recording__deinit) struct recording recording = {};
	CLEANUP(task_table__deinit) struct task_table table;
	uint64_t seed = 1;

	describe_one_event(&recording);
	task_table__init(&table, &recording, false);
	task_table__add(&table, (struct thread_id){ 1, 1 })->uid = 42;
	for (int i = 0; i < 100000; i++) {
		const int32_t pid = 2 + 2 * (int32_t)random_below(&seed, 30000);

		task_table__fork(&table, 1, (struct thread_id){ pid, pid });
		task_table__fork(&table, pid, (struct thread_id){ pid, pid + 1 });
		task_table__exit(&table, pid);
		task_table__exit(&table, pid + 1);
		assert_int_equal(task_table__find(&table, pid + 1)->uid, 42);
		assert_int_equal(task_table__find(&table, pid + 1)->process->pid, pid);
	}
	assert_in_range(table.tasks.count, 2, 5000);
	assert_in_range(table.processes.count, 2, 2500);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(rings_hold_a_tenth_of_a_second),
		cmocka_unit_test(an_ordinary_user_copies_less_stack_unless_a_size_was_asked_for),
		cmocka_unit_test(under_pressure_stacks_go_first_and_then_samples),
		cmocka_unit_test(a_module_ends_where_the_next_begins),
		cmocka_unit_test(a_program_that_maps_for_ever_takes_bounded_memory),
		cmocka_unit_test(tasks_that_come_and_go_take_bounded_memory),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
