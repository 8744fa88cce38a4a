/* How a session takes up a file, and gets from one of a series to the next. */
#pragma once

#include "util/session/series.h"

struct session;

/* Starts out zeroed. */
struct succession {
	const struct series_file *file; /* the one in hand */
	struct reader *next; /* opened once that has ended */
	VECTOR(struct recording *) ended_boots; /* the last recording of each, for its dsos */
	uint64_t bytes_done;
	struct time_span
		sampled; /* by the wall clock and within --time, in the files that have ended */
};

void succession__deinit(struct succession *succession);

/* For the session's reader, which has just been opened. */
void session__take_up_file(struct session *session);
/* All its records are out. Says whether another follows. In a series, a failure is only a warning.
 */
bool session__end_file(struct session *session, struct error **failure);
/* Then, once no chunk is under way. */
void session__begin_next_file(struct session *session);
