/* The browser's state, driven by keys, with no terminal. */
#include "tests/support/builder.h"
#include "tests/support/unit.h"
#include "ui/tui/bindings.h"
#include "ui/tui/screen/text_fit.h"
#include "ui/tui/tui.h"

#include <locale.h>

/* Functions have no symbols, so they go by their addresses. */
enum { MAIN = 0xa0, PARSE = 0xb0, SERVE = 0xc0, READ = 0xd0 };
enum { ALICE = 10, BOB = 20 };

struct fixture {
	struct log log;
	struct session *session;
	struct hist_options options;
	struct tally tally;
	struct live_controls controls;
	struct browser browser;
	struct output text;
};

static void add_stack(struct builder *builder, int32_t pid, uint64_t period, const uint64_t *stack)
{
	uint64_t chain[8] = { PERF_CONTEXT_USER };
	size_t count = 1;

	for (; stack[count - 1]; count++)
		chain[count] = stack[count - 1];
	builder__sample(builder, (struct builder_sample){ .at = { 2, pid },
							  .ip = stack[0],
							  .period = period,
							  .callchain = chain,
							  .callchain_count = count });
}

static void write_recording(const char *path)
{
	CLEANUP(builder__deinit) struct builder builder;

	builder__init(&builder);
	builder__cpu_clock(&builder, PERF_SAMPLE_CALLCHAIN);
	builder__traits(&builder, TRAIT_UIDS);
	builder__user(&builder, ALICE, "alice");
	builder__user(&builder, BOB, "bob");
	builder__comm(&builder, (struct builder_origin){ 1, ALICE }, "db", false);
	builder__comm(&builder, (struct builder_origin){ 1, BOB }, "web", false);
	builder__uid(&builder, (struct builder_origin){ 1, ALICE }, ALICE);
	builder__uid(&builder, (struct builder_origin){ 1, BOB }, BOB);
	add_stack(&builder, ALICE, 400, (uint64_t[]){ READ, PARSE, MAIN, 0 });
	add_stack(&builder, BOB, 200, (uint64_t[]){ READ, SERVE, MAIN, 0 });
	add_stack(&builder, BOB, 300, (uint64_t[]){ SERVE, MAIN, 0 });
	add_stack(&builder, ALICE, 100, (uint64_t[]){ PARSE, MAIN, 0 });
	builder__write(&builder, path);
}

static int set_up(void **state)
{
	struct fixture *fixture = *state = xcalloc(1, sizeof(*fixture));
	CLEANUP(tally_options__deinit) struct tally_options counting = {};
	char path[] = P_tmpdir "/perf-ng-browser.XXXXXX";

	close(mkstemp(path));
	write_recording(path);
	assert_ok(session__open(&(struct session_options){ .reader.path = path }, &fixture->log,
				&fixture->session));
	unlink(path);
	hist_options__init(&fixture->options);
	fixture->options.keys.sort = "symbol";
	fixture->options.keys.children = false;
	assert_ok(hist_options__resolve(&fixture->options, fixture->session, NULL, &counting));
	tui__add_attributes(fixture->session->recording, &counting);
	tally__init(&fixture->tally, fixture->session, &counting);
	assert_ok(tally__read(&fixture->tally, NULL, NULL));
	browser__init(&fixture->browser, &fixture->tally, &fixture->options, &fixture->controls);
	fixture->text = OUTPUT_MEMORY;
	return 0;
}

static int tear_down(void **state)
{
	struct fixture *fixture = *state;

	output__deinit(&fixture->text);
	browser__deinit(&fixture->browser);
	tally__deinit(&fixture->tally);
	hist_options__deinit(&fixture->options);
	session__delete(fixture->session);
	free(fixture);
	return 0;
}

/* Types the keys, and gives each line as its depth in dots, its name and its period. */
static const char *after(struct fixture *fixture, const char *keys)
{
	struct browser *browser = &fixture->browser;

	for (; *keys; keys++)
		bindings__handle(browser, (struct input){ (unsigned char)*keys });
	fixture->text.length = 0;
	vector__for_each (line, &browser->outline.lines) {
		SCRATCH(name);

		outline_line__describe(line, &browser->outline_options, &name);
		output__text(&fixture->text, line == browser__line(browser) ? " >" : " ");
		output__repeat(&fixture->text, '.', line->depth + line->row->level);
		output__text(&fixture->text,
			     output__string(&name) + strspn(output__string(&name), "[.] 0x"));
		output__char(&fixture->text, '=');
		output__unsigned(&fixture->text,
				 line->depth ? line->call.period : line->row->counts[0].children,
				 0);
	}
	return output__string(&fixture->text);
}

#define expect(keys, lines) assert_string_equal(after(*state, keys), lines)

static void branches_open_one_by_one_or_all_at_once(void **state)
{
	expect("", " >d0=600 c0=300 b0=100");
	expect("+", " >d0=600 .b0=400 .c0=200 c0=300 b0=100");
	expect("j+", " d0=600 >.b0=400 .a0=400 .c0=200 c0=300 b0=100");
	expect("+ke", " >d0=600 .b0=400 .a0=400 .c0=200 .a0=200 c0=300 b0=100");
	expect("j+", " d0=600 >.b0=400 .c0=200 .a0=200 c0=300 b0=100");
	expect("E", " d0=600 >.b0=400 .a0=400 .c0=200 .a0=200 c0=300 .a0=300 b0=100 .a0=100");
	expect("jjjjC", " d0=600 >c0=300 b0=100");
}

