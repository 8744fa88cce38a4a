/* report --tasks and --mmaps: the tree of threads, and what each had mapped at the end. */
#pragma once

#include "util/session/session.h"

/* Reads the session to its end and concludes it. Open it with keep_exited_threads. */
MUST_CHECK struct error *tasks__print(struct session *session, bool with_mappings,
				      struct output *out);
