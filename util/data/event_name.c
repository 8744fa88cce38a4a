#include "util/data/event_name.h"

#include "util/base/alloc.h"
#include "util/base/output.h"

#include <inttypes.h>
#include <linux/hw_breakpoint.h>

#define LOOK_UP(table, index, otherwise)                                                           \
	((index) < ARRAY_SIZE(table) ? (table)[index] : (otherwise))

static const char *const hardware_names[] = {
	"cycles",
	"instructions",
	"cache-references",
	"cache-misses",
	"branches",
	"branch-misses",
	"bus-cycles",
	"stalled-cycles-frontend",
	"stalled-cycles-backend",
	"ref-cycles",
};

static const char *const software_names[] = {
	"cpu-clock",	"task-clock",	"page-faults",	    "context-switches", "cpu-migrations",
	"minor-faults", "major-faults", "alignment-faults", "emulation-faults", "dummy",
};

static void print_cache_name(uint64_t config, struct output *out)
{
	static const char *const caches[] = {
		"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node",
	};
	static const char *const accesses[] = { "loads", "stores", "prefetches" };
	static const char *const misses[] = { "load-misses", "store-misses", "prefetch-misses" };
	const uint8_t cache = (uint8_t)config;
	const uint8_t operation = (uint8_t)(config >> 8);
	const bool miss = (uint8_t)(config >> 16) == PERF_COUNT_HW_CACHE_RESULT_MISS;

	output__printf(out, "%s-%s", LOOK_UP(caches, cache, "unknown-cache"),
		       miss ? LOOK_UP(misses, operation, "misses")
			    : LOOK_UP(accesses, operation, "accesses"));
}

static void print_base_name(const struct perf_event_attr *attr, struct output *out)
{
	const uint64_t config = attr->config;

	switch (attr->type) {
	case PERF_TYPE_HARDWARE:
		output__text(out, LOOK_UP(hardware_names, (uint32_t)config, "unknown-hardware"));
		break;
	case PERF_TYPE_SOFTWARE:
		output__text(out, LOOK_UP(software_names, config, "unknown-software"));
		break;
	case PERF_TYPE_HW_CACHE:
		print_cache_name(config, out);
		break;
	case PERF_TYPE_RAW:
		output__printf(out, "raw 0x%" PRIx64, config);
		break;
	case PERF_TYPE_BREAKPOINT:
		output__printf(out, "mem:0x%" PRIx64 ":%s%s%s", (uint64_t)attr->bp_addr,
			       attr->bp_type & HW_BREAKPOINT_R ? "r" : "",
			       attr->bp_type & HW_BREAKPOINT_W ? "w" : "",
			       attr->bp_type & HW_BREAKPOINT_X ? "x" : "");
		break;
	default:
		output__printf(out, "unknown attr type: %" PRIu32, attr->type);
	}
}

static void print_modifiers(const struct perf_event_attr *attr, struct output *out)
{
	const bool narrowed = attr->exclude_kernel || attr->exclude_user || attr->exclude_hv;
	/* Without a modifier, events have always been opened for the host alone. */
	const bool guest_excluded_by_default = narrowed || attr->precise_ip;

	if (narrowed)
		output__printf(out, "%s%s%s", attr->exclude_kernel ? "" : "k",
			       attr->exclude_user ? "" : "u", attr->exclude_hv ? "" : "h");
	output__repeat(out, 'p', attr->precise_ip);
	if (attr->exclude_host || attr->exclude_guest == guest_excluded_by_default)
		output__printf(out, "%s%s", attr->exclude_host ? "" : "H",
			       attr->exclude_guest ? "" : "G");
}

char *event_name__from_attr(const struct perf_event_attr *attr)
{
	SCRATCH(base);
	SCRATCH(modifiers);

	if (attr->type == PERF_TYPE_TRACEPOINT)
		return xstrdup("unknown tracepoint");
	print_base_name(attr, &base);
	if (attr->type < PERF_TYPE_MAX)
		print_modifiers(attr, &modifiers);
	return xasprintf("%s%s%s", output__string(&base), modifiers.length ? ":" : "",
			 output__string(&modifiers));
}
