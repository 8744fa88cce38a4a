#include "util/data/event_name.h"

#include "util/base/alloc.h"
#include "util/data/generic_event.h"

#include <inttypes.h>
#include <linux/hw_breakpoint.h>

static void print_base_name(const struct perf_event_attr *attr, struct output *out)
{
	const uint64_t config = attr->config;

	switch (attr->type) {
	case PERF_TYPE_HARDWARE:
	case PERF_TYPE_SOFTWARE:
	case PERF_TYPE_HW_CACHE:
		generic_event__print_name(attr->type, config, out);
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
