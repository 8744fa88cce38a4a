#include "ui/stdio/stat/stat.h"
#include "tests/support/sysfs.h"
#include "tests/support/unit.h"
#include "util/system/pmu.h"

#define CPU(number, socket, core, node)                                                            \
	"/devices/system/cpu/cpu" #number "/topology/physical_package_id " #socket "\n"            \
	"/devices/system/cpu/cpu" #number "/topology/core_id " #core "\n"                          \
	"/devices/system/cpu/cpu" #number "/node" #node "\n"
#define FOUR_CPUS CPU(0, 0, 10, 0) CPU(1, 1, 0, 3) CPU(2, 0, 10, 0) CPU(3, 0, 2, 0)
#define MEMORY(unit)                                                                               \
	"imc_" #unit "/type 2" #unit "\n imc_" #unit "/cpumask 0-1\n"                              \
	"imc_" #unit "/events/reads config=1\n imc_" #unit "/events/reads.unit MiB\n"              \
	"imc_" #unit "/events/reads.scale 0.5\n"

/* Counts that are given, not measured, over two seconds. */
struct bench {
	struct evlist evlist;
	struct aggregation aggregation;
	struct count_layout layout;
	struct counts counts;
	struct repeats series;
	struct stat_printer printer;
	struct output out;
};

static void bench__init(struct bench *bench, const char *events, enum aggregation_mode mode)
{
	const struct cpu_map cpus = { { 0xf } };
	AUTO_VECTOR struct topology topology = {};

	*bench = (struct bench){
		.counts = { &bench->layout },
		.series = { { &bench->layout } },
		.printer = { STAT_CSV, ",", .aggregation = &bench->aggregation,
			     .subject = "'job'" },
		.out = OUTPUT_MEMORY,
	};
	assert_ok(evlist__parse(&bench->evlist, events));
	topology__read(&topology, &cpus, sysfs__root(), 0);
	aggregation__init(&bench->aggregation, mode, &cpus, &topology);
	count_layout__init(&bench->layout, &bench->evlist, true, false);
}

static void bench__deinit(struct bench *bench)
{
	output__deinit(&bench->out);
	repeats__deinit(&bench->series);
	counts__deinit(&bench->counts);
	count_layout__deinit(&bench->layout);
	aggregation__deinit(&bench->aggregation);
	evlist__deinit(&bench->evlist);
}

#define BENCH(events, mode)                                                                        \
	CLEANUP(bench__deinit) struct bench bench;                                                 \
	bench__init(&bench, events, mode)

static void give(struct bench *bench, size_t event, int cpu, uint64_t value, uint64_t running)
{
	const uint32_t unit =
		aggregation__unit_of(&bench->aggregation, &(struct event_descriptor){ .cpu = cpu });

	count__add_reading(
		counts__cell(&bench->counts, unit, bench->layout.row_of_event.items[event]),
		(struct reading){ value, 100, running }, true);
}

static void end_run(struct bench *bench, double seconds)
{
	bench->counts.elapsed = seconds * NSEC_PER_SEC;
	repeats__add(&bench->series, &bench->counts);
	counts__clear(&bench->counts);
}

static void expect(struct bench *bench, enum stat_format format, const char *expected)
{
	if (!bench->series.times.count)
		end_run(bench, 2);
	bench->out.length = 0;
	bench->printer.format = format;
	stat_printer__result(&bench->printer, &bench->series, NULL, &bench->out);
	assert_string_equal(output__string(&bench->out), expected);
}

TEST(each_counter_is_scaled_before_the_sum)
{
	struct count scaled = {}, raw = {};

	count__add_reading(&scaled, (struct reading){ 1000, 100, 25 }, true);
	count__add_reading(&scaled, (struct reading){ 10, 100, 100 }, true);
	count__add_reading(&raw, (struct reading){ 1000, 100, 25 }, false);
	assert_true(scaled.value == 4010 && count__percent_running(&scaled) == 62.5);
	assert_true(raw.value == 1000 && count__percent_running(&raw) == 25);
}

