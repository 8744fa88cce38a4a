/*
 * The closing step of a recording. It reads the file back, and gathers the build-ids and symbols of
 * all that its samples, stacks and branches hit, so that it gives the same names anywhere.
 */
#pragma once

#include "util/capture/plan/settings.h"
#include "util/session/session.h"
#include "util/symbol/preserve.h"

struct dso_hits {
	struct dso *dso; /* NULL if it was not hit */
	struct symbol_vector symbols;
	bool has_misses;
};

DEFINE_VECTOR(dso_hits_vector, struct dso_hits);

/* The functions of all frames, by dso id. */
void dso_hits_vector__gather(struct dso_hits_vector *all, struct frames *frames);
void dso_hits_vector__deinit(struct dso_hits_vector *all);

/*
 * Sets FEATURE_BUILD_ID and FEATURE_EMBEDDED_SYMBOLS in 'into' from the flushed file at 'path', and
 * copies the binaries to the build-id cache unless the settings say otherwise. Shows progress on a
 * terminal.
 */
MUST_CHECK struct error *embed__run(const char *path, const struct output_settings *settings,
				    const struct log *log, struct recording *into);
