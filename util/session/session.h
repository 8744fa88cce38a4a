/*
 * A recording that is being read: its reader, the machine that it describes, and the objects that
 * ran there. Read it on all cores through workers.h, or on this thread in a plain loop:
 *
 *	while (!(error = session__next(session, &item)) && item.kind != SESSION_END)
 */
#pragma once

#include "util/session/observed_time.h"
#include "util/session/sequencer.h"
#include "util/session/succession.h"
#include "util/session/weights.h"

enum { MAX_JOBS = 256 };

struct session_options {
	struct reader_options reader;
	const struct text_list *series; /* if set, these files and directories are read instead */
	const char *time; /* as for --time, or NULL; needed only to open it */
	struct symbol_options symbols;
	struct stack_options stacks;
	struct stack_rule_options rules;
	const char *switch_on, *switch_off; /* events, between which samples count; or NULL */
	bool shows_switches;
	bool weighs_accesses; /* a sample's weight is its period */
	bool full_source_paths;
	uint64_t jobs; /* threads to read with; 0 chooses by the CPUs and the size of the file */
	bool no_frames; /* the instruction pointer is of no interest: its frame is ID_NONE */
	bool keep_exited_threads, keeps_thread_counts;
	uint64_t time_quantum; /* the step of the 'time' attribute; 0 means 100 ms */
	enum cpu_view cpu_view;
	bool gives_runs; /* the off-CPU event also has samples of the time between waits */
	bool latency; /* divide each period by the number of threads that were running */
	bool merges_cores; /* the events of a hybrid CPU's kinds of core are given as one */
	bool full_paths; /* the 'dso' attribute gives whole paths */
};

struct session_totals {
	uint64_t samples; /* sample records */
	uint64_t lost_records, lost_chunks; /* ring overflows: PERF_RECORD_LOST */
	uint64_t lost_samples; /* PERF_RECORD_LOST_SAMPLES, but for those that a filter dropped */
	uint64_t throttles;
	uint64_t unknown_records, unknown_ids;
	uint64_t aux_bytes; /* hardware trace, which is not decoded */
	uint64_t broken_sleeps; /* off-CPU samples whose switch-in was lost */
	uint64_t unfinished_callchains; /* whose deferred user half never came */
	uint64_t first_time, last_time; /* of the samples */
};

/* Recent recorders count the same overflow both ways. */
static inline uint64_t session_totals__lost(const struct session_totals *totals)
{
	return MAX(totals->lost_records, totals->lost_samples);
}

/* Something that the recorder wants every reader to know. */
struct caveat {
	const struct name *warning, *hint;
	uint32_t topics; /* 0 if it concerns all */
};

/* A part of what an event had counted for a thread when that ended. */
struct thread_count {
	struct task_ids ids;
	uint32_t event;
	uint64_t value;
};

struct session {
	struct session_options options;
	const struct log *log;
	const struct recording *recording; /* of a series, the merged one */
	struct series *series; /* or NULL */
	char *name; /* for messages */
	struct time_base time_base;
	struct time_ranges times;
	bool splits_sleeps; /* at each step of the attribute 'time' */
	bool tells_states; /* so a sleep is also split wherever its state changes */
	bool skips_other_times, reads_on_thread, has_used_wall_clock, has_hinted_at_runtime;
	uint32_t topics; /* enum caveat_topic: those that were asked about */
	const struct name *unknown;

	/* Of the file that is being read. They change only while no worker runs. */
	struct reader *reader;
	uint32_t file_number;
	const struct name *host;
	const struct wall_clock *clock; /* which may have no points */
	int32_t zone; /* the reader's at that time, in seconds east of UTC */

	struct names names;
	struct dso_table *dsos;
	struct source_table *sources;
	struct tracepoints *tracepoints;
	struct weights weights;
	struct stack_rules rules;

	/* While workers run, these are the sequencer's. */
	struct sequencer sequencer;
	struct machine machine;
	struct session_totals totals;
	VECTOR(struct caveat) caveats;
	struct succession succession;
	bool is_switched_off;
	VECTOR(struct thread_count) thread_counts;
	struct observed_time observed;

	/* These are the calling thread's. The frames of a tally are among this resolver's. */
	struct resolver resolver;
	struct chunk chunk;
	struct damage damage;
	size_t weight_after_sweep; /* see upkeep.h */
};

MUST_CHECK struct error *session__open(const struct session_options *options, const struct log *log,
				       struct session **opened);
/* One without a reader, for a recording that is being made: the caller applies the records, and
 * keeps it up. */
MUST_CHECK struct error *session__over(const struct recording *recording, const struct log *log,
				       struct session **made);
void session__delete(struct session *session);
DEFINE_OWNED(session)

/* After an error, such as damaged data, what came before is still good: show it, then fail. */
MUST_CHECK struct error *session__next(struct session *session, struct session_item *item);

/*
 * Both before the first record is read. After the first, samples outside 'time' may not come at
 * all, unless others depend on them.
 */
void session__skip_other_times(struct session *session);
void session__read_on_thread(struct session *session);

/* Fails unless samples have a time of day. */
MUST_CHECK struct error *session__require_wall_clock(struct session *session);

static inline uint64_t session__time_quantum(const struct session *session)
{
	return session->options.time_quantum ?: 100 * NSEC_PER_MSEC;
}

/* How far a time is into its step of the attribute 'time'. In a series, a day begins at midnight.
 */
static inline uint64_t session__time_into_quantum(const struct session *session, uint64_t time)
{
	return ((session->series ? wall_clock__of(session->clock, time) : time) +
		(int64_t)session->zone * (int64_t)NSEC_PER_SEC) %
	       session__time_quantum(session);
}

/* How many threads to read with. A pipe gets one. */
uint32_t session__jobs(const struct session *session);

/* The recording's name for an event, escaped. */
const struct name *session__event_name(struct session *session, const struct recorded_event *event);

/*
 * Call at the end. Warns of all that was lost, cut or skipped, with the remedy, and fails if
 * records were malformed.
 */
MUST_CHECK struct error *session__conclude(struct session *session);
/* Part of that, for the file in hand. */
MUST_CHECK struct error *session__conclude_file(struct session *session);
