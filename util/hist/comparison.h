/* The rows of one event in several recordings, matched up and ordered by how they changed. */
#pragma once

#include "util/hist/hists.h"
#include "util/hist/matcher.h"

enum comparison_method {
	COMPARE_DELTA_SIZE, /* the change of share, the largest first whatever its sign */
	COMPARE_DELTA,
	COMPARE_RATIO,
	COMPARE_WEIGHTED,
	COMPARE_ABSOLUTE, /* the change of period */
};

struct comparison_options {
	enum comparison_method method;
	int64_t baseline_weight, weight; /* for COMPARE_WEIGHTED */
	uint32_t order; /* the side whose change orders the rows; 0 for the baseline's share */
	bool baseline_only;
	uint32_t base_runs; /* if not 0, the recordings are so many runs of one side, and then those
			       of another */
};

struct amount {
	uint64_t samples, period;
};

static inline void amount__add(struct amount *sum, struct amount more)
{
	sum->samples += more.samples;
	sum->period += more.period;
}

struct compared_side {
	const struct hist_row *row; /* the heaviest that was merged here; NULL if there is none */
	struct amount amount; /* of several runs, the mean without the outermost fifths */
	uint32_t runs; /* that are in that mean */
	double squares; /* of their deviations, with the outermost moved in to the others */
};

struct compared_row {
	double rank;
	uint32_t arrival, visit;
	struct compared_side sides[];
};

/* A row's keys are shown as the first side that has it spells them. */
static inline const struct hist_row *compared_row__spelling(const struct compared_row *row)
{
	const struct compared_side *side = row->sides;

	while (!side->row)
		side++;
	return side->row;
}

struct comparison {
	struct comparison_options options;
	VECTOR(const struct hists *)
	sides; /* the baseline first; NULL where the event is missing */
	VECTOR(struct compared_row *) rows;
	struct compared_row *total, *shown; /* what is 100%, and what passed the filters */
	struct arena arena;
};

/*
 * Compares a histogram of views[0] with that of the same event in each other view. The views have
 * the same keys and no groups, and are the matcher's sides. False if no other has the event.
 */
bool comparison__init(struct comparison *comparison, const struct hists *baseline,
		      struct hist_view *const *views, struct matcher *matcher,
		      const struct comparison_options *options);
void comparison__deinit(struct comparison *comparison);

static inline struct amount comparison__total(const struct comparison *comparison, uint32_t side)
{
	return comparison->total->sides[side].amount;
}

double comparison__share(const struct comparison *comparison, const struct compared_row *row,
			 uint32_t side);
/* The method's figure for a side after the baseline; NAN where it has none. */
double comparison__change(const struct comparison *comparison, const struct compared_row *row,
			  uint32_t side);

/*
 * Whether noise is unlikely to explain a side's change, if it is the largest of so many. With
 * enough runs that is judged by their spread, and otherwise by the number of samples.
 */
bool compared_row__exceeds_noise(const struct compared_row *row, uint32_t side, size_t changes);
static inline bool compared_row__has_spread(const struct compared_row *row, uint32_t side)
{
	return row->sides[0].runs + row->sides[side].runs >= 4;
}

/* Two runs differ by a few percent in ways that more samples do not average out. */
#define LEAST_RELATIVE_CHANGE 0.05

/* How many standard deviations sampling is unlikely to move any of so many figures by. */
double noise__deviations(size_t changes);
/* Whether sampling is unlikely to explain a change, if it is the largest of so many. */
bool amount__exceeds_noise(struct amount before, struct amount after, size_t changes);
