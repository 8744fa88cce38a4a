/* Counts the samples in one runtime that lack its functions, and says why. Zeroed, it is empty. */
#pragma once

#include "util/base/error.h"
#include "util/runtime/runtime_file.h"

enum shortfall_cause {
	SHORTFALL_NONE,
	SHORTFALL_VERSION,
	SHORTFALL_FORBIDDEN,
	SHORTFALL_UNMATCHED, /* Python was read from outside */
	SHORTFALL_TOO_LATE,
	SHORTFALL_CAUSES,
};

struct shortfall {
	uint64_t samples[SHORTFALL_CAUSES];
	uint32_t version; /* with SHORTFALL_VERSION: Python's minor one */
	bool is_free_threaded;
};

/* NULL if there is little to say. Empties it. */
struct error *shortfall__conclude(struct shortfall *shortfall, enum runtime_kind kind,
				  bool however_few);
