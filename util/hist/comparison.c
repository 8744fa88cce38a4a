#include "util/hist/comparison.h"

#include "util/base/spread.h"
#include "util/hist/row_map.h"

#include <float.h>
#include <math.h>

/* The chance that a table of two runs of the same work holds any mark at all. */
#define FALSE_ALARM_RATE 0.001
/* The same where a few runs are all that there is to go by, counting either direction. */
#define FALSE_ALARM_RATE_OF_RUNS 0.05

static bool is_same_event(const struct hists *left, const struct hists *right, bool by_name)
{
	const struct recorded_event *ours = left->members.items[0].event;
	const struct recorded_event *theirs = right->members.items[0].event;

	if (by_name)
		return strcmp(session__event_name(left->view->session, ours)->raw,
			      session__event_name(right->view->session, theirs)->raw) == 0;
	/* The numbers of tracepoints and of other PMUs change from one boot to the next. */
	return ours->attr.type != PERF_TYPE_TRACEPOINT && ours->attr.type < PERF_TYPE_MAX &&
	       ours->attr.type == theirs->attr.type && ours->attr.config == theirs->attr.config;
}

static const struct hists *find_event(const struct hist_view *view, const struct hists *baseline,
				      bool by_name)
{
	vector__for_each (hists, &view->hists) {
		if (is_same_event(baseline, hists, by_name))
			return hists;
	}
	return NULL;
}

/* A value that means the same in every recording. */
static uint64_t common_value(struct matcher *matcher, uint32_t side, const struct hist_key *key,
			     const struct hist_row *row)
{
	const uint64_t value = row->values[key->slot];

	if (key->kind == HIST_KEY_THREAD)
		return value >> 32;
	if (key->attribute->is_number)
		return value;
	if (key->attribute->id == ATTRIBUTE_DSO)
		return matcher__object(matcher, side, row->frame)->id;
	if (key->attribute->id == ATTRIBUTE_SYMBOL)
		return matcher__function(matcher, side, row->frame);

	const struct name *name =
		attribute__describe(key->attribute, &row->hists->view->session->resolver, value);

	if (key->attribute->id == ATTRIBUTE_COMM)
		return matcher__command(matcher, side, name)->id;
	return names__add(&matcher->names, name->raw)->id;
}

static struct compared_row *new_row(struct comparison *comparison)
{
	return arena__alloc(&comparison->arena,
			    sizeof(struct compared_row) +
				    comparison->sides.count * sizeof(struct compared_side));
}

static struct compared_row *row_with_id(struct comparison *comparison, uint32_t id)
{
	if (id == comparison->rows.count) {
		vector__push(&comparison->rows, new_row(comparison));
		comparison->rows.items[id]->arrival = id;
	}
	return comparison->rows.items[id];
}

/* One stack may pass through several rows that are one here, such as the parts of a function. */
static void count_with_callees(struct comparison *comparison, uint32_t side,
			       const struct u32_vector *id_by_row)
{
	const struct hists *hists = comparison->sides.items[side];
	const struct hist_view *view = hists->view;
	AUTO_VECTOR struct row_hits hits = {};
	uint32_t visit = 0;

	vector__for_each (row, &comparison->rows) {
		(*row)->sides[side].amount = (struct amount){};
		(*row)->visit = 0;
	}
	vector__for_each (entry, &view->tally->entries) {
		if (row_map__slot(view->index, entry).hists != hists - view->hists.items)
			continue;
		row_map__hits(view->index, entry, &hits);
		visit++;
		vector__for_each (hit, &hits) {
			struct compared_row *row =
				comparison->rows.items[id_by_row->items[hit->row->id]];

			if (row->visit != visit)
				amount__add(&row->sides[side].amount,
					    (struct amount){ entry->samples, entry->period });
			row->visit = visit;
		}
	}
}

static void merge_side(struct comparison *comparison, struct intern_table *keys_seen,
		       struct matcher *matcher, uint32_t side)
{
	const struct hists *hists = comparison->sides.items[side];
	const struct hist_view_options *options = &hists->view->options;
	const struct hist_key_list *keys = &options->keys.distinct;
	const struct hist_member *totals = &hists->members.items[0];
	AUTO_VECTOR struct u32_vector id_by_row = {};
	uint64_t values[HIST_MAX_KEYS];

