/*
 * The text of -e, from the grammar to the events that it names. The machine is a small made-up one:
 * an unknown name is compared with every known one, and a real machine has thousands.
 */
#include "tests/fuzz/target.h"

#include "tests/support/sysfs.h"
#include "util/event/evlist.h"
#include "util/system/mounts.h"

static const char machine[] = "cpu_core/type 4\n"
			      "cpu_core/cpus 0-3\n"
			      "cpu_core/format/event config:0-7,32-35\n"
			      "cpu_core/format/ldlat config1:0-15\n"
			      "cpu_core/events/mem-loads event=0xcd,ldlat=3\n"
			      "cpu_atom/type 10\n"
			      "cpu_atom/cpus 4-7\n"
			      "cpu_atom/format/event config:0-7\n"
			      "uncore_imc_0/type 22\n"
			      "uncore_imc_0/cpumask 0\n"
			      "uncore_imc_0/format/bank config3:0-63\n"
			      "uncore_imc_0/events/reads config=5,bank=?\n"
			      "uncore_imc_0/events/reads.scale 6.1e-5\n"
			      "/events/sched/sched_switch/id 300\n"
			      "/events/sched/sched_waking/id 301\n";

/* Takes the place of the library's, so that the made-up tree is tracefs too. */
char *mounts__find(const char *table, const char *type, const char *option)
{
	(void)table, (void)type, (void)option;
	return xstrdup(getenv("SYSFS_PATH"));
}

__attribute__((constructor)) static void make_machine(void)
{
	sysfs__make(machine);
	/* The smallest of libpfm4's processors. */
	setenv("LIBPFM_FORCE_PMU", "ix86arch", 1);
}

__attribute__((destructor)) static void remove_machine(void)
{
	sysfs__remove(NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(evlist__deinit) struct evlist evlist = {};
	AUTO_FREE char *text = xstrndup((const char *)data, size);
	OWNED(error) error = evlist__parse(&evlist, text);

	if (!error == !evlist.events.count)
		abort();
	vector__for_each (item, &evlist.events) {
		const struct evsel *leader = (*item)->leader;

		if ((*item)->index - leader->index >= leader->group_size)
			abort();
	}
	return 0;
}
