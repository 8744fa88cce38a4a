#include "util/stat/metrics.h"

#include "util/data/generic_event.h"

struct event_id {
	uint32_t type;
	uint32_t config;
};

/* clang-format off */
#define HARDWARE(name) { PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name }
#define LOADS(cache) { PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache }
#define MISSES(cache) { PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | 1 << 16 }
#define CLOCK { PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK }
/* clang-format on */

static const struct quotient {
	struct event_id event;
	struct event_id divisor;
	enum metric_style style;
	const char *unit;
} quotients[] = {
	{ HARDWARE(CPU_CYCLES), CLOCK, METRIC_RATE, "GHz" },
	{ HARDWARE(INSTRUCTIONS), HARDWARE(CPU_CYCLES), METRIC_RATIO, "insn per cycle" },
	{ HARDWARE(STALLED_CYCLES_FRONTEND), HARDWARE(CPU_CYCLES), METRIC_PERCENT,
	  "frontend cycles idle" },
	{ HARDWARE(STALLED_CYCLES_BACKEND), HARDWARE(CPU_CYCLES), METRIC_PERCENT,
	  "backend cycles idle" },
	{ HARDWARE(BRANCH_MISSES), HARDWARE(BRANCH_INSTRUCTIONS), METRIC_PERCENT,
	  "of all branches" },
	{ HARDWARE(CACHE_MISSES), HARDWARE(CACHE_REFERENCES), METRIC_PERCENT, "of all cache refs" },
	{ MISSES(L1D), LOADS(L1D), METRIC_PERCENT, "of all L1-dcache accesses" },
	{ MISSES(L1I), LOADS(L1I), METRIC_PERCENT, "of all L1-icache accesses" },
	{ MISSES(LL), LOADS(LL), METRIC_PERCENT, "of all LL-cache accesses" },
	{ MISSES(DTLB), LOADS(DTLB), METRIC_PERCENT, "of all dTLB cache accesses" },
	{ MISSES(ITLB), LOADS(ITLB), METRIC_PERCENT, "of all iTLB cache accesses" },
};

/* One cell, whose partners are looked for. */
struct context {
	const struct metrics *metrics;
	const struct counts *counts;
	size_t unit;
	const struct evsel *evsel;
	uint64_t enabled;
};

static char *make_key(const struct evsel *evsel, struct event_id id)
{
	const struct perf_event_attr *attr = &evsel->attr;
	const char *core = is_core_event_type(id.type) && evsel->is_hybrid ? evsel->pmu_name : "";

	return xasprintf("%u %u %s %d%d%d%d %s", id.type, id.config, core, attr->exclude_user,
			 attr->exclude_kernel, attr->exclude_host, attr->exclude_idle,
			 evsel->cgroup ? evsel->cgroup : "");
}

void metrics__init(struct metrics *metrics, const struct count_layout *layout)
{
	*metrics = (struct metrics){};
	for (size_t row = 0; row < layout->rows.count; row++) {
		const struct evsel *evsel = layout->rows.items[row].evsel;
		const struct event_id own = {
			evsel->same_as ? evsel->same_as->type : evsel->attr.type,
			evsel->same_as ? evsel->same_as->config : evsel->attr.config
		};
		AUTO_FREE char *key =
			make_key(evsel, evsel__is_clock(evsel) ? (struct event_id)CLOCK : own);

		if (intern_table__add(&metrics->keys, key, strlen(key)) ==
		    metrics->row_by_key.count)
			vector__push(&metrics->row_by_key, row);
	}
}

void metrics__deinit(struct metrics *metrics)
{
	intern_table__deinit(&metrics->keys);
	vector__deinit(&metrics->row_by_key);
}

/* 0 if there is no such event. */
static double partner_value(const struct context *context, struct event_id id)
{
	AUTO_FREE char *key = make_key(context->evsel, id);
	const uint32_t found = intern_table__find(&context->metrics->keys, key, strlen(key));

	if (found == ID_NONE)
		return 0;
	return counts__get(context->counts, context->unit,
			   context->metrics->row_by_key.items[found])
		.value;
}

/* An event of one kind of core is measured against the time on that kind. */
static double divisor_value(const struct context *context, struct event_id id)
{
	const double value = partner_value(context, id);

	return value > 0 && id.type == PERF_TYPE_SOFTWARE && context->evsel->is_hybrid
		       ? (double)context->enabled
		       : value;
}

static size_t derive_rate(const struct context *context, double value, struct metric *derived)
{
	static const char *const units[] = { "/sec", "K/sec", "M/sec", "G/sec" };
	const double nanoseconds = divisor_value(context, (struct event_id)CLOCK);
	size_t unit = 0;

	if (nanoseconds <= 0)
		return 0;

	double rate = value * context->evsel->scale * NSEC_PER_SEC / nanoseconds;

	for (; rate > 1000 && unit + 1 < ARRAY_SIZE(units); unit++)
		rate /= 1000;
	*derived = (struct metric){ METRIC_RATE, rate, units[unit] };
	return 1;
}

static size_t derive_stalls(const struct context *context, double instructions,
			    struct metric *derived)
{
	const double front =
		partner_value(context, (struct event_id)HARDWARE(STALLED_CYCLES_FRONTEND));
	const double back =
		partner_value(context, (struct event_id)HARDWARE(STALLED_CYCLES_BACKEND));

	if (instructions <= 0 || front + back <= 0)
		return 0;
	*derived = (struct metric){ METRIC_RATIO, MAX(front, back) / instructions,
				    "stalled cycles per insn" };
	return 1;
}

static size_t derive_quotient(const struct context *context, const struct quotient *quotient,
			      double value, struct metric *derived)
{
	const double divisor = divisor_value(context, quotient->divisor);
	const double factor = quotient->style == METRIC_PERCENT ? 100 : 1;

	if (divisor <= 0)
		return 0;
	*derived = (struct metric){ quotient->style, factor * value / divisor, quotient->unit };
	if (evsel__is(context->evsel, PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS))
		return 1 + derive_stalls(context, value, derived + 1);
	return 1;
}

const char *metrics__unit(const struct metrics *metrics, const struct evsel *evsel)
{
	for (const struct quotient *at = quotients; at < quotients + ARRAY_SIZE(quotients); at++) {
		if (!evsel__is(evsel, at->event.type, at->event.config))
			continue;

		AUTO_FREE char *key = make_key(evsel, at->divisor);

		return intern_table__find(&metrics->keys, key, strlen(key)) == ID_NONE ? NULL
										       : at->unit;
	}
	return NULL;
}

size_t metrics__derive(const struct metrics *metrics, const struct counts *counts, size_t unit,
		       size_t row, struct metric derived[MOST_METRICS])
{
	const struct evsel *evsel = counts->layout->rows.items[row].evsel;
	const struct count count = counts__get(counts, unit, row);
	const struct context context = { metrics, counts, unit, evsel, count.enabled };

	if (!count__was_counted(&count) || evsel->snapshot)
		return 0;
	if (evsel__is_clock(evsel)) {
		*derived = (struct metric){ METRIC_RATE, count.value / MAX(counts->elapsed, 1U),
					    "CPUs utilized" };
		return 1;
	}
	for (const struct quotient *at = quotients; at < quotients + ARRAY_SIZE(quotients); at++) {
		if (evsel__is(evsel, at->event.type, at->event.config))
			return derive_quotient(&context, at, count.value, derived);
	}
	return derive_rate(&context, count.value, derived);
}