	comparison->shown->sides[side].amount =
		(struct amount){ totals->shown_samples, totals->shown_period };
	comparison->total->sides[side].amount =
		options->relative ? comparison->shown->sides[side].amount
				  : (struct amount){ totals->samples, totals->period };
	vector__extend(&id_by_row, hists->view->index->rows.count);
	for (const struct hist_row *row = hist_tree__first(&hists->rows); row;
	     row = hist_row__next(row)) {
		for (uint32_t i = 0; i < keys->count; i++)
			values[i] = common_value(matcher, side, &keys->items[i], row);
		id_by_row.items[row->id] =
			intern_table__add(keys_seen, values, keys->count * sizeof(*values));

		struct compared_side *merged =
			&row_with_id(comparison, id_by_row.items[row->id])->sides[side];

		if (!merged->row || row->counts[0].children > merged->row->counts[0].children)
			merged->row = row;
		merged->amount.samples += row->counts[0].samples;
		merged->amount.period += row->counts[0].period;
	}
	if (options->children)
		count_with_callees(comparison, side, &id_by_row);
}

static int compare_periods(const void *left, const void *right)
{
	return COMPARE(((const struct compared_side *)left)->amount.period,
		       ((const struct compared_side *)right)->amount.period);
}

/* A run that the machine held up should neither make a change nor hide one. Sorts the runs. */
static struct compared_side pool(struct compared_side *runs, uint32_t count)
{
	const uint32_t outer = count / 5;
	struct compared_side pooled = { .runs = count - 2 * outer };
	struct spread moved_in = {};

	qsort(runs, count, sizeof(*runs), compare_periods);
	for (uint32_t i = 0; i < count; i++) {
		const uint32_t inner = MIN(MAX(i, outer), count - 1 - outer);

		pooled.row = runs[i].row ?: pooled.row;
		spread__add(&moved_in, (double)runs[inner].amount.period);
		if (inner == i)
			amount__add(&pooled.amount, runs[i].amount);
	}
	pooled.amount.period /= pooled.runs;
	pooled.amount.samples = (pooled.amount.samples + pooled.runs - 1) / pooled.runs;
	pooled.squares = moved_in.squares;
	return pooled;
}

static void pool_row(const struct comparison *comparison, struct compared_row *row)
{
	const uint32_t base_runs = comparison->options.base_runs;

	row->sides[0] = pool(row->sides, base_runs);
	row->sides[1] = pool(row->sides + base_runs, comparison->sides.count - base_runs);
}

static void pool_runs(struct comparison *comparison)
{
	vector__for_each (row, &comparison->rows)
		pool_row(comparison, *row);
	pool_row(comparison, comparison->total);
	pool_row(comparison, comparison->shown);
	comparison->sides.items[1] = comparison->sides.items[comparison->options.base_runs];
	comparison->sides.count = 2;
}

/* Rows without a figure come last. */
static double rank_of(const struct comparison *comparison, const struct compared_row *row)
{
	const struct comparison_options *options = &comparison->options;

	if (options->order == 0)
		return row->sides[0].amount.period;

	const double change = comparison__change(comparison, row, options->order);

	if (isnan(change))
		return row->sides[options->order].row ? -DBL_MAX : -INFINITY;
	return options->method == COMPARE_DELTA_SIZE || options->method == COMPARE_ABSOLUTE
		       ? fabs(change)
		       : change;
}

static int compare_ranks(const void *left_item, const void *right_item)
{
	const struct compared_row *left = *(struct compared_row *const *)left_item;
	const struct compared_row *right = *(struct compared_row *const *)right_item;

	return COMPARE(right->rank, left->rank) ?:
		       COMPARE(right->sides[0].amount.period, left->sides[0].amount.period) ?:
		       COMPARE(left->arrival, right->arrival);
}

