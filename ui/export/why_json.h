/* All of "perf why" as one JSON object. With stalls, those are its waits. */
#pragma once

#include "util/wait/account.h"

void why__write_json(const struct account *account, struct output *out);