TEST(metrics_come_from_scaled_counts)
{
	static const uint64_t given[][2] = {
		{ 1000000000, 100 }, { 1500000000, 50 }, { 6000000000, 100 },
		{ 600000000, 100 },  { 2500000, 100 },	 { 12500, 25 },
		{ 800, 100 },	     { 200, 100 },	 { 0, 0 },
	};

	sysfs__make("");
	BENCH("task-clock,cycles,instructions,stalled-cycles-frontend,branches,branch-misses,"
	      "LLC-loads,LLC-load-misses,cache-misses,bus-cycles",
	      AGGREGATE_ALL);
	for (size_t i = 0; i < ARRAY_SIZE(given); i++)
		give(&bench, i, 0, given[i][0], given[i][1]);
	bench.evlist.events.items[9]->unsupported = true;
	/* clang-format off */
	expect(&bench, STAT_TABLE,
"\n Performance counter stats for 'job':\n\n"
"           1000.00 msec task-clock                       #    0.500 CPUs utilized             \n"
"        3000000000      cycles                           #    3.000 GHz                         (50.00%)\n"
"        6000000000      instructions                     #    2.00  insn per cycle            \n"
"                                                  #    0.10  stalled cycles per insn   \n"
"         600000000      stalled-cycles-frontend          #   20.00% frontend cycles idle      \n"
"           2500000      branches                         #    2.500 M/sec                     \n"
"             50000      branch-misses                    #    2.00% of all branches             (25.00%)\n"
"               800      LLC-loads                        #  800.000 /sec                      \n"
"               200      LLC-load-misses                  #   25.00% of all LL-cache accesses  \n"
"     <not counted>      cache-misses                                                            (0.00%)\n"
"   <not supported>      bus-cycles                                                            \n"
"\n       2.000000000 seconds time elapsed\n\n");
	/* clang-format on */
	expect(&bench, STAT_CSV,
	       "1000.00,msec,task-clock,100,100.00,0.500,CPUs utilized\n"
	       "3000000000,,cycles,50,50.00,3.000,GHz\n"
	       "6000000000,,instructions,100,100.00,2.00,insn per cycle\n"
	       ",,,,,0.10,stalled cycles per insn\n"
	       "600000000,,stalled-cycles-frontend,100,100.00,20.00,frontend cycles idle\n"
	       "2500000,,branches,100,100.00,2.500,M/sec\n"
	       "50000,,branch-misses,25,25.00,2.00,of all branches\n"
	       "800,,LLC-loads,100,100.00,800.000,/sec\n"
	       "200,,LLC-load-misses,100,100.00,25.00,of all LL-cache accesses\n"
	       "<not counted>,,cache-misses,0,0.00,,\n"
	       "<not supported>,,bus-cycles,0,100.00,,\n");
}

TEST(a_ratio_never_mixes_kinds_of_core_or_levels)
{
	sysfs__make("cpu_atom/type 8\n cpu_atom/cpus 0\n cpu_core/type 4\n cpu_core/cpus 1\n");
	BENCH("cycles,instructions,cpu_core/instructions/u", AGGREGATE_ALL);
	for (size_t i = 0; i < 5; i++)
		give(&bench, i, 0, 100 * (i + 1), 100);
	expect(&bench, STAT_CSV,
	       "100,,cpu_atom/cycles/,100,100.00,,\n"
	       "200,,cpu_core/cycles/,100,100.00,,\n"
	       "300,,cpu_atom/instructions/,100,100.00,3.00,insn per cycle\n"
	       "400,,cpu_core/instructions/,100,100.00,2.00,insn per cycle\n"
	       "500,,cpu_core/instructions/u,100,100.00,,\n");
}

TEST(uncore_units_are_merged_and_scaled)
{
	sysfs__make(FOUR_CPUS MEMORY(0) MEMORY(1));
	BENCH("imc/reads/", AGGREGATE_SOCKET);
	give(&bench, 0, 0, 1, 100);
	give(&bench, 1, 0, 2, 100);
	give(&bench, 1, 1, 8, 100);
	expect(&bench, STAT_CSV,
	       "S0,2,1.50,MiB,imc/reads/,200,100.00,,\nS1,1,4.00,MiB,imc/reads/,100,100.00,,\n");
}

static void expect_topology(enum aggregation_mode mode, const char *expected)
{
	BENCH("cs", mode);
	for (int cpu = 0; cpu < 4; cpu++)
		give(&bench, 0, cpu, 1 << cpu, 100);
	expect(&bench, STAT_CSV, expected);
}

TEST(cpus_are_summed_by_topology)
{
	sysfs__make(FOUR_CPUS);
	expect_topology(AGGREGATE_CORE, "S0-D0-C2,1,8,,cs,100,100.00,,\n"
					"S0-D0-C10,2,5,,cs,200,100.00,,\n"
					"S1-D0-C0,1,2,,cs,100,100.00,,\n");
	expect_topology(AGGREGATE_NODE, "N0,3,13,,cs,300,100.00,,\nN3,1,2,,cs,100,100.00,,\n");
}

#define CACHES(number, cluster, second, third)                                                     \
	"/devices/system/cpu/cpu" #number "/topology/cluster_id " #cluster "\n"                    \
	"/devices/system/cpu/cpu" #number "/cache/index0/level 2\n"                                \
	"/devices/system/cpu/cpu" #number "/cache/index0/shared_cpu_list " second "\n"             \
	"/devices/system/cpu/cpu" #number "/cache/index1/level 3\n"                                \
	"/devices/system/cpu/cpu" #number "/cache/index1/shared_cpu_list " third "\n"

TEST(cpus_are_summed_by_cache_and_cluster)
{
	sysfs__make(FOUR_CPUS CACHES(0, 4, "0,2", "0,2") CACHES(1, 0, "1", "1")
			    CACHES(2, 4, "0,2", "0,2") CACHES(3, 4, "3", "3"));
	expect_topology(AGGREGATE_CACHE, "S0-D0-L3-ID0,2,5,,cs,200,100.00,,\n"
					 "S0-D0-L3-ID3,1,8,,cs,100,100.00,,\n"
					 "S1-D0-L3-ID1,1,2,,cs,100,100.00,,\n");
	expect_topology(AGGREGATE_CLUSTER,
			"S0-D0-CLS4,3,13,,cs,300,100.00,,\nS1-D0-CLS0,1,2,,cs,100,100.00,,\n");
}

