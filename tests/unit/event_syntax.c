#include "tests/support/sysfs.h"
#include "tests/support/unit.h"
#include "util/data/event_name.h"
#include "util/event/evlist.h"

#define EVLIST(name) CLEANUP(evlist__deinit) struct evlist name = {}

#define INTEL_HYBRID                                                                               \
	"cpu_core/type 4\n cpu_core/cpus 0-3\n cpu_core/format/event config:0-7\n"                 \
	"cpu_core/format/umask config:8-15\n cpu_core/format/edge config:18\n"                     \
	"cpu_core/format/ldlat config1:0-15\n"                                                     \
	"cpu_core/events/mem-loads event=0xcd,umask=0x1,ldlat=3\n"                                 \
	"cpu_atom/type 10\n cpu_atom/cpus 4-7\n cpu_atom/format/event config:0-7\n"
#define AMD                                                                                        \
	"cpu/type 4\n cpu/format/event config:0-7,32-35\n cpu/format/umask config:8-15\n"          \
	"ibs_op/type 11\n ibs_op/format/cnt_ctl config:19\n"                                       \
	"amd_l3/type 12\n amd_l3/cpumask 0,8\n amd_l3/format/event config:0-7\n"
#define ARM                                                                                        \
	"armv8_cortex_a53/type 8\n armv8_cortex_a53/cpus 0-3\n"                                    \
	"armv8_cortex_a53/format/event config:0-15\n"                                              \
	"armv8_cortex_a53/events/l1d_cache event=0x0004\n"                                         \
	"armv8_cortex_a72/type 9\n armv8_cortex_a72/cpus 4-5\n"                                    \
	"armv8_cortex_a72/format/event config:0-15\n"                                              \
	"armv8_cortex_a72/events/l1d_cache event=0x0004\n"                                         \
	"arm_spe_0/type 10\n arm_spe_0/format/inv_event_filter config3:0-63\n"
#define IMC(number, type)                                                                          \
	"uncore_imc_" number "/type " type "\n uncore_imc_" number "/cpumask 0,18\n"               \
	"uncore_imc_" number "/format/event config:0-7\n"                                          \
	"uncore_imc_" number "/format/bank config1:0-3\n"                                          \
	"uncore_imc_" number "/events/reads event=0x04\n"                                          \
	"uncore_imc_" number "/events/reads.scale 6.103515625e-5\n"                                \
	"uncore_imc_" number "/events/reads.unit MiB\n"                                            \
	"uncore_imc_" number "/events/in_bank event=0x05,bank=?\n"
#define UNCORE IMC("2", "22") IMC("10", "30") "uncore_imc_free_0/type 40\n"

/* Each event as "name type:config[:config1] [@cpus] [#cgroup]", with groups in braces. */
static void expect_list(const struct evlist *evlist, const char *expected)
{
	SCRATCH(out);

	vector__for_each (item, &evlist->events) {
		const struct evsel *evsel = *item;
		const struct evsel *leader = evsel->leader;

		assert_int_equal(evsel->index, item - evlist->events.items);
		output__printf(&out, "%s%s%s %u:%llx", evsel->index ? "; " : "",
			       evsel->group_name ? "{" : "", evsel->name, evsel->attr.type,
			       evsel->attr.config);
		if (evsel->attr.config1)
			output__printf(&out, ":%llx", evsel->attr.config1);
		output__text(&out, evsel->has_cpus ? " @" : "");
		cpu_map__print(&evsel->cpus, &out);
		if (evsel->cgroup)
			output__printf(&out, " #%s", evsel->cgroup);
		if (leader->group_name && evsel->index + 1 == leader->index + leader->group_size)
			output__char(&out, '}');
	}
	assert_string_equal(output__string(&out), expected);
}

static void expect(const char *text, const char *expected)
{
	EVLIST(evlist);

	assert_ok(evlist__parse(&evlist, text));
	expect_list(&evlist, expected);
}

