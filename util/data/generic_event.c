#include "util/data/generic_event.h"

#define HARDWARE(name) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name
#define SOFTWARE(name) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##name

const struct generic_event generic_events[] = {
	{ "branch-instructions", "branches", HARDWARE(BRANCH_INSTRUCTIONS), "branches retired",
	  .goes_by_alias = true },
	{ "branch-misses", NULL, HARDWARE(BRANCH_MISSES), "branches that were mispredicted" },
	{ "bus-cycles", NULL, HARDWARE(BUS_CYCLES), "cycles of the bus clock" },
	{ "cache-misses", NULL, HARDWARE(CACHE_MISSES), "misses, usually of the last-level cache" },
	{ "cache-references", NULL, HARDWARE(CACHE_REFERENCES),
	  "accesses, usually to the last-level cache" },
	{ "cpu-cycles", "cycles", HARDWARE(CPU_CYCLES), "cycles at the processor's actual speed",
	  .goes_by_alias = true },
	{ "instructions", NULL, HARDWARE(INSTRUCTIONS), "instructions retired" },
	{ "ref-cycles", NULL, HARDWARE(REF_CPU_CYCLES), "cycles at the processor's nominal speed" },
	{ "stalled-cycles-backend", "idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND),
	  "cycles in which no instruction could retire" },
	{ "stalled-cycles-frontend", "idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND),
	  "cycles in which no instruction could be issued" },
	{ "alignment-faults", NULL, SOFTWARE(ALIGNMENT_FAULTS),
	  "unaligned accesses that the kernel fixed up" },
	{ "bpf-output", NULL, SOFTWARE(BPF_OUTPUT), "a channel for BPF programs to write to" },
	{ "cgroup-switches", NULL, SOFTWARE(CGROUP_SWITCHES),
	  "context switches to a task of another cgroup" },
	{ "context-switches", "cs", SOFTWARE(CONTEXT_SWITCHES),
	  "switches from one task to another" },
	{ "cpu-clock", NULL, SOFTWARE(CPU_CLOCK), "time by each CPU's timer" },
	{ "cpu-migrations", "migrations", SOFTWARE(CPU_MIGRATIONS),
	  "moves of a task to another CPU" },
	{ "dummy", NULL, SOFTWARE(DUMMY), "counts nothing; carries side-band records" },
	{ "emulation-faults", NULL, SOFTWARE(EMULATION_FAULTS),
	  "instructions that the kernel emulated" },
	{ "major-faults", NULL, SOFTWARE(PAGE_FAULTS_MAJ), "page faults that waited for I/O" },
	{ "minor-faults", NULL, SOFTWARE(PAGE_FAULTS_MIN), "page faults that needed no I/O" },
	{ "page-faults", "faults", SOFTWARE(PAGE_FAULTS), "page faults of any kind" },
	{ "task-clock", NULL, SOFTWARE(TASK_CLOCK), "time that a task spent on a CPU" },
	{ "duration_time", NULL, SOFTWARE(DUMMY), "wall-clock time", TOOL_DURATION_TIME },
	{ "user_time", NULL, SOFTWARE(DUMMY), "CPU time in user space", TOOL_USER_TIME },
	{ "system_time", NULL, SOFTWARE(DUMMY), "CPU time in the kernel", TOOL_SYSTEM_TIME },
	{},
};

enum { MOST_SPELLINGS = 6 };

/*
 * Each table is indexed by the kernel's number, and has the usual spelling first. An
 * operation's second is its singular.
 */
typedef const char *const spellings[MOST_SPELLINGS];

static spellings caches[PERF_COUNT_HW_CACHE_MAX] = {
	{ "L1-dcache", "l1-d", "l1d", "L1-data" },
	{ "L1-icache", "l1-i", "l1i", "L1-instruction" },
	{ "LLC", "L2" },
	{ "dTLB", "d-tlb", "Data-TLB" },
	{ "iTLB", "i-tlb", "Instruction-TLB" },
	{ "branch", "bpu", "btb", "bpc" },
	{ "node" },
};
static spellings operations[PERF_COUNT_HW_CACHE_OP_MAX] = {
	{ "loads", "load", "read" },
	{ "stores", "store", "write" },
	{ "prefetches", "prefetch", "speculative-read", "speculative-load" },
};
static spellings results[PERF_COUNT_HW_CACHE_RESULT_MAX] = {
	{ "refs", "reference", "ops", "access" },
	{ "misses", "miss" },
};

