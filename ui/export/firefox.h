/* A profile for the Firefox Profiler, in version 27 of the Gecko format. */
#pragma once

#include "ui/page/flame.h"

/* The flame has every moment, and the groupings by process and thread. Waits become markers. */
void firefox__write(struct flame *flame, uint32_t event, const struct session *session,
		    struct output *out);