static void children_and_callees_start_at_the_row(void **state)
{
	expect("S", " a0=1000 >d0=600 c0=500 b0=500");
	expect("<ce", " >a0=1000 .b0=500 ..d0=400 .c0=500 ..d0=200 d0=600 c0=500 b0=500");
}

static void a_shared_row_asks_which_user(void **state)
{
	struct browser *browser = &((struct fixture *)*state)->browser;

	expect("u", " >d0=600 c0=300 b0=100");
	assert_int_equal(browser->panel.lines.count, 2);
	assert_string_equal(browser->panel.lines.items[1].text, "bob");
	expect("j\n", " c0=300 >d0=200");
	expect("kt", " >c0=300 d0=200");
	assert_string_equal(browser->zoom_labels[1]->text, "web (20)");
	expect("u", " >c0=300 d0=200");
	expect("\033", " d0=600 >c0=300 b0=100");
	expect("g", " d0=600 >c0=300 b0=100");
	assert_non_null(strstr(output__string(&browser->notice), "--all-cgroups"));
}

static void a_search_keeps_what_leads_to_a_match(void **state)
{
	expect("suser,symbol\nH", " >alice=500 bob=500");
	expect("/C0", " >bob=500 .c0=300");
	expect("\177\177ali\nE", " >alice=500 .d0=400 ..b0=400 ..a0=400 .b0=100 ..a0=100");
	expect("C\033", " >alice=500 bob=500");
}

static void keys_that_were_not_counted_are_refused(void **state)
{
	struct browser *browser = &((struct fixture *)*state)->browser;

	assert_fails(browser__sort_by(browser, "time"), "not counted by 'time'");
	assert_fails(browser__sort_by(browser, "cgroup"), "no 'cgroup'");
	expect("", " >d0=600 c0=300 b0=100");
}

static void a_refresh_keeps_the_cursor_and_what_is_open(void **state)
{
	struct fixture *fixture = *state;

	expect("j+j", " d0=600 c0=300 >.a0=300 b0=100");
	fixture->tally.entries.items[2].period = 900;
	browser__reload(&fixture->browser);
	expect("", " c0=900 >.a0=900 d0=600 b0=100");
	expect("k", " >c0=900 .a0=900 d0=600 b0=100");
	fixture->tally.entries.items[2].period = 50;
	browser__reload(&fixture->browser);
	expect("", " >d0=600 b0=100 c0=50 .a0=50");
	tally__zero(&fixture->tally);
	browser__reload(&fixture->browser);
	expect("j+eautS\t", "");
}

static void the_keys_of_top_set_its_controls(void **state)
{
	const struct live_controls *controls = &((struct fixture *)*state)->controls;

	after(*state, "fD 1.5 \nZ");
	assert_true(controls->is_frozen && controls->zeroes && !controls->wants_zero);
	assert_int_equal(controls->delay, 1500 * NSEC_PER_MSEC);
	after(*state, "D0\nDsoon\nD3\033z");
	assert_int_equal(controls->delay, 1500 * NSEC_PER_MSEC);
	assert_true(controls->wants_zero && !controls->is_frozen);
}

static void any_keys_leave_the_cursor_in_sight(void **state)
{
	static const char KEYS[] = "?/+-eECcSsHatdugKU%mwfzZDjkb <>\n\n\t\033\033\177";
	struct browser *browser = &((struct fixture *)*state)->browser;
	const struct scroller *scroller = &browser->scroller;
	uint64_t seed = 5;

	for (int i = 0; i < 20000; i++) {
		const int special = INPUT_UP + (int)random_below(&seed, INPUT_OTHER - INPUT_UP);
		const int code = random_below(&seed, 3)
					 ? KEYS[random_below(&seed, sizeof(KEYS) - 1)]
					 : special;

		scroller__set_window(&browser->scroller, 2, 1 + (int)random_below(&seed, 6));
		bindings__handle(browser, (struct input){ code, (int)random_below(&seed, 9) });
		assert_int_equal(scroller->count, browser->outline.lines.count);
		if (scroller->count)
			assert_in_range(scroller->cursor, scroller->top,
					scroller__bottom(scroller) - 1);
	}
}

static void assert_elided(const char *text, int width, const char *expected)
{
	SCRATCH(out);

	text__elide(text, width, "…", &out);
	assert_string_equal(output__string(&out), expected);
	assert_true(text__width(expected) <= width);
}

TEST(names_are_elided_by_their_columns)
{
	assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
	assert_elided("abcdefgh", 8, "abcdefgh");
	assert_elided("abcdefgh", 6, "abc…gh");
	assert_elided("abcdefgh", 2, "ab");
	assert_elided("abcdefgh", 0, "");
	assert_elided("日本語の名前", 9, "日本…名前");
	assert_elided("日本語の名前", 7, "日…前");
	assert_elided("abcde\u0301f", 4, "ab…f");
	assert_int_equal(text__width("e\u0301\xff"), 2);
}

#define WITH_BROWSER(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_BROWSER(branches_open_one_by_one_or_all_at_once),
		WITH_BROWSER(children_and_callees_start_at_the_row),
		WITH_BROWSER(a_shared_row_asks_which_user),
		WITH_BROWSER(a_search_keeps_what_leads_to_a_match),
		WITH_BROWSER(keys_that_were_not_counted_are_refused),
		WITH_BROWSER(a_refresh_keeps_the_cursor_and_what_is_open),
		WITH_BROWSER(the_keys_of_top_set_its_controls),
		WITH_BROWSER(any_keys_leave_the_cursor_in_sight),
		cmocka_unit_test(names_are_elided_by_their_columns),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