TEST(a_percore_event_is_summed_over_its_core)
{
	sysfs__make(FOUR_CPUS);
	BENCH("cs/percore,name=cs/", AGGREGATE_CPU);
	for (int cpu = 0; cpu < 4; cpu++)
		give(&bench, 0, cpu, 1 << cpu, 100);
	expect(&bench, STAT_CSV,
	       "S0-D0-C10,5,,cs,200,100.00,,\nS1-D0-C0,2,,cs,100,100.00,,\n"
	       "S0-D0-C2,8,,cs,100,100.00,,\n");
	bench.printer.repeats_cores = true;
	expect(&bench, STAT_CSV,
	       "CPU0,5,,cs,200,100.00,,\nCPU1,2,,cs,100,100.00,,\n"
	       "CPU2,5,,cs,200,100.00,,\nCPU3,8,,cs,100,100.00,,\n");
}

TEST(metrics_alone_stand_side_by_side)
{
	static const uint64_t given[] = { 1000000000, 2000000000, 3000000000, 400, 10 };

	sysfs__make("");
	BENCH("task-clock,cycles,instructions,branches,branch-misses", AGGREGATE_ALL);
	bench.printer.metrics_only = true;
	for (size_t i = 0; i < ARRAY_SIZE(given); i++)
		give(&bench, i, 0, given[i], 100);
	expect(&bench, STAT_CSV,
	       "GHz,insn per cycle,branch-misses of all branches,\n2.000,1.50,2.50,\n");
	expect(&bench, STAT_JSON,
	       "{\"GHz\" : \"2.000\", \"insn per cycle\" : \"1.50\", "
	       "\"branch-misses of all branches\" : \"2.50\"}\n");
}

TEST(repeats_give_the_mean_and_its_error)
{
	BENCH("cs", AGGREGATE_ALL);
	give(&bench, 0, 0, 90, 100);
	end_run(&bench, 0.75);
	give(&bench, 0, 0, 110, 100);
	end_run(&bench, 1.25);
	expect(&bench, STAT_CSV, "100,,cs,10.00%,100,100.00,,\n");
	bench.printer.list_runs = true;
	/* clang-format off */
	expect(&bench, STAT_TABLE,
"\n Performance counter stats for 'job' (2 runs):\n\n"
"               100      cs                                                                      ( +- 10.00% )\n"
"\n             # Table of individual measurements:\n"
"             0.750 (-0.250) ######\n"
"             1.250 (+0.250) ######\n"
"\n             # Final result:\n"
"             1.000 +- 0.250 seconds time elapsed  ( +- 25.00% )\n\n");
	/* clang-format on */
}

TEST(json_spells_a_missing_count_plainly)
{
	BENCH("cs,faults", AGGREGATE_ALL);
	bench.evlist.events.items[1]->unsupported = true;
	bench.printer.format = STAT_JSON;
	end_run(&bench, 2);
	stat_printer__result(&bench.printer, &bench.series, NULL, &bench.out);
	assert_non_null(
		strstr(output__string(&bench.out), "{\"counter-value\" : \"<not counted>\", "));
	assert_non_null(
		strstr(output__string(&bench.out), "{\"counter-value\" : \"<not supported>\", "));
}

TEST(names_stay_text)
{
	BENCH("cs/name='a,\"b\"\n'/", AGGREGATE_ALL);
	give(&bench, 0, 0, 1, 100);
	expect(&bench, STAT_CSV, "1,,\"a,\"\"b\"\"\\n\",100,100.00,,\n");
	expect(&bench, STAT_JSON,
	       "{\"counter-value\" : \"1.000000\", \"unit\" : \"\", \"event\" : "
	       "\"a,\\\"b\\\"\\u000a\", "
	       "\"event-runtime\" : 100, \"pcnt-running\" : 100.00, "
	       "\"metric-value\" : \"0.000000\", \"metric-unit\" : \"\"}\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_counter_is_scaled_before_the_sum),
		cmocka_unit_test_teardown(metrics_come_from_scaled_counts, sysfs__remove),
		cmocka_unit_test_teardown(a_ratio_never_mixes_kinds_of_core_or_levels,
					  sysfs__remove),
		cmocka_unit_test_teardown(cpus_are_summed_by_cache_and_cluster, sysfs__remove),
		cmocka_unit_test_teardown(a_percore_event_is_summed_over_its_core, sysfs__remove),
		cmocka_unit_test_teardown(metrics_alone_stand_side_by_side, sysfs__remove),
		cmocka_unit_test_teardown(uncore_units_are_merged_and_scaled, sysfs__remove),
		cmocka_unit_test_teardown(cpus_are_summed_by_topology, sysfs__remove),
		cmocka_unit_test(repeats_give_the_mean_and_its_error),
		cmocka_unit_test(json_spells_a_missing_count_plainly),
		cmocka_unit_test(names_stay_text),
	};

	setenv("LC_ALL", "C", 1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
