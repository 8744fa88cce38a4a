/* How large the rings are: enough for a tenth of a second, within what may be locked. */
#pragma once

#include "util/capture/plan/plan.h"
#include "util/capture/rings/drain.h"

struct memory_budget {
	uint64_t lockable; /* see limits__lockable_bytes() */
	uint64_t installed;
};

struct memory_budget memory_budget__of_this_process(void);

/*
 * For events that are configured but not yet open. Where the rings must be smaller than
 * "--call-graph unwind" needs, it makes those events copy less of the stack.
 */
MUST_CHECK struct error *ring_sizing__plan(struct capture_plan *plan, struct memory_budget budget,
					   struct drain_options *rings);
