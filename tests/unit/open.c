#include "util/event/open.h"
#include "tests/support/unit.h"
#include "util/system/permissions.h"

#include <sys/wait.h>

static void need_perf_events(void)
{
	struct permissions permissions;

	permissions__read(&permissions);
	if (permissions.paranoid > 2 && !permissions.sys_admin) {
		print_message("kernel.perf_event_paranoid forbids profiling for this user\n");
		skip();
	}
}

/* The kernel takes a pinned event alone or as a leader, but never as a later member. */
static struct error *open_impossible_group(struct evlist *evlist, const char *text)
{
	CLEANUP(thread_map__deinit) struct thread_map threads = {};

	evlist__deinit(evlist);
	TRY(evlist__parse(evlist, text));
	evlist->events.items[1]->attr.pinned = 1;
	thread_map__add(&threads, getpid(), getpid());
	return evlist__open(evlist, &(struct open_options){ .threads = &threads });
}

TEST(only_a_weak_group_is_split_when_it_does_not_fit)
{
	CLEANUP(evlist__deinit) struct evlist evlist = {};

	need_perf_events();
	assert_fails(open_impossible_group(&evlist, "{cs,faults}:u"), "together with 'cs'");
	assert_int_equal(evlist__descriptor_count(&evlist), 0);
	assert_ok(open_impossible_group(&evlist, "{cs,faults}:uW"));
	assert_int_equal(evlist__descriptor_count(&evlist), 2);
	assert_ptr_equal(evlist.events.items[1]->leader, evlist.events.items[1]);
}

TEST(a_vanished_thread_is_skipped_and_a_later_one_appended)
{
	CLEANUP(evlist__deinit) struct evlist evlist = {};
	CLEANUP(thread_map__deinit) struct thread_map threads = {};
	struct cpu_map cpus;

	need_perf_events();

	const pid_t gone = fork();

	if (!gone)
		_exit(0);
	waitpid(gone, NULL, 0);
	assert_ok(cpu_map__online(&cpus));
	assert_ok(evlist__parse(&evlist, "{cs,faults}:u"));
	thread_map__add(&threads, gone, gone);
	assert_ok(evlist__open(&evlist, &(struct open_options){ &cpus, &threads }));
	assert_int_equal(evlist__descriptor_count(&evlist), 0);
	thread_map__add(&threads, getpid(), getpid());
	assert_ok(evlist__open(&evlist, &(struct open_options){ &cpus, &threads, 1 }));
	assert_int_equal(evlist__descriptor_count(&evlist), 2 * cpu_map__count(&cpus));

	const struct event_descriptor *leader = evlist.events.items[0]->descriptors.items;
	const struct event_descriptor *member = evlist.events.items[1]->descriptors.items;

	assert_int_equal(member->thread.tid, getpid());
	assert_int_equal(member->cpu, leader->cpu);
	assert_true(member->id > leader->id);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_a_weak_group_is_split_when_it_does_not_fit),
		cmocka_unit_test(a_vanished_thread_is_skipped_and_a_later_one_appended),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
