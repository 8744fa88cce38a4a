#include "tests/support/builder.h"
#include "tests/support/unit.h"
#include "util/hist/call_tree.h"
#include "util/hist/comparison.h"

#include <math.h>

enum { SAMPLES = 2000, FUNCTIONS = 40, THREADS = 3, DEEPEST = 12, FIRST_TID = 10 };

/* Nothing is mapped, so each address is a function of its own. */
struct known_sample {
	uint32_t thread, depth;
	uint64_t period;
	uint64_t chain[1 + DEEPEST]; /* a marker, then the leaf and its callers */
};

struct fixture {
	struct known_sample samples[SAMPLES];
	struct log log;
	struct session *session;
	struct tally tally;
};

static void make_samples(struct fixture *fixture, const char *path)
{
	CLEANUP(builder__deinit) struct builder builder;
	uint64_t seed = 7;

	builder__init(&builder);
	builder__cpu_clock(&builder, PERF_SAMPLE_CALLCHAIN);
	for (struct known_sample *known = fixture->samples; known < fixture->samples + SAMPLES;
	     known++) {
		*known = (struct known_sample){ random_below(&seed, THREADS),
						1 + random_below(&seed, DEEPEST),
						1000 + random_below(&seed, 1000),
						{ PERF_CONTEXT_USER } };
		for (uint32_t i = 1; i <= known->depth; i++)
			known->chain[i] =
				0x10000 + random_below(&seed, 1 + random_below(&seed, FUNCTIONS));
		builder__sample(&builder, (struct builder_sample){
						  .at = { 1, FIRST_TID, FIRST_TID + known->thread },
						  .ip = known->chain[1],
						  .period = known->period,
						  .callchain = known->chain,
						  .callchain_count = 1 + known->depth,
					  });
	}
	builder__write(&builder, path);
}

static int set_up(void **state)
{
	struct fixture *fixture = *state = xcalloc(1, sizeof(*fixture));
	CLEANUP(tally_options__deinit) struct tally_options counting = { .stacks = true };
	char path[] = "/tmp/perf-ng-hists.XXXXXX";

	close(mkstemp(path));
	make_samples(fixture, path);
	assert_ok(session__open(&(struct session_options){ .reader.path = path }, &fixture->log,
				&fixture->session));
	unlink(path);
	tally_options__add(&counting, attribute__get(ATTRIBUTE_TID));
	tally__init(&fixture->tally, fixture->session, &counting);
	assert_ok(tally__read(&fixture->tally, NULL, NULL));
	return 0;
}

static int tear_down(void **state)
{
	struct fixture *fixture = *state;

	tally__deinit(&fixture->tally);
	session__delete(fixture->session);
	free(fixture);
	return 0;
}

static struct hist_view *view_by(struct fixture *fixture, const char *sort,
				 struct hist_view_options options)
{
	const struct hist_keys_request request = { sort, .children = options.children,
						   .hierarchy = options.hierarchy };

	assert_ok(hist_keys__parse(&options.keys, &request, fixture->session));
	return hist_view__new(&fixture->tally, &options);
}

#define for_each_row(row, view)                                                                    \
	for (const struct hist_row *row = hist_tree__first(&(view)->hists.items[0].rows); row;     \
	     row = hist_row__walk(row, true))

static struct hist_count count_naively(const struct fixture *fixture, uint32_t thread,
				       uint64_t address)
{
	struct hist_count count = {};

	for (const struct known_sample *known = fixture->samples;
	     known < fixture->samples + SAMPLES; known++) {
		bool is_on_stack = false;

		for (uint32_t i = 1; i <= known->depth; i++)
			is_on_stack |= known->thread == thread && known->chain[i] == address;
		count.children += is_on_stack ? known->period : 0;
		count.period += is_on_stack && known->chain[1] == address ? known->period : 0;
	}
	return count;
}

TEST(rows_hold_what_naive_counting_gives_in_order)
{
	struct fixture *fixture = *state;
	OWNED(hist_view) view =
		view_by(fixture, "tid,symbol", (struct hist_view_options){ .children = true });
	uint64_t previous = UINT64_MAX, samples = 0;

	for_each_row (row, view) {
		const struct hist_count expected = count_naively(
			fixture, (row->values[0] >> 32) - FIRST_TID,
			frames__get(&fixture->session->resolver.frames, row->frame)->offset);

		assert_int_equal(row->counts[0].period, expected.period);
		assert_int_equal(row->counts[0].children, expected.children);
		assert_true(expected.children <= previous);
		previous = expected.children;
		samples += row->counts[0].samples;
	}
	assert_int_equal(samples, SAMPLES);
}