/* 'rest' is the text from the character that the error must point at. */
static void expect_error(const char *text, const char *cause, const char *rest, const char *hint)
{
	EVLIST(evlist);
	OWNED(error) error = evlist__parse(&evlist, text);
	AUTO_FREE char *expected =
		xasprintf("%s\n\t%s\n\t%*s^", cause, text, (int)(strlen(text) - strlen(rest)), "");

	assert_non_null(error);
	assert_string_equal(error->message, expected);
	if (hint)
		assert_string_equal(error->hint, hint);
	assert_int_equal(evlist.events.count, 0);
}

TEST(generic_events_need_no_pmu)
{
	sysfs__make("");
	expect("cycles,cs:u,LLC-store-misses,r1a8",
	       "cycles 0:0; cs:u 1:3; LLC-store-misses 3:10102; r1a8 4:1a8");
	expect(" CYCLES , { CS , Faults : u } \r\n", "cycles 0:0; {cs 1:3; faults:u 1:2}");
	expect("cs/ name = 'a,b/c' /u,cs/period=0x10/", "a,b/c 1:3; cs/period=0x10/ 1:3");
	expect("mem:0x1000/8:w:u,mem:4096/name=x/", "mem:0x1000/8:w:u 5:0:1000; x 5:0:1000");
}

TEST(an_event_without_a_name_gets_the_one_that_selects_it)
{
	static const char *const names[] = {
		"cycles", "branches",	     "stalled-cycles-frontend", "context-switches",
		"dummy",  "L1-dcache-loads", "LLC-prefetches",		"dTLB-store-misses",
	};

	sysfs__make("");
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		EVLIST(evlist);

		assert_ok(evlist__parse(&evlist, names[i]));

		AUTO_FREE char *name = event_name__from_attr(&evlist.events.items[0]->attr);

		assert_string_equal(name, names[i]);
	}
}

TEST(intel_hybrid_has_one_event_for_each_kind_of_core)
{
	sysfs__make(INTEL_HYBRID);
	expect("cycles:u",
	       "cpu_atom/cycles/u 0:a00000000 @4-7; cpu_core/cycles/u 0:400000000 @0-3");
	expect("cpu_atom/LLC-loads/", "cpu_atom/LLC-loads/ 3:a00000002 @4-7");
	expect("r1a8,cpu_atom/r0x3c/", "cpu_core/r1a8/ 4:1a8 @0-3; cpu_atom/r0x3c/ 10:3c @4-7");
	expect("mem-loads/ldlat=30/", "cpu_core/mem-loads,ldlat=30/ 4:1cd:1e @0-3");
	expect("cpu_core/edge,umask=2,mem-loads/",
	       "cpu_core/edge,umask=2,mem-loads/ 4:402cd:3 @0-3");
	expect("{cycles,cs,instructions}",
	       "{cpu_atom/cycles/ 0:a00000000 @4-7; cs 1:3; cpu_atom/instructions/ 0:a00000001 "
	       "@4-7}; "
	       "{cpu_core/cycles/ 0:400000000 @0-3; cpu_core/instructions/ 0:400000001 @0-3}");

	EVLIST(evlist);

	assert_ok(evlist__add_default(&evlist));
	expect_list(&evlist,
		    "cpu_atom/cycles/P 0:a00000000 @4-7; cpu_core/cycles/P 0:400000000 @0-3");
}

TEST(amd_splits_the_event_number)
{
	sysfs__make(AMD);
	expect("cpu/event=0x28f,umask=3/", "cpu/event=0x28f,umask=3/ 4:20000038f");
	expect("cycles,cpu/cycles/", "cycles 0:0; cpu/cycles/ 0:0");
	expect("ibs_op/cnt_ctl=1/,ibs_op//", "ibs_op/cnt_ctl=1/ 11:80000; ibs_op// 11:0");
	expect("amd_l3/event=4/", "amd_l3/event=4/ 12:4 @0,8");
	expect_error("cpu/event=0x1000/", "0x1000 does not fit the 12 bits of 'event'",
		     "event=0x1000/", NULL);
}

