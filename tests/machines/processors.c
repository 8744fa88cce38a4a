/* What each driver refuses, after arch/x86/events and drivers/perf of Linux 6.12. */
#include "tests/machines/imitation.h"

#include "util/base/macros.h"

#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { SLOTS = 0x0400, MEM_LOADS = 0x01cd, TYPE_OF_BIG = 8, TYPE_OF_LITTLE = 9, TYPE_OF_ATOM = 10 };

#define X86_EVENTS "cpu-cycles event=0x3c\n instructions event=0xc0\n"
#define GOLDEN_COVE_EVENTS                                                                         \
	X86_EVENTS "slots event=0,umask=4\n topdown-retiring event=0,umask=0x80\n"                 \
		   "topdown-bad-spec event=0,umask=0x81\n mem-loads event=0xcd,umask=1\n"          \
		   "mem-loads-aux event=3,umask=0x82\n"
#define GRACEMONT_EVENTS X86_EVENTS "topdown-retiring event=0xc2\n topdown-bad-spec event=0x73\n"
#define ARM_EVENTS "cpu_cycles event=0x11\n inst_retired event=8\n"
#define APPLE_EVENTS "cycles event=2\n instructions event=0x8c\n"

static bool is_code(const struct event *event, uint64_t code)
{
	return event->attr.type >= PERF_TYPE_RAW && event->attr.config == code;
}

static bool has_branches(const struct event *event)
{
	return event->attr.sample_type & PERF_SAMPLE_BRANCH_STACK;
}

/* x86_pmu_hw_config() */
static int skylake(const struct event *event, const struct kernel *kernel)
{
	(void)kernel;
	return event->attr.precise_ip && !event->attr.sample_period ? EINVAL : 0;
}

/* A model that the kernel does not know gets the architectural counters, without PEBS or LBR. */
static int unknown_intel(const struct event *event, const struct kernel *kernel)
{
	(void)kernel;
	return event->attr.precise_ip || has_branches(event) ? EOPNOTSUPP : 0;
}

/* intel_pmu_hw_config() */
static int golden_cove(const struct event *event, const struct kernel *kernel)
{
	const struct perf_event_attr *attr = &event->attr;

	if (event->pmu->type == TYPE_OF_ATOM)
		return skylake(event, kernel);
	if ((is_code(event, 0x8000) || is_code(event, 0x8100)) &&
	    (attr->sample_period || !is_code(event->leader, SLOTS) ||
	     event->leader->attr.sample_period))
		return EINVAL;
	if (is_code(event, MEM_LOADS) && attr->sample_type & PERF_SAMPLE_DATA_SRC &&
	    !event->leader->has_mem_loads_aux)
		return ENODATA;
	return skylake(event, kernel);
}

/* forward_event_to_ibs(). IBS can exclude nothing, and follows a task only from Linux 6.2. */
static int zen(const struct event *event, const struct kernel *kernel)
{
	const struct perf_event_attr *attr = &event->attr;

	if (attr->precise_ip > 2 || has_branches(event))
		return EOPNOTSUPP;
	if (!attr->precise_ip)
		return 0;
	if (attr->type != PERF_TYPE_HARDWARE || attr->config != PERF_COUNT_HW_CPU_CYCLES)
		return ENOENT;
	return attr->exclude_user || attr->exclude_kernel || attr->exclude_hv ||
			       attr->exclude_idle || attr->exclude_guest || attr->exclude_host ||
			       !attr->sample_period ||
			       (event->is_on_task && kernel->release < RELEASE(6, 2))
		       ? EINVAL
		       : 0;
}

/* armpmu_event_init(), armv8pmu_set_event_filter(). Precision is not looked at. */
static int cortex(const struct event *event, const struct kernel *kernel)
{
	(void)kernel;
	return has_branches(event) || event->attr.exclude_idle ? EOPNOTSUPP : 0;
}

/* m1_pmu_map_event(), m1_pmu_set_event_filter() */
static int apple(const struct event *event, const struct kernel *kernel)
{
	const struct perf_event_attr *attr = &event->attr;

	(void)kernel;
	if (attr->type == PERF_TYPE_HW_CACHE ||
	    (attr->type == PERF_TYPE_HARDWARE && attr->config > PERF_COUNT_HW_INSTRUCTIONS))
		return ENOENT;
	return has_branches(event) || !attr->exclude_guest ? EOPNOTSUPP : 0;
}

static const struct processor processors[] = {
	{ "none" },
	{ "skylake", .pmus = { { "cpu", PERF_TYPE_RAW, 4, X86_EVENTS } }, skylake },
	{ "unknown-intel", .pmus = { { "cpu", PERF_TYPE_RAW, 4, X86_EVENTS } }, unknown_intel },
	{ "sapphire-rapids", RELEASE(5, 12), "unknown-intel",
	  .pmus = { { "cpu", PERF_TYPE_RAW, 8, GOLDEN_COVE_EVENTS } }, golden_cove },
	{ "alder-lake",
	  RELEASE(5, 13),
	  "unknown-intel",
	  RELEASE(5, 13),
	  { { "cpu_core", PERF_TYPE_RAW, 8, GOLDEN_COVE_EVENTS },
	    { "cpu_atom", TYPE_OF_ATOM, 6, GRACEMONT_EVENTS } },
	  golden_cove },
	{ "zen", .pmus = { { "cpu", PERF_TYPE_RAW, 6, X86_EVENTS } }, zen },
	{ "big-little",
	  0,
	  NULL,
	  RELEASE(6, 6),
	  { { "armv8_cortex_a76", TYPE_OF_BIG, 7, ARM_EVENTS },
	    { "armv8_cortex_a55", TYPE_OF_LITTLE, 7, ARM_EVENTS } },
	  cortex },
	{ "apple-m1",
	  RELEASE(5, 18),
	  NULL,
	  RELEASE(6, 6),
	  { { "apple_firestorm_pmu", TYPE_OF_BIG, 10, APPLE_EVENTS },
	    { "apple_icestorm_pmu", TYPE_OF_LITTLE, 10, APPLE_EVENTS } },
	  apple },
};

const struct processor *processor__find(const char *name, const struct kernel *kernel)
{
	for (const struct processor *each = processors; each < processors + ARRAY_SIZE(processors);
	     each++) {
		if (strcmp(each->name, name) == 0)
			return kernel->release >= each->since
				       ? each
				       : processor__find(each->before ?: "none", kernel);
	}
	errx(EXIT_FAILURE, "there is no imitation of the processor '%s'", name);
}
