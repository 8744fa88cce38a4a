/* Tells which files left samples without a symbol, with their share and the reason. */
#pragma once

#include "util/hist/tally.h"

/* Counts the entries that pass 'filter', which may be NULL. Says nothing if all have symbols. */
void unresolved__warn(const struct tally *tally, struct filter *filter, const struct log *log);
/* Only the part of that which says how to see the functions of an interpreter or a JIT. */
void unresolved__hint_at_runtime(const struct tally *tally);
