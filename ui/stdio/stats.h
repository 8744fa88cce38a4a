/* report --stats: how many records of each type, and how many samples of each event. */
#pragma once

#include "util/session/session.h"

/*
 * Reads the session to its end, prints the counts and concludes the session. It needs neither
 * frames nor time order. Where the data is damaged it prints what came before, and then fails.
 */
MUST_CHECK struct error *stats__print(struct session *session, bool skip_empty, struct output *out);
