/* The sentences of "perf why". Names in them are as recorded, and are yet to be escaped. */
#pragma once

#include "util/wait/causes.h"

/* One line, without its end. */
void finding__write(const struct account *account, struct output *out);

/* "janitor in compact_cache". Nothing if no waker is known. */
void waker__write(const struct account *account, const struct wait_key *key, struct output *out);
/* The name of a mutex's owner; or NULL. */
const char *owner__name(const struct account *account, const struct wait_key *key);

/* Lines that say which figures are estimates. */
void estimates__write(const struct account *account, struct output *out);
