#include "tests/support/sysfs.h"
#include "tests/support/unit.h"
#include "util/system/cgroups.h"
#include "util/system/limits.h"
#include "util/system/pmu.h"
#include "util/system/thread_map.h"
#include "util/system/users.h"

#include <pthread.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

static void expect_cpus(const char *text, const char *clean)
{
	SCRATCH(out);
	struct cpu_map map = {};

	assert_ok(cpu_map__parse(&map, text));
	cpu_map__print(&map, &out);
	assert_string_equal(output__string(&out), clean);
}

TEST(cpu_lists_are_read_as_people_type_them)
{
	struct cpu_map map = {};

	expect_cpus("0-3,8", "0-3,8");
	expect_cpus(" 8 , 0 - 3 2,\r\n", "0-3,8");
	expect_cpus("0x10,010,63-64,8191", "10,16,63-64,8191");
	assert_fails(cpu_map__parse(&map, " , "), "empty");
	assert_fails(cpu_map__parse(&map, "3-1"), "backwards");
	assert_fails(cpu_map__parse(&map, "0-8192"), "limit of 8192");
	assert_fails(cpu_map__parse(&map, "99999999999999999999999"), "limit");
	assert_fails(cpu_map__parse(&map, "-1"), "not a list");
	assert_fails(cpu_map__parse(&map, "1-"), "not a list");
	assert_fails(cpu_map__parse(&map, "1x"), "not a list");
	assert_fails(cpu_map__parse(&map, "1.5"), "not a list");
}

TEST(any_cpu_map_survives_printing_and_parsing)
{
	uint64_t seed = 1;

	for (int round = 0; round < 200; round++) {
		SCRATCH(out);
		const uint64_t range = 1 + random_below(&seed, CPU_LIMIT);
		struct cpu_map map = {}, parsed = {};
		size_t count = 0;
		int last = -1;

		for (int i = 0; i <= round; i++) {
			const int cpu = random_below(&seed, range);

			count += !cpu_map__has(&map, cpu);
			last = MAX(last, cpu);
			cpu_map__add(&map, cpu);
		}
		cpu_map__print(&map, &out);
		assert_ok(cpu_map__parse(&parsed, output__string(&out)));
		assert_memory_equal(&map, &parsed, sizeof(map));
		assert_int_equal(cpu_map__count(&map), count);
		assert_int_equal(cpu_map__last(&map), last);
	}
}

TEST(users_go_by_name_or_number)
{
	AUTO_VECTOR struct u32_vector uids = {};

	assert_ok(users__parse(" root, 4242424 ,0\r\n", &uids));

	AUTO_FREE char *names = users__describe(&uids);

	assert_string_equal(names, "root,4242424");
	assert_fails(users__parse("root,no-such-user", &uids), "'no-such-user'");
	assert_fails(users__parse("4294967295", &uids), "too large");
	assert_fails(users__parse(",", &uids), "empty");
}

struct helper {
	pthread_barrier_t barrier;
	uid_t uid;
	pid_t tid;
};

/* The bare system call changes this thread alone, and only its real uid. */
static void *run_helper(void *argument)
{
	struct helper *helper = argument;

	helper->tid = gettid();
	prctl(PR_SET_NAME, "a\nUid:\t7\\");
	syscall(SYS_setresuid, helper->uid, -1, -1);
	pthread_barrier_wait(&helper->barrier);
	pthread_barrier_wait(&helper->barrier);
	return NULL;
}

TEST(threads_are_found_by_pid_tid_and_real_uid)
{
	CLEANUP(thread_map__deinit) struct thread_map by_pid = {}, by_tid = {}, by_uid = {};
	struct helper helper = { .uid = geteuid() ? getuid() : 3000000U + getpid() };
	struct thread_status status;
	pthread_t thread;

	pthread_barrier_init(&helper.barrier, NULL, 2);
	pthread_create(&thread, NULL, run_helper, &helper);
	pthread_barrier_wait(&helper.barrier);
	assert_ok(thread_map__add_process(&by_pid, getpid()));
	assert_ok(thread_map__add_thread(&by_tid, helper.tid));
	assert_ok(thread_map__add_thread(&by_tid, helper.tid));
	assert_ok(thread_map__add_users(&by_uid, &(struct u32_vector){ &helper.uid, 1 }));
	assert_true(thread_status__read(&status, helper.tid));
	pthread_barrier_wait(&helper.barrier);
	pthread_join(thread, NULL);

	assert_true(thread_map__has(&by_pid, getpid()) && thread_map__has(&by_pid, helper.tid));
	assert_int_equal(by_tid.threads.count, 1);
	assert_int_equal(by_tid.threads.items[0].pid, getpid());
	assert_true(thread_map__has(&by_uid, helper.tid));
	assert_int_equal(thread_map__has(&by_uid, getpid()), helper.uid == getuid());
	assert_int_equal(status.uid, helper.uid);
	assert_string_equal(status.comm, "a\nUid:\t7\\");
}

