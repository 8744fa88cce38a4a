/*
 * The first stage of a profile: samples counted into distinct entries. An entry is a context (the
 * event and the attributes that were asked for), a frame and, if asked for, a stack. Memory
 * follows the number of entries. Views are derived afterwards: see
 * hists.h, or walk 'entries' directly.
 */
#pragma once

#include "util/hist/moments.h"
#include "util/hist/pair_map.h"
#include "util/resolve/filter.h"

/*
 * For a view that tells apart no more than functions. That is by address all the same if the filter
 * may spare the loading of symbols, or if what names them may come later in the stream.
 */
enum frame_grain tally__function_grain(const struct session *session, const struct filter *filter);

/* Those of the table, and the fields of tracepoints among the sort keys. */
enum { TALLY_MAX_ATTRIBUTES = ATTRIBUTE_COUNT + 64 };

/* A zeroed set of options counts by event and frame. */
struct tally_options {
	VECTOR(const struct attribute *) attributes; /* use tally_options__add() */
	bool stacks;
	bool branches; /* count each taken branch once, in place of its sample */
	bool counts_cpus; /* see 'is_at_rest' */
	size_t spare_moments; /* to keep them at all: see moments__thin(); not for branches or a
				 live tally */
	enum frame_grain grain; /* GRAIN_OBJECT is not for stacks or branches */
};

void tally_options__deinit(struct tally_options *options);
/* Keeps samples apart that differ in an attribute. Those of the frame are always kept apart. */
void tally_options__add(struct tally_options *options, const struct attribute *attribute);
/* Adds what filter__matches() needs, so that it can be asked about entries. */
void tally_options__add_filter(struct tally_options *options, const struct filter *filter);

struct branch_traits {
	uint16_t cycles;
	uint8_t flags; /* enum branch_flag */
};

enum branch_flag {
	BRANCH_MISPREDICTED = 1,
	BRANCH_PREDICTED = 2,
	BRANCH_IN_TRANSACTION = 4,
	BRANCH_ABORTS = 8,
};

struct tally_context {
	struct resolved_sample sample; /* the first that was counted, without fields or task */
	struct branch_traits branch;
	uint32_t thread_serial; /* counting by tid also keeps apart threads that had the same one */
	bool is_at_rest; /* it keeps no CPU busy: it is the idle task's, or has decayed */
};

#define CONTEXT_AT_REST (1ULL << 63) /* in the first word of its key */

struct tally_entry {
	uint32_t context;
	uint32_t path; /* the frame; with stacks or branches, a list that starts with it */
	uint64_t samples;
	uint64_t period;
};

/* A zeroed set is empty. */
struct tally_contexts {
	VECTOR(struct tally_context) all;
	/* Of each: its event and branch traits in one word, each attribute, then maybe its thread.
	 */
	struct intern_table keys;
};

void tally_contexts__deinit(struct tally_contexts *contexts);
uint32_t tally_contexts__copy(struct tally_contexts *to, const struct tally_contexts *from,
			      uint32_t context);

struct tally {
	struct session *session;
	struct tally_options options;
	bool by_thread;
	bool context_varies; /* even within one thread */
	uint64_t interval; /* if it is live: the nanoseconds that its latest samples are of */

	/* Workers read the above while these are written. */
	char apart[CACHE_LINE_SIZE];
	struct tally_contexts contexts;
	VECTOR(struct tally_entry) entries; /* in order of arrival */
	struct intern_table paths;
	struct pair_map entry_by_path; /* and by context */
	struct moments moments;
};

/* The options are copied. The session must outlive the tally. */
void tally__init(struct tally *tally, struct session *session, const struct tally_options *options);
/* Accepts a zeroed tally. */
void tally__deinit(struct tally *tally);

/* Its context and path are the tally's. Returns its index. See tally_batch.h for counting samples.
 */
uint32_t tally__count_entry(struct tally *tally, const struct tally_entry *addition);

/*
 * Embed one to hear how far reading has come; 'total' is 0 in a pipe. It must not look at the
 * tally. An error ends the reading.
 */
struct tally_observer {
	struct error *(*advance)(struct tally_observer *observer, uint64_t done, uint64_t total);
};

/*
 * Counts the rest of a session's samples that pass filter__in_range(). 'filter' and 'observer' may
 * be NULL. After an error, what was counted is still good.
 */
MUST_CHECK struct error *tally__read(struct tally *tally, struct filter *filter,
				     struct tally_observer *observer);

/* Frees what only counting needs. From then on the entries may be changed or dropped. */
void tally__finish(struct tally *tally);

/* Adds all entries of a tally that has the same options and session. */
void tally__merge(struct tally *to, const struct tally *from);

/*
 * Both renumber entries and contexts, so views made earlier must not be asked for call trees again.
 * Decay takes an eighth off every entry, and frees those with nothing left.
 */
void tally__decay(struct tally *tally);
void tally__zero(struct tally *tally);
/* So does this: session__sweep(), for the only tally of its session that is not empty. */
void tally__sweep(struct tally *tally);

static inline bool tally__has_paths(const struct tally *tally)
{
	return tally->options.stacks || tally->options.branches;
}

/* Valid until the tally decays or is zeroed. */
struct tally_path {
	frame_id frame; /* of the instruction pointer, or the source of a branch */
	const frame_id *stack; /* leaf first, as resolver__stack() gave it; or a branch's target */
	uint32_t depth;
};

static inline struct tally_path tally__path(const struct tally *tally,
					    const struct tally_entry *entry)
{
	if (!tally__has_paths(tally))
		return (struct tally_path){ .frame = entry->path };

	const struct intern_key key = intern_table__key(&tally->paths, entry->path);
	const frame_id *frames = key.bytes;

	return (struct tally_path){ frames[0], frames + 1, key.size / sizeof(frame_id) - 1 };
}

/* A sample that stands for the entry, in all that it was counted by: fit for filter__matches(). */
struct resolved_sample tally__sample(const struct tally *tally, const struct tally_entry *entry);

/* An attribute's value in a context at a frame. It is one of the frame's, or was asked for. */
uint64_t tally__value(const struct tally *tally, const struct attribute *attribute,
		      uint32_t context, frame_id frame);
