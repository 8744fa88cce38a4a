/* A recorder that runs on a thread of its own, and the session that reads it as it records. */
#pragma once

#include "util/capture/recorder.h"
#include "util/session/session.h"

struct live_stream;

/*
 * Returns once recording has begun. The job's output settings and the options' reader are replaced
 * by the pipe between the two. What the job points to must outlive the stream.
 */
MUST_CHECK struct error *live_stream__open(const struct recorder_job *job,
					   const struct session_options *options,
					   struct live_stream **opened);
void live_stream__delete(struct live_stream *stream);
DEFINE_OWNED(live_stream)

/* It says SESSION_WAIT rather than block: then poll the descriptor. */
struct session *live_stream__session(const struct live_stream *stream);
int live_stream__fd(const struct live_stream *stream);

/* The session then ends, once it has read all that was recorded. */
void live_stream__finish(const struct live_stream *stream);
/* Stops the recorder, if it still runs, and gives its error. The session must not be read again. */
MUST_CHECK struct error *live_stream__stop(struct live_stream *stream);
