/* The screen of "perf why", and its list of stalls. */
#pragma once

#include "util/wait/account.h"

/* Unless it shows all, it leaves out what would not fit a screen, and says so. */
void why__print(const struct account *account, bool shows_all, struct output *out);
void why__print_stalls(const struct account *account, struct output *out);

/* Waits for work by threads that do nothing else are no stalls. */
static inline bool stall__is_listed(const struct stall *stall, const struct account *account)
{
	return !(account->threads.items[stall->key.thread].is_apart && stall->key.is_for_work);
}