bool comparison__init(struct comparison *comparison, const struct hists *baseline,
		      struct hist_view *const *views, struct matcher *matcher,
		      const struct comparison_options *options)
{
	CLEANUP(intern_table__deinit) struct intern_table keys_seen = {};
	bool is_compared = false;

	*comparison = (struct comparison){ *options };
	vector__push(&comparison->sides, baseline);
	for (size_t side = 1; side < matcher->sides.count; side++) {
		vector__push(&comparison->sides,
			     find_event(views[side], baseline, true)
				     ?: find_event(views[side], baseline, false));
		is_compared = is_compared || *vector__last(&comparison->sides);
	}
	comparison->total = new_row(comparison);
	comparison->shown = new_row(comparison);

	size_t in_baseline = 0;

	for (uint32_t side = 0; side < comparison->sides.count; side++) {
		if (comparison->sides.items[side])
			merge_side(comparison, &keys_seen, matcher, side);
		else if (options->base_runs)
			return false;
		if (side < MAX(options->base_runs, 1U))
			in_baseline = comparison->rows.count;
	}
	if (options->baseline_only)
		comparison->rows.count = in_baseline;
	if (options->base_runs)
		pool_runs(comparison);
	vector__for_each (row, &comparison->rows)
		(*row)->rank = rank_of(comparison, *row);
	vector__sort(&comparison->rows, compare_ranks);
	return is_compared;
}

void comparison__deinit(struct comparison *comparison)
{
	vector__deinit(&comparison->sides);
	vector__deinit(&comparison->rows);
	arena__deinit(&comparison->arena);
}

double comparison__share(const struct comparison *comparison, const struct compared_row *row,
			 uint32_t side)
{
	const uint64_t total = comparison__total(comparison, side).period;

	return total ? 100.0 * row->sides[side].amount.period / total : 0;
}

double comparison__change(const struct comparison *comparison, const struct compared_row *row,
			  uint32_t side)
{
	const struct comparison_options *options = &comparison->options;
	const double before = row->sides[0].amount.period, after = row->sides[side].amount.period;

	if (options->method == COMPARE_ABSOLUTE)
		return comparison->sides.items[side] ? after - before : NAN;
	if (!row->sides[side].row)
		return NAN;
	if (options->method == COMPARE_RATIO)
		return before ? after / before : NAN;
	if (options->method == COMPARE_WEIGHTED)
		return row->sides[0].row
			       ? after * options->weight - before * options->baseline_weight
			       : NAN;
	return comparison__share(comparison, row, side) - comparison__share(comparison, row, 0);
}

/* A count of samples varies like a Poisson variable: by its root, times the period of one. */
static double variance_of(struct amount amount)
{
	return amount.samples ? pow(amount.period, 2) / amount.samples : 0;
}

double noise__deviations(size_t changes)
{
	/* A normal variable lies z deviations out with a chance below exp(-z * z / 2). */
	return sqrt(2 * log(MAX(changes, 1) / FALSE_ALARM_RATE));
}

bool amount__exceeds_noise(struct amount before, struct amount after, size_t changes)
{
	const double change = fabs((double)after.period - (double)before.period);

	return change > noise__deviations(changes) *
				sqrt(variance_of(before) + variance_of(after)) &&
	       change > LEAST_RELATIVE_CHANGE * before.period;
}

/* Yuen's test of two trimmed means, with Wallace's approximation of Student's distribution. */
bool compared_row__exceeds_noise(const struct compared_row *row, uint32_t side, size_t changes)
{
	const struct compared_side *before = &row->sides[0], *after = &row->sides[side];

	if (!compared_row__has_spread(row, side))
		return amount__exceeds_noise(before->amount, after->amount, changes);

	const double freedom = before->runs + after->runs - 2;
	const double variance = (before->squares + after->squares) / freedom *
				(1.0 / before->runs + 1.0 / after->runs);
	const double change = (double)after->amount.period - (double)before->amount.period;
	/* Runs may agree by chance, but none is known better than to one sample. */
	const double sample = (double)(before->amount.period + after->amount.period) /
			      (double)MAX(before->amount.samples + after->amount.samples, 1U);
	const double normal =
		(8 * freedom + 1) / (8 * freedom + 3) *
		sqrt(freedom * log1p(change * change / MAX(variance, sample * sample) / freedom));

	return erfc(normal / M_SQRT2) * (double)changes < FALSE_ALARM_RATE_OF_RUNS;
}
