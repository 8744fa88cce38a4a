/* Stands in for perf_event_open(), in the order of perf_init_event() in kernel/events/core.c. */
#include "tests/machines/imitation.h"

#include "tests/support/sysfs.h"
#include "util/base/output.h"
#include "util/base/text.h"
#include "util/system/permissions.h"

#include <dlfcn.h>
#include <err.h>
#include <errno.h>
#include <linux/bpf.h>
#include <sys/syscall.h>
#include <time.h>

enum { MOST_DESCRIPTORS = 4096, MEM_LOADS_AUX = 0x8203, SYSTEM_CALL_ARGUMENTS = 6 };

static const struct kernel *kernel;
static const struct processor *processor;
static struct event open_events[MOST_DESCRIPTORS];

static void describe_pmu(const struct core_pmu *pmu, struct output *tree)
{
	CLEANUP(text_list__deinit) struct text_list events = {};
	const char *name = pmu->name;

	output__printf(tree,
		       "%s/type %u\n %s/format/event config:0-7\n %s/format/umask config:8-15\n",
		       name, pmu->type, name, name);
	if (processor->extended_types_since)
		output__printf(tree, "%s/cpus %td\n", name, pmu - processor->pmus);
	text_list__split(&events, pmu->events, "\n");
	vector__for_each (event, &events)
		output__printf(tree, "%s/events/%s\n", name, *event);
}

static void end_imitation(void)
{
	sysfs__remove(NULL);
}

__attribute__((constructor)) static void begin_imitation(void)
{
	CLEANUP(text_list__deinit) struct text_list words = {};
	SCRATCH(tree);

	text_list__split(&words, getenv("PERF_MACHINE") ?: "", " ");
	if (words.count != 2)
		errx(EXIT_FAILURE, "PERF_MACHINE must name a processor and a kernel");
	kernel = kernel__find(words.items[1]);
	processor = processor__find(words.items[0], kernel);
	for (size_t i = 0; i < ARRAY_SIZE(processor->pmus) && processor->pmus[i].name; i++)
		describe_pmu(&processor->pmus[i], &tree);
	sysfs__make(output__string(&tree));
	atexit(end_imitation);
	kernel__hide_newer_calls(kernel);
}

static bool is_generic(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
}

/* A generic event that names no PMU goes to the one with the raw type, or the first that will. */
static int choose_pmu(struct event *event, int cpu)
{
	struct perf_event_attr *attr = &event->attr;
	const uint32_t extended = is_generic(attr) ? attr->config >> PERF_PMU_TYPE_SHIFT : 0;
	const bool is_hybrid = processor->extended_types_since;
	uint32_t type = is_generic(attr) ? extended : attr->type;

	if (extended && (!is_hybrid || kernel->release < processor->extended_types_since))
		return kernel->release < RELEASE(5, 13) ? EINVAL : ENOENT;
	if (!type && processor->pmus[0].type == PERF_TYPE_RAW)
		type = PERF_TYPE_RAW;
	attr->config &= extended ? PERF_HW_EVENT_MASK : UINT64_MAX;
	for (int kind = 0; kind <= is_hybrid && !event->pmu; kind++) {
		const struct core_pmu *pmu = &processor->pmus[kind];

		if (pmu->name && (!type || type == pmu->type) &&
		    (!is_hybrid || cpu < 0 || cpu == kind))
			event->pmu = pmu;
	}
	return event->pmu ? 0 : ENOENT;
}

static int hardware_refusal(struct event *event, int cpu)
{
	const struct perf_event_attr *attr = &event->attr;
	const struct event *leader = event->leader;
	const int code = choose_pmu(event, cpu) ?: processor->refusal(event, kernel);
	struct permissions permissions;

	permissions__read(&permissions);
	if (!attr->exclude_kernel && !permissions__allow_kernel(&permissions))
		return EACCES;
	if (code)
		return code;
	/* validate_group() */
	if ((leader->pmu && leader->pmu != event->pmu) ||
	    leader->counters_in_use >= event->pmu->counters)
		return EINVAL;
	/* perf_event_set_clock() */
	return attr->use_clockid && attr->clockid != CLOCK_MONOTONIC &&
			       attr->clockid != CLOCK_MONOTONIC_RAW
		       ? EINVAL
		       : 0;
}

static void log_event(const struct event *event)
{
	const char *path = getenv("PERF_MACHINE_LOG");
	AUTO_FCLOSE FILE *log = path ? fopen(path, "ae") : NULL;
	const struct perf_event_attr *attr = &event->attr;

	if (log)
		fprintf(log, "%s config=%#llx precise=%d leader=%#llx build_id=%d\n",
			event->pmu ? event->pmu->name : "software", attr->config, attr->precise_ip,
			event->leader->attr.config, attr->build_id);
}

typedef long system_call(long number, ...);

static long open_event(system_call *real, const struct perf_event_attr *attr, int pid, int cpu,
		       int group, unsigned long flags)
{
	const bool is_hardware =
		is_generic(attr) || attr->type == PERF_TYPE_RAW || attr->type >= PERF_TYPE_MAX;
	struct event event = { *attr, pid >= 0 && !(flags & PERF_FLAG_PID_CGROUP) };
	struct perf_event_attr stand_in = *attr;

	event.leader = group >= 0 ? &open_events[group] : &event;
	errno = kernel__refusal(kernel, attr) ?: is_hardware ? hardware_refusal(&event, cpu) : 0;
	if (errno)
		return -1;
	if (is_hardware) {
		/* No software event has branches, so such a one takes no samples. */
		stand_in.type = PERF_TYPE_SOFTWARE;
		stand_in.config =
			attr->branch_sample_type ? PERF_COUNT_SW_DUMMY : PERF_COUNT_SW_CPU_CLOCK;
		stand_in.sample_type &= ~(uint64_t)PERF_SAMPLE_BRANCH_STACK;
		stand_in.branch_sample_type = stand_in.precise_ip = 0;
		if (processor->extended_types_since)
			cpu = (int)(event.pmu - processor->pmus);
	}

	const long fd = real(SYS_perf_event_open, &stand_in, pid, cpu, group, flags);

	if (fd < 0 || fd >= MOST_DESCRIPTORS)
		return fd;
	log_event(&event);

	struct event *leader = &open_events[group >= 0 ? group : fd];

	open_events[fd] = event;
	open_events[fd].leader = leader;
	/* collect_events() passes over a member that is off. */
	leader->counters_in_use += is_hardware && (group < 0 || !attr->disabled);
	leader->has_mem_loads_aux |= is_hardware && event.attr.config == MEM_LOADS_AUX;
	return fd;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
__attribute__((no_sanitize("address"))) long syscall(long number, ...)
{
	system_call *real = (system_call *)dlsym(RTLD_NEXT, "syscall");
	long words[SYSTEM_CALL_ARGUMENTS];
	va_list arguments;

	va_start(arguments, number);
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = va_arg(arguments, long);
	va_end(arguments);
	if (number == SYS_perf_event_open && words[0])
		return open_event(real, (const struct perf_event_attr *)words[0], (int)words[1],
				  (int)words[2], (int)words[3], words[4]);
	/* Programs with global data load from Linux 5.2. */
	if (number == SYS_bpf && words[0] == BPF_PROG_LOAD && kernel->release < RELEASE(5, 2)) {
		errno = EINVAL;
		return -1;
	}
	return real(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
