#include "util/capture/live_stream.h"

#include "util/base/helper_thread.h"

#include <errno.h>
#include <fcntl.h>

/* The most that an ordinary user may ask for, by default. */
enum { PIPE_SIZE = 1 << 20 };

struct live_stream {
	struct recorder_settings settings;
	struct recorder_job job;
	struct recorder *recorder;
	struct session *session;
	int read_end;

	pthread_t thread;
	bool is_running;
	/* While the thread runs, these two belong to it. */
	int write_end;
	struct error *failure;
};

static void close_end(int *end)
{
	close_descriptor(end);
	*end = -1;
}

static void *record(void *argument)
{
	struct live_stream *stream = argument;

	stream->failure = recorder__run(stream->recorder);
	close_end(&stream->write_end);
	return NULL;
}

static struct error *start_recorder(struct live_stream *stream)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0)
		return error__errno(errno, "cannot make a pipe");
	stream->read_end = ends[0];
	stream->write_end = ends[1];
	/* A smaller pipe only means more wake-ups. */
	fcntl(stream->write_end, F_SETPIPE_SZ, PIPE_SIZE);
	stream->settings.output = (struct output_settings){
		.use_fd = true,
		.fd = stream->write_end,
		.no_cache = true,
	};
	TRY(recorder__new(&stream->job, &stream->recorder));
	stream->is_running = helper_thread__start(&stream->thread, record, stream);
	return stream->is_running ? NULL : error__new("cannot start a thread for the recorder");
}

struct error *live_stream__open(const struct recorder_job *job,
				const struct session_options *options, struct live_stream **opened)
{
	OWNED(live_stream) stream = xmalloc(sizeof(*stream));
	struct session_options reading = *options;

	*stream = (struct live_stream){ *job->settings, *job, .read_end = -1, .write_end = -1 };
	stream->job.settings = &stream->settings;
	TRY(start_recorder(stream));
	reading.reader = (struct reader_options){
		.path = "live samples",
		.use_fd = true,
		.fd = stream->read_end,
	};
	reading.symbols.live = reading.symbols.is_swept = true;

	struct error *error = session__open(&reading, job->log, &stream->session);

	/* If the stream broke off, it is the recorder that knows why. */
	if (error)
		return error__first(live_stream__stop(stream), error);
	fcntl(stream->read_end, F_SETFL, O_NONBLOCK);
	*opened = STEAL(stream);
	return NULL;
}

void live_stream__finish(const struct live_stream *stream)
{
	recorder__stop(stream->recorder);
}

struct error *live_stream__stop(struct live_stream *stream)
{
	char unwanted[BUFSIZ];

	if (!stream->is_running)
		return NULL;
	recorder__stop(stream->recorder);
	fcntl(stream->read_end, F_SETFL, 0);
	while (TEMP_FAILURE_RETRY(read(stream->read_end, unwanted, sizeof(unwanted))) > 0)
		continue;
	pthread_join(stream->thread, NULL);
	stream->is_running = false;
	return STEAL(stream->failure);
}

void live_stream__delete(struct live_stream *stream)
{
	if (!stream)
		return;
	error__delete(live_stream__stop(stream));
	session__delete(stream->session);
	recorder__delete(stream->recorder);
	close_end(&stream->read_end);
	close_end(&stream->write_end);
	free(stream);
}

struct session *live_stream__session(const struct live_stream *stream)
{
	return stream->session;
}

int live_stream__fd(const struct live_stream *stream)
{
	return stream->read_end;
}
