/* The objects of a recording with their build-ids, in order of path: perf buildid-list. */
#pragma once

#include "util/session/session.h"

/*
 * Lists what the build-id section holds. With 'hits_only', or without that section, it reads the
 * session and lists the objects that samples or their stacks fell in.
 */
MUST_CHECK struct error *build_id_list__print(struct session *session, bool hits_only,
					      struct output *out);