TEST(a_zoom_keeps_one_value)
{
	struct fixture *fixture = *state;
	OWNED(hist_view) view =
		view_by(fixture, "symbol",
			(struct hist_view_options){
				.zooms = { { attribute__get(ATTRIBUTE_TID), FIRST_TID + 1 } },
				.zoom_count = 1 });

	assert_true(view->hists.items[0].by_place.count > FUNCTIONS / 2);
	for_each_row (row, view) {
		const uint64_t address =
			frames__get(&fixture->session->resolver.frames, row->frame)->offset;

		assert_int_equal(row->counts[0].period, count_naively(fixture, 1, address).period);
	}
}

TEST(each_level_of_a_hierarchy_sums_the_next)
{
	OWNED(hist_view) view =
		view_by(*state, "dso,tid,symbol", (struct hist_view_options){ .hierarchy = true });
	size_t parents = 0;

	for_each_row (row, view) {
		uint64_t sum = 0;

		if (row->level == 2)
			continue;
		for (const struct hist_row *below = hist_tree__first(&row->below); below;
		     below = hist_row__next(below))
			sum += below->counts[0].period;
		assert_int_equal(sum, row->counts[0].period);
		parents++;
	}
	assert_int_equal(parents, 1 + THREADS);
}

static void assert_nothing_is_lost(const struct call_tree *tree, const struct hist_row *row)
{
	assert_int_equal(tree->nodes.items[0].period, row->counts[0].children);
	vector__for_each (node, &tree->nodes) {
		uint64_t sum = node->own_period;

		for (uint32_t i = 0; i < node->child_count; i++)
			sum += tree->nodes.items[node->first_child + i].period;
		assert_int_equal(sum, node->period);
	}
}

TEST(call_trees_account_for_all_of_their_rows)
{
	OWNED(hist_view) view =
		view_by(*state, "tid,symbol", (struct hist_view_options){ .children = true });
	CLEANUP(call_tree__deinit) struct call_tree tree = {};

	for_each_row (row, view) {
		call_tree__build(&tree, row, &(struct call_tree_options){ CALL_ORDER_CALLER });
		assert_nothing_is_lost(&tree, row);
		call_tree__build(&tree, row, &(struct call_tree_options){ CALL_ORDER_CALLEE });
		assert_nothing_is_lost(&tree, row);
		assert_int_equal(tree.nodes.items[0].child_count, 1);
	}
}

static uint64_t total_period(const struct tally *tally)
{
	uint64_t sum = 0;

	vector__for_each (entry, &tally->entries)
		sum += entry->period;
	return sum;
}

TEST(decay_takes_an_eighth_and_in_the_end_frees_everything)
{
	struct tally *tally = &((struct fixture *)*state)->tally;
	const uint64_t before = total_period(tally);

	tally__decay(tally);
	assert_in_range(total_period(tally), before * 7 / 8 - SAMPLES, before * 7 / 8);
	for (int i = 0; i < 60; i++)
		tally__decay(tally);
	assert_int_equal(tally->entries.count + tally->contexts.all.count, 0);
	assert_int_equal(intern_table__count(&tally->paths), 0);
}

/* The number of arrivals in a given time, by the gaps between them. */
static uint64_t poisson(uint64_t *seed, double mean)
{
	uint64_t count = 0;

	while ((mean += log((random_next(seed) | 1) / (double)UINT64_MAX)) > 0)
		count++;
	return count;
}

TEST(sampling_noise_is_not_marked_and_doubling_is)
{
	uint64_t seed = 1;

	for (int round = 0; round < 2000; round++) {
		const double mean = 1 + round % 200;
		const uint64_t before = poisson(&seed, mean), after = poisson(&seed, mean);

		assert_false(amount__exceeds_noise((struct amount){ before, before * 100 },
						   (struct amount){ after, after * 100 }, 2000));
	}
	assert_true(amount__exceeds_noise((struct amount){ 100, 100 }, (struct amount){ 200, 200 },
					  2000));
}

#define WITH_TALLY(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_TALLY(rows_hold_what_naive_counting_gives_in_order),
		WITH_TALLY(a_zoom_keeps_one_value),
		WITH_TALLY(each_level_of_a_hierarchy_sums_the_next),
		WITH_TALLY(call_trees_account_for_all_of_their_rows),
		WITH_TALLY(decay_takes_an_eighth_and_in_the_end_frees_everything),
		cmocka_unit_test(sampling_noise_is_not_marked_and_doubling_is),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
