/* What an account comes to: its waits added up by cause, the one that matters most, and deadlocks.
 */
#pragma once

#include "util/wait/account.h"

/* Waits of one group and state. Of each word of the key, it has the one with the most time. */
struct cause {
	struct wait_key key;
	uint32_t group;
	uint64_t time, count, longest;
	uint64_t awaited_time; /* with that one */
	uint32_t awaited_count; /* how many there are */
	uint64_t function_time;
};

DEFINE_VECTOR(causes, struct cause);

enum cause_grain {
	BY_STATE,
	BY_PLACE, /* or, for a wait for a CPU, by who had that */
	BY_STACK, /* and by what was waited for */
};

/* Fills an empty list, the weightiest first. Threads that are apart come last. */
void account__list_causes(const struct account *account, enum cause_grain grain,
			  struct causes *causes);

/* False if nothing was counted. */
bool account__find_main_cause(const struct account *account, struct cause *cause);

/* Appends the indexes of threads that each wait for a mutex of the next; ID_NONE ends each cycle.
 */
void account__find_deadlocks(const struct account *account, struct u32_vector *cycles);
