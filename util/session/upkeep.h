/*
 * Keeps a session that follows a running machine within bounds, so that what it holds follows what
 * is alive. Its options must say 'symbols.is_swept', and no worker may run.
 */
#pragma once

#include "util/session/session.h"

/* Call it several times a second: closes the files of programs that have ended. */
void session__let_go(struct session *session);

/* Whether so much has come since the last sweep that another is worth its time. */
bool session__needs_sweep(const struct session *session);

/*
 * Frees the dsos that nothing maps, all names that the session itself does not hold, and all
 * frames, but for those that the caller has marked. 'frames' is by frame_id, and marks with any
 * value but 0; those are replaced by their new ids. No sample may be in hand.
 */
void session__sweep(struct session *session, struct u32_vector *frames);
