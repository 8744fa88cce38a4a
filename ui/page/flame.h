/*
 * Stacks of functions with their weights: what a flame graph draws and folded text lists. It keeps
 * names of its own, so that it can hold a second recording to compare with, and outlive both.
 */
#pragma once

#include "ui/export/profile.h"
#include "util/hist/comparison.h"
#include "util/hist/matcher.h"

enum flame_kind {
	FLAME_USER,
	FLAME_INLINED,
	FLAME_JIT,
	FLAME_KERNEL,
	FLAME_UNRESOLVED,
	FLAME_GROUP, /* not code: the command, process, user or cgroup at the root of a stack */
	FLAME_KIND_COUNT,
};

enum flame_grouping {
	GROUP_BY_NONE,
	GROUP_BY_COMM,
	GROUP_BY_PROCESS,
	GROUP_BY_THREAD,
	GROUP_BY_USER,
	GROUP_BY_CGROUP,
	GROUP_BY_CONTAINER,
	GROUP_BY_HOST,
	GROUP_BY_CMDLINE,
	GROUPING_COUNT,
};

enum flame_side { FLAME_AFTER, FLAME_BEFORE, FLAME_SIDE_COUNT };

/* The text of a box. */
struct flame_label {
	const struct name *name;
	const struct name *object; /* empty if there is none */
	enum flame_kind kind;
};

struct flame_event {
	const struct name *name;
	uint32_t type;
	uint64_t config;
	uint64_t interval; /* the nanoseconds that a sample stands for, if it was taken at a
			      frequency */
	bool counts_time, is_off_cpu;
};

struct flame_context {
	uint32_t event;
	uint32_t groups[GROUPING_COUNT]; /* labels; 0 for a grouping that is not on offer */
	/* These two are kept only with moments. */
	int32_t pid, tid;
	uint32_t state; /* enum wait_state */
	uint32_t waker, awaited; /* the ids of names, which are empty where nothing is known */
};

struct flame_row {
	uint32_t context, stack;
	struct amount weights[FLAME_SIDE_COUNT];
};

/* Labels, the root's first. */
struct label_path {
	const uint32_t *labels;
	uint32_t depth;
};

/* Starts out zeroed but for the first two members. */
struct flame {
	bool by_name; /* functions of one name are the same, whatever their object and kind */
	uint32_t groupings; /* a bit for each that is on offer */
	bool has_baseline;
	VECTOR(struct flame_event) events; /* by the index in the first recording */
	VECTOR(struct flame_label) labels;
	VECTOR(struct flame_row) rows;
	struct moments moments; /* if the profile has them; an entry is a row */
	bool has_wall_times;
	struct names names;
	struct intern_table label_keys, contexts, stacks;
	struct id_map row_by_key;
};

void flame__deinit(struct flame *flame);

const char *flame_grouping__name(enum flame_grouping grouping);
const struct attribute *flame_grouping__attribute(enum flame_grouping grouping);
/* In any letter case; "pid" and "tid" are accepted too. */
MUST_CHECK struct error *flame_grouping__parse(const char *text, enum flame_grouping *grouping);

/*
 * Counts an open profile by the groupings on offer. Those that the recording lacks are dropped, but
 * it must have 'needed'.
 */
MUST_CHECK struct error *flame__count(struct flame *flame, struct profile *profile,
				      enum flame_grouping needed);
/* Takes a profile that was counted so, and with it an earlier one to compare with, or NULL. */
void flame__fill(struct flame *flame, struct profile *profile, const struct profile *baseline);

static inline const struct flame_context *flame__context(const struct flame *flame, uint32_t id)
{
	return intern_table__key(&flame->contexts, id).bytes;
}

static inline struct label_path label_path__get(const struct intern_table *table, uint32_t id)
{
	const struct intern_key key = intern_table__key(table, id);

	return (struct label_path){ key.bytes, key.size / sizeof(uint32_t) };
}

/* How many labels two paths share at the root. */
static inline uint32_t label_path__shared(struct label_path left, struct label_path right)
{
	uint32_t depth = 0;

	while (depth < left.depth && depth < right.depth &&
	       left.labels[depth] == right.labels[depth])
		depth++;
	return depth;
}

/* Orders the moments by context, and then by time. Gives where each context's begin, and the end.
 */
void flame__sort_moments(struct flame *flame, struct u32_vector *starts);

/* The sum of one event's rows. */
struct amount flame__total(const struct flame *flame, uint32_t event, enum flame_side side);

/* "1.25 s" or "310 ms" for a time, otherwise "1.25 M events". */
void flame_event__print_amount(const struct flame_event *event, uint64_t period,
			       struct output *out);
