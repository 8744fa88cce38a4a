/* report -D: every record as bytes and as text, and then the counts of --stats. */
#pragma once

#include "util/session/session.h"

/* Reads the session to its end and concludes it. */
MUST_CHECK struct error *dump__print(struct session *session, struct output *out);