/* Nothing is stored through an instruction cache, and only the first level prefetches code. */
static bool makes_sense(int cache, int operation)
{
	if (cache == PERF_COUNT_HW_CACHE_ITLB || cache == PERF_COUNT_HW_CACHE_BPU)
		return operation == PERF_COUNT_HW_CACHE_OP_READ;
	return cache != PERF_COUNT_HW_CACHE_L1I || operation != PERF_COUNT_HW_CACHE_OP_WRITE;
}

/* Steps over one part of a name and its dash, and returns its row; or -1. */
static int take_part(const char **at, spellings *table, int rows)
{
	for (int row = 0; row < rows; row++) {
		for (const char *const *word = table[row]; *word; word++) {
			const size_t length = strlen(*word);

			if (strncasecmp(*at, *word, length) != 0)
				continue;

			const char *end = *at + length;

			if (!*end || (*end == '-' && end[1])) {
				*at = end + (*end == '-');
				return row;
			}
		}
	}
	return -1;
}

static bool find_cache_event(const char *name, struct generic_event *found)
{
	const int cache = take_part(&name, caches, ARRAY_SIZE(caches));
	int operation = take_part(&name, operations, ARRAY_SIZE(operations));
	const int result = take_part(&name, results, ARRAY_SIZE(results));

	if (operation < 0)
		operation = take_part(&name, operations, ARRAY_SIZE(operations));
	operation = MAX(operation, PERF_COUNT_HW_CACHE_OP_READ);
	if (cache < 0 || *name || !makes_sense(cache, operation))
		return false;
	*found = (struct generic_event){
		.type = PERF_TYPE_HW_CACHE,
		.config = cache | operation << 8 | MAX(result, 0) << 16,
	};
	return true;
}

bool generic_event__find(const char *name, struct generic_event *found)
{
	for (const struct generic_event *event = generic_events; event->name; event++) {
		const bool by_alias = event->alias && strcasecmp(name, event->alias) == 0;

		if (by_alias || strcasecmp(name, event->name) == 0) {
			*found = *event;
			found->name = by_alias ? event->alias : event->name;
			return true;
		}
	}
	return find_cache_event(name, found);
}

static void print_cache_name(uint8_t cache, uint8_t operation, bool misses, struct output *out)
{
	output__printf(out, "%s-", cache < ARRAY_SIZE(caches) ? caches[cache][0] : "unknown-cache");
	if (operation >= ARRAY_SIZE(operations))
		output__text(out, misses ? "misses" : "accesses");
	else if (misses)
		output__printf(out, "%s-misses", operations[operation][1]);
	else
		output__text(out, operations[operation][0]);
}

void generic_event__print_name(uint32_t type, uint64_t config, struct output *out)
{
	if (type == PERF_TYPE_HW_CACHE) {
		print_cache_name(config, config >> 8,
				 (uint8_t)(config >> 16) == PERF_COUNT_HW_CACHE_RESULT_MISS, out);
		return;
	}
	if (type == PERF_TYPE_HARDWARE)
		config &= PERF_HW_EVENT_MASK;
	for (const struct generic_event *event = generic_events; event->name; event++) {
		if (event->type == type && event->config == config && !event->tool) {
			output__text(out, event->goes_by_alias ? event->alias : event->name);
			return;
		}
	}
	output__text(out, type == PERF_TYPE_HARDWARE ? "unknown-hardware" : "unknown-software");
}

void generic_event__cache_names(struct text_list *names)
{
	for (int cache = 0; cache < PERF_COUNT_HW_CACHE_MAX; cache++) {
		for (int operation = 0; operation < PERF_COUNT_HW_CACHE_OP_MAX; operation++) {
			for (int misses = 0; misses < 2 && makes_sense(cache, operation);
			     misses++) {
				SCRATCH(name);

				print_cache_name(cache, operation, misses, &name);
				vector__push(names, xstrdup(output__string(&name)));
			}
		}
	}
}
