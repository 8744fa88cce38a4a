/* "perf data convert --to-json": one object with the header and all samples, in upstream's form. */
#pragma once

#include "util/resolve/filter.h"
#include "util/session/session.h"

MUST_CHECK struct error *upstream_json__write(struct session *session, struct filter *filter,
					      struct output *out);
