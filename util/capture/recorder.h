/*
 * The recorder: opens events on a target and writes what they yield, in time order, to a file or as
 * a pipe-mode stream. A stream's header ends with RECORD_FINISHED_INIT, and its rounds are ended so
 * that a reader has each record within a third of a second, even if nothing follows it.
 */
#pragma once

#include "util/capture/plan/settings.h"
#include "util/event/evlist.h"
#include "util/event/target.h"
#include "util/event/workload.h"

struct recorder;

/* All of it must outlive the recorder. */
struct recorder_job {
	const struct recorder_settings *settings;
	struct evlist *evlist; /* not empty, and not yet open */
	const struct target *target; /* resolved */
	struct workload *workload; /* still held, or NULL; the recording ends when it exits */
	const struct log *log;
};

struct recorder_totals {
	uint64_t samples; /* written, to all files */
	uint64_t samples_seen, lost_samples; /* before any filtering by the recorder */
	/* As the output fell behind: some of the lost samples, and stacks copied only in part. */
	uint64_t samples_given_up, stacks_given_up;
	uint64_t ring_size;
	bool rings_had_room; /* always, so none overflowed */
	uint64_t wakeups;
	uint64_t file_samples; /* of the last file */
	const char *path; /* of the last file; NULL for a stream */
	uint64_t file_size; /* of the last file, or of the stream */
	uint64_t bytes_before_compression, bytes_after_compression;
};

/* Opens the events and their rings. Nothing is enabled, and no file is touched. */
MUST_CHECK struct error *recorder__new(const struct recorder_job *job, struct recorder **recorder);
void recorder__delete(struct recorder *recorder);
DEFINE_OWNED(recorder)

/*
 * Releases the workload and records, on any one thread, until the recorder is stopped or the
 * workload or the tasks of the target have exited. The workload is neither stopped nor waited for.
 * A stream whose reader has gone is an error with code EPIPE, if SIGPIPE is blocked or handled.
 */
MUST_CHECK struct error *recorder__run(struct recorder *recorder);

/*
 * Both are safe from any thread and from a signal handler, and return at once. Keep reading a
 * stream, or close it, until recorder__run() has returned.
 */
void recorder__stop(struct recorder *recorder);
void recorder__switch_output(struct recorder *recorder);

/* Once recorder__run() has returned. */
struct recorder_totals recorder__totals(const struct recorder *recorder);