TEST(arm_clusters_share_event_names)
{
	EVLIST(evlist);

	sysfs__make(ARM);
	expect("L1D_CACHE",
	       "armv8_cortex_a53/l1d_cache/ 8:4 @0-3; armv8_cortex_a72/l1d_cache/ 9:4 @4-5");
	expect("armv8_cortex_a72/event=l1d_cache/", "armv8_cortex_a72/event=l1d_cache/ 9:4 @4-5");
	expect("r11", "r11 4:11");
	assert_ok(evlist__parse(&evlist, "arm_spe/inv_event_filter=6/"));
	assert_int_equal(evlist.events.items[0]->config3, 6);
}

TEST(uncore_names_stand_for_all_units)
{
	static const char both[] =
		"uncore_imc_2/reads/ 22:4 @0,18; uncore_imc_10/reads/ 30:4 @0,18";
	EVLIST(evlist);

	sysfs__make(UNCORE);
	expect("imc/reads/", both);
	expect("uncore_imc/reads/", both);
	expect("*imc*/reads/", both);
	expect("reads", both);
	expect("imc_2/in_bank,bank=9/", "uncore_imc_2/in_bank,bank=9/ 22:5:9 @0,18");
	assert_fails(evlist__parse(&evlist, "imc/in_bank/"), "needs a value for 'bank'");
	assert_ok(evlist__parse(&evlist, "imc/reads/"));
	assert_true(evlist.events.items[1]->is_uncore);
	assert_true(evlist.events.items[1]->scale == 1.0 / 16384);
	assert_string_equal(evlist.events.items[1]->unit, "MiB");
	assert_string_equal(evlist.events.items[1]->family_name, "imc/reads/");
}

TEST(vendor_names_are_encoded_by_libpfm)
{
#ifndef __x86_64__
	print_message("libpfm4 has the tables of this architecture only\n");
	skip();
#endif
	sysfs__make("cpu/type 4\n");
	expect("BR_MISP_RETIRED.ALL_BRANCHES:u,skl::uops_issued:any",
	       "BR_MISP_RETIRED.ALL_BRANCHES:u 4:c5; skl::uops_issued:any 4:10e");
	expect_error("uops_isued.any", "there is no event 'uops_isued.any'", "uops_isued.any",
		     "did you mean 'uops_issued.any'?");
}

TEST(an_error_points_at_the_character)
{
	sysfs__make(AMD);
	expect_error("cs,cyclse", "there is no event 'cyclse'", "cyclse", "did you mean 'cycles'?");
	expect_error("cs,,faults", "expected an event", ",faults", NULL);
	expect_error("cs faults", "expected ',' between events", "faults", NULL);
	expect_error("{cs,{faults}}", "a group cannot hold another group", "{faults}}", NULL);
	expect_error("{cs", "expected ',' or the '}' that ends the group", "", NULL);
	expect_error("cs:", "expected modifiers", "", NULL);
	expect_error("cpu/event=1/uz", "'z' is not a modifier", "z", NULL);
	expect_error("{cs:pp}:pp", "the highest precision is 'ppp'", "p", NULL);
	expect_error("cpu/event=1", "expected ',' or the '/' that ends the terms", "", NULL);
	expect_error("cpu/umsk=1/", "'cpu' has no term or event 'umsk'", "umsk=1/",
		     "did you mean 'umask'?");
	expect_error("ibs_po//", "there is no PMU or event 'ibs_po'", "ibs_po//",
		     "did you mean 'ibs_op'?");
	expect_error("cs/period/", "'period' needs a value", "period/", NULL);
	expect_error("mem:0x10:ww", "'ww' is not an access such as r, w, rw or x", "ww", NULL);
	expect_error("iTLB-stores", "there is no event 'iTLB-stores'", "iTLB-stores", NULL);
}

TEST(nesting_and_number_are_limited)
{
	SCRATCH(text);
	EVLIST(evlist);

	output__repeat(&text, '{', 500000);
	assert_fails(evlist__parse(&evlist, output__string(&text)), "cannot hold another group");
	text.length = 0;
	for (int i = 0; i < EVLIST_LIMIT; i++)
		output__text(&text, "cs,");
	output__text(&text, "cs");
	assert_fails(evlist__parse(&evlist, output__string(&text)), "more than 4096 events");
}

