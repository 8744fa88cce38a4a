/* Finds, from outside, the running threads that have stayed in one system call since the last look.
 */
#pragma once

#include "util/trace/calls.h"

/* Starts out zeroed. */
struct stuck_calls {
	struct id_map switches_by_tid; /* doubled, and 1 more once the call has been given */
	struct id_map earlier;
	struct call call;
	char texts[CALL_ARGUMENTS][LONGEST_CALL_TEXT];
};

void stuck_calls__deinit(struct stuck_calls *stuck);
/* A look is this, and then the next for each thread. */
void stuck_calls__begin(struct stuck_calls *stuck);
/* NULL unless it is stuck, and that is news. */
const struct call *stuck_calls__look(struct stuck_calls *stuck, struct call_types *types,
				     pid_t tid);
