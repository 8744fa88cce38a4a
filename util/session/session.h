/*
 * The one road for every sample: a session pulls ordered records from a reader, keeps the machine
 * up to date, and hands out resolved samples.
 *
 *	while (!(error = session__next(session, &item)) && item.kind != SESSION_END)
 */
#pragma once

#include "util/data/read/reader.h"
#include "util/resolve/stack.h"

/*
 * A sample with the facts that it can be counted by. All but 'fields' and 'thread' stay valid for
 * the session's life, so a copy with those two set to NULL can stand for many samples.
 */
struct resolved_sample {
	const struct recorded_event *event;
	uint64_t time;
	uint64_t period;
	int32_t pid, tid;
	uint32_t cpu; /* or NO_CPU */
	uint32_t uid; /* or NO_UID */
	const struct name *comm;
	const struct name *cgroup; /* its path; NULL if the event does not sample it */
	frame_id frame; /* of the instruction pointer; ID_NONE with session_options.no_frames */
	bool is_idle; /* then it is nobody's load, whatever the kernel says of its cgroup */
	const struct sample *fields;
	struct thread *thread;
};

struct session_item {
	enum {
		SESSION_SAMPLE, /* with PERF_SAMPLE_READ, one for each counter that moved */
		SESSION_RECORD, /* any record that gives no sample, once the machine has seen it */
		SESSION_WAIT, /* a live source may have nothing for now; see READER_WAIT */
		SESSION_END,
	} kind;
	const struct record *record; /* both are valid until the next call */
	const struct resolved_sample *sample;
};

/* What to hand out of a recording that was made with --off-cpu. */
enum cpu_view {
	CPU_VIEW_AS_RECORDED, /* off-CPU time is an event of its own */
	CPU_VIEW_ON,
	CPU_VIEW_OFF,
	CPU_VIEW_BOTH, /* both in nanoseconds, as samples of the first event */
};

struct session_options {
	struct reader_options reader;
	struct symbol_options symbols;
	struct stack_options stacks;
	bool no_frames; /* the instruction pointer is of no interest */
	bool keep_exited_threads;
	uint64_t time_quantum; /* the step of the 'time' attribute; 0 means 100 ms */
	enum cpu_view cpu_view;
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
	uint64_t malformed_records, first_malformed_offset;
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
};

struct session {
	struct session_options options;
	const struct log *log;
	struct reader *reader;
	const struct recording *recording;
	struct names names;
	struct dso_table *dsos;
	struct machine machine;
	struct frames frames;
	struct stack_resolver *stacks;
	struct tracepoints *tracepoints;
	struct session_totals totals;
	uint64_t era; /* from 1; while it stays the same, so does all that the machine knows */
	VECTOR(struct caveat) caveats;
	struct session_state *state;
};

MUST_CHECK struct error *session__open(const struct session_options *options, const struct log *log,
				       struct session **opened);
void session__delete(struct session *session);
DEFINE_OWNED(session)

/* After an error, such as damaged data, what came before is still good: show it, then fail. */
MUST_CHECK struct error *session__next(struct session *session, struct session_item *item);

/*
 * A short cut past session__next() for the samples that it has at hand, which may be none. They are
 * valid until it is called again, and each counts as one that it just gave.
 */
size_t session__take_samples(struct session *session, const struct resolved_sample **samples);

/* The stack of the sample that session__next() just gave. */
static inline struct stack session__stack(struct session *session,
					  const struct resolved_sample *sample)
{
	session->frames.time = sample->time;
	return stack_resolver__resolve(session->stacks, sample->thread, sample->event,
				       sample->fields);
}

/* The frame of any other address of that sample, such as a branch target. */
frame_id session__frame_at(struct session *session, const struct resolved_sample *sample,
			   uint64_t address);

/* Whether the periods of an event's samples are nanoseconds. */
bool session__counts_time(const struct session *session, const struct recorded_event *event);
/* The event that holds the off-CPU time, or NULL. */
const struct recorded_event *session__off_cpu_event(const struct session *session);

/* The event whose name this one's samples are given under: itself, unless cores are merged. */
const struct recorded_event *session__shown_event(const struct session *session,
						  const struct recorded_event *event);
/* For tables by event: if they could be merged, says how. */
void session__offer_merge(const struct session *session);

/* The recording's name for an event, escaped. */
const struct name *session__event_name(struct session *session, const struct recorded_event *event);

/*
 * Call at the end. Warns of all that was lost, cut or skipped, with the remedy, and fails if
 * records were malformed.
 */
MUST_CHECK struct error *session__conclude(struct session *session);