TEST(terms_override_the_command)
{
	EVLIST(evlist);

	assert_ok(evlist__parse(&evlist, "cs/period=7,time=0,no-inherit,call-graph=dwarf/,faults"));
	vector__for_each (evsel, &evlist.events) {
		(*evsel)->attr = (struct perf_event_attr){
			.freq = 1, .sample_freq = 99, .sample_type = PERF_SAMPLE_TIME, .inherit = 1
		};
		evsel__apply_terms(*evsel);
	}

	const struct perf_event_attr *own = &evlist.events.items[0]->attr;
	const struct perf_event_attr *plain = &evlist.events.items[1]->attr;

	assert_true(!own->freq && own->sample_period == 7 && !own->sample_type && !own->inherit);
	assert_true(plain->freq && plain->sample_freq == 99 && plain->sample_type &&
		    plain->inherit);
	assert_string_equal(evlist.events.items[0]->terms.call_graph, "dwarf");
}

static void expect_cgroups(const char *text, char **names, size_t count, const char *expected)
{
	EVLIST(evlist);

	assert_ok(evlist__parse(&evlist, text));
	assert_ok(evlist__assign_cgroups(&evlist, &(struct text_list){ names, count }));
	expect_list(&evlist, expected);
}

TEST(cgroups_go_with_events)
{
	expect_cgroups("cs,faults", (char *[]){ "a" }, 1, "cs 1:3 #a; faults 1:2 #a");
	expect_cgroups("cs,cs,cs", (char *[]){ "a", "", "b" }, 3, "cs 1:3 #a; cs 1:3; cs 1:3 #b");
	expect_cgroups("{cs,cs}", (char *[]){ "a", "b", "c" }, 3,
		       "{cs 1:3 #a; cs 1:3 #a}; {cs 1:3 #b; cs 1:3 #b}; {cs 1:3 #c; cs 1:3 #c}");
}

TEST(any_text_parses_or_leaves_the_list_alone)
{
	static const char *const pieces[] = {
		"cs", "cycles", "cpu_core", "mem:", "0x8", "event", "name", "r1", ",", ",",
		"/",  "/",	"{",	    "}",    ":u",  "=",	    "'",    " ",  "p", "\xc3",
	};
	uint64_t seed = 2;
	int accepted = 0;

	sysfs__make(INTEL_HYBRID);
	for (int round = 0; round < 1500; round++) {
		SCRATCH(text);
		EVLIST(evlist);

		for (int left = random_below(&seed, 7); left >= 0; left--)
			output__text(&text, pieces[random_below(&seed, ARRAY_SIZE(pieces))]);

		OWNED(error) error = evlist__parse(&evlist, output__string(&text));

		assert_int_equal(error != NULL, evlist.events.count == 0);
		accepted += !error;
	}
	assert_true(accepted > 20);
}

#define WITH_SYSFS(test) cmocka_unit_test_teardown(test, sysfs__remove)

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_SYSFS(generic_events_need_no_pmu),
		WITH_SYSFS(an_event_without_a_name_gets_the_one_that_selects_it),
		WITH_SYSFS(intel_hybrid_has_one_event_for_each_kind_of_core),
		WITH_SYSFS(amd_splits_the_event_number),
		WITH_SYSFS(arm_clusters_share_event_names),
		WITH_SYSFS(uncore_names_stand_for_all_units),
		WITH_SYSFS(vendor_names_are_encoded_by_libpfm),
		WITH_SYSFS(an_error_points_at_the_character),
		WITH_SYSFS(any_text_parses_or_leaves_the_list_alone),
		cmocka_unit_test(nesting_and_number_are_limited),
		cmocka_unit_test(terms_override_the_command),
		cmocka_unit_test(cgroups_go_with_events),
	};

	setenv("LIBPFM_FORCE_PMU", "skl", 1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
