#include "util/event/kernel_features.h"

#include "util/data/format.h"

#include <errno.h>
#include <stdatomic.h>

static const struct feature_bits {
	struct perf_event_attr bits; /* any of them uses the feature */
	const char *release;
	const char *asked_by; /* NULL if it is our own wish */
} features[KERNEL_FEATURE_COUNT] = {
	[KERNEL_KSYMBOLS] = { { .ksymbol = 1 }, "5.1" },
	[KERNEL_CGROUP_SAMPLES] = { { .sample_type = PERF_SAMPLE_CGROUP, .cgroup = 1 },
				    "5.7",
				    "the cgroup of each sample" },
	[KERNEL_BRANCH_INDEX] = { { .branch_sample_type = PERF_SAMPLE_BRANCH_HW_INDEX },
				  "5.7",
				  "the branch filter 'hw_index'" },
	[KERNEL_PAGE_SIZES] = { { .sample_type =
					  PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE },
				"5.11",
				"the size of a sampled page" },
	[KERNEL_BUILD_IDS] = { { .build_id = 1 }, "5.12" },
	[KERNEL_WEIGHT_STRUCT] = { { .sample_type = PERF_SAMPLE_WEIGHT_STRUCT }, "5.12" },
	[KERNEL_LOST_COUNTS] = { { .read_format = PERF_FORMAT_LOST }, "6.0" },
	[KERNEL_BRANCH_PRIVILEGE] = { { .branch_sample_type = PERF_SAMPLE_BRANCH_PRIV_SAVE },
				      "6.1",
				      "the branch filter 'priv'" },
	[KERNEL_BRANCH_COUNTERS] = { { .branch_sample_type = BRANCH_SAMPLE_COUNTERS },
				     "6.8",
				     "the branch filter 'counter'" },
};

enum answer { UNASKED, PRESENT, ABSENT };

/* The errno of opening an event on ourselves in a way that needs no privilege, or 0. */
static int try_on_self(struct perf_event_attr attr, int cpu)
{
	attr.size = sizeof(attr);
	attr.disabled = attr.exclude_kernel = attr.exclude_hv = attr.exclude_guest = 1;

	AUTO_CLOSE const int fd = perf_event_open(&attr, 0, cpu, -1, 0);

	return fd < 0 ? errno : 0;
}

/* An unknown bit is EINVAL before any PMU is asked. The dummy's own refusal is EOPNOTSUPP. */
bool kernel__has(enum kernel_feature feature)
{
	static _Atomic uint8_t answers[KERNEL_FEATURE_COUNT];
	struct perf_event_attr attr = features[feature].bits;

	if (answers[feature] == UNASKED) {
		attr.type = PERF_TYPE_SOFTWARE;
		attr.config = PERF_COUNT_SW_DUMMY;
		attr.sample_type |= attr.branch_sample_type ? PERF_SAMPLE_BRANCH_STACK : 0;
		answers[feature] = try_on_self(attr, -1) == EINVAL ? ABSENT : PRESENT;
	}
	return answers[feature] == PRESENT;
}

/* Whether the attr had any of the bits. */
static bool clear_bits(struct perf_event_attr *attr, const struct perf_event_attr *bits)
{
	uint8_t *bytes = (uint8_t *)attr;
	const uint8_t *mask = (const uint8_t *)bits;
	bool had_any = false;

	for (size_t i = 0; i < sizeof(*attr); i++) {
		had_any |= (bytes[i] & mask[i]) != 0;
		bytes[i] &= ~mask[i];
	}
	return had_any;
}

static struct error *fit_feature(struct perf_event_attr *attr, enum kernel_feature feature)
{
	const struct feature_bits *row = &features[feature];
	const bool only_for_lbr_stacks = feature == KERNEL_BRANCH_INDEX &&
					 attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK;
	struct perf_event_attr without = *attr;

	if (!clear_bits(&without, &row->bits) || kernel__has(feature))
		return NULL;
	if (row->asked_by && !only_for_lbr_stacks)
		return error__new("recording %s needs Linux %s", row->asked_by, row->release);
	*attr = without;
	attr->sample_type |= feature == KERNEL_WEIGHT_STRUCT ? PERF_SAMPLE_WEIGHT : 0;
	return NULL;
}

/* Arm's PMUs take a generic event that names one of them only from Linux 6.6. */
static bool lacks_extended_type(const struct evsel *evsel)
{
	const struct perf_event_attr plain = { .type = PERF_TYPE_HARDWARE };
	const int cpu = cpu_map__first(&evsel->cpus);
	struct perf_event_attr extended = plain;

	extended.config = evsel->attr.config & ~(uint64_t)PERF_HW_EVENT_MASK;
	return try_on_self(extended, cpu) && !try_on_self(plain, cpu);
}

struct error *evsel__fit_to_kernel(struct evsel *evsel)
{
	struct perf_event_attr *attr = &evsel->attr;
	const bool is_generic =
		attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;

	for (int feature = 0; feature < KERNEL_FEATURE_COUNT; feature++)
		TRY(fit_feature(attr, feature));
	/* Then only the CPU chooses the PMU, and a group's members go where its leader is. */
	if (evsel->is_hybrid && is_generic && attr->config >> PERF_PMU_TYPE_SHIFT &&
	    lacks_extended_type(evsel)) {
		attr->config &= PERF_HW_EVENT_MASK;
		evsel->needs_cpu = evsel->leader->needs_cpu = true;
	}
	return NULL;
}