TEST(a_zombie_is_no_target)
{
	CLEANUP(thread_map__deinit) struct thread_map map = {};
	const pid_t child = fork();
	siginfo_t info;

	if (!child)
		_exit(0);
	waitid(P_PID, child, &info, WEXITED | WNOWAIT);
	assert_fails(thread_map__add_process(&map, child), "no running process");
	waitpid(child, NULL, 0);
	assert_fails(thread_map__add_thread(&map, child), "no running thread");
	assert_int_equal(map.threads.count, 0);
}

static struct error *find_hierarchy(struct cgroup_hierarchy *hierarchy, const char *table)
{
	AUTO_FREE char *path = xasprintf("%s/%s", sysfs__root(), table);

	cgroup_hierarchy__deinit(hierarchy);
	return cgroup_hierarchy__init(hierarchy, path);
}

TEST(the_perf_event_hierarchy_is_found_on_every_layout)
{
	CLEANUP(cgroup_hierarchy__deinit) struct cgroup_hierarchy hierarchy = {};

	sysfs__make("/none cgroup /c/cpu cgroup rw,cpu 0 0\n"
		    "/v2 cgroup2 /with\\040space cgroup2 rw 0 0\n"
		    "/v1 cgroup /c/both cgroup rw,cpu,perf_event 0 0\n");
	assert_fails(find_hierarchy(&hierarchy, "none"), "no cgroup hierarchy");
	assert_ok(find_hierarchy(&hierarchy, "v2"));
	assert_string_equal(hierarchy.mount_point, "/with space");
	assert_true(hierarchy.is_v2);

	AUTO_FREE char *path = xasprintf("%s/v1", sysfs__root());
	FILE *hybrid = fopen(path, "a");

	fputs("cgroup2 /c/unified cgroup2 rw 0 0\n", hybrid);
	fclose(hybrid);
	assert_ok(find_hierarchy(&hierarchy, "v1"));
	assert_string_equal(hierarchy.mount_point, "/c/both");
	assert_false(hierarchy.is_v2);
}

TEST(cgroups_are_walked_and_named_in_any_spelling)
{
	CLEANUP(cgroup_list__deinit) struct cgroup_list list = {};
	uint64_t id = 0;

	sysfs__make("/a/b/cgroup.procs\n");

	const struct cgroup_hierarchy hierarchy = { getenv("SYSFS_PATH"), true };
	AUTO_FREE char *full = xasprintf("%s/a/b", sysfs__root());
	const char *const spellings[] = { "a/b", "/a//b/", " ./a/b\r\n", full };

	assert_ok(cgroup_hierarchy__walk(&hierarchy, &list));
	assert_int_equal(list.count, 3);
	assert_string_equal(list.items[0].path, "/");
	assert_string_equal(list.items[2].path, "/a/b");
	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++) {
		assert_ok(cgroup_hierarchy__id(&hierarchy, spellings[i], &id));
		assert_int_equal(id, list.items[2].id);
	}
	assert_fails(cgroup_hierarchy__id(&hierarchy, "b", &id), "no cgroup 'b'");
}

TEST(the_tightest_cpu_quota_above_a_process_counts)
{
	sysfs__make("/a/cpu.max 250000 100000\n"
		    "/a/b/cpu.max max 100000\n"
		    "/a/b/c/cpu.max 800000 100000\n"
		    "/cpu,cpuacct/cpu.cfs_quota_us -1\n"
		    "/cpu,cpuacct/cpu.cfs_period_us 100000\n"
		    "/cpu,cpuacct/d/cpu.cfs_quota_us 20000\n"
		    "/cpu,cpuacct/d/cpu.cfs_period_us 50000\n");

	const char *root = sysfs__root();

	assert_int_equal(limits__cpu_quota("0::/a/b/c\n", root), 3);
	assert_int_equal(limits__cpu_quota("5:memory:/a\n4:cpu,cpuacct:/d\n0::/\n", root), 1);
	assert_int_equal(limits__cpu_quota("4:cpu,cpuacct:/\n0::/\nnonsense\n", root), UINT32_MAX);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cpu_lists_are_read_as_people_type_them),
		cmocka_unit_test(any_cpu_map_survives_printing_and_parsing),
		cmocka_unit_test(users_go_by_name_or_number),
		cmocka_unit_test(threads_are_found_by_pid_tid_and_real_uid),
		cmocka_unit_test(a_zombie_is_no_target),
		cmocka_unit_test_teardown(the_tightest_cpu_quota_above_a_process_counts,
					  sysfs__remove),
		cmocka_unit_test_teardown(the_perf_event_hierarchy_is_found_on_every_layout,
					  sysfs__remove),
		cmocka_unit_test_teardown(cgroups_are_walked_and_named_in_any_spelling,
					  sysfs__remove),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
