# Flame graphs and exports of real programs.
load ../support/common
load ../support/exports

setup() {
	enter_test_directory
	need_perf_events
}

# The share that flamegraph.svg gives the widest box with a name.
drawn_share() {
	sed -n "s|^<g><title>$1 (\\([0-9.]*\\)%.*|\\1|p" flamegraph.svg | sort -rn | head -1
}

@test "flamegraph records a command, draws it and exits with its status" {
	run -3 perf flamegraph --format svg -e cpu-clock -- sh -c 'split 300; exit 3'
	assert_contains "$output" "wrote a flame graph to 'flamegraph.svg'"
	assert_between "$(drawn_share three_quarters)" 65 80
	assert_between "$(drawn_share one_quarter)" 20 30
	assert_between "$(drawn_share main)" 90 100
	assert_contains "$(<flamegraph.svg)" ">inlined</text>"
	assert_contains "$(<flamegraph.svg)" ">sh</text>"
}

@test "a command is not run if its graph cannot be written" {
	run -1 perf flamegraph -o missing/out.html -- touch ran
	assert_contains "$output" "cannot create 'missing/out.html'"
	[[ ! -e ran ]]
}

@test "flamegraph shows on-CPU time, off-CPU time or both" {
	need_root
	perf flamegraph -q --format svg --cpu-time both -- sh -c 'split 100; sleep 0.2'
	assert_between "$(drawn_share sleep)" 5 95
	assert_between "$(drawn_share split)" 5 95
	perf flamegraph -q --format svg --cpu-time on
	assert_between "$(drawn_share split)" 75 100
	perf flamegraph -q --format svg --cpu-time off --comms sleep
	assert_contains "$(<flamegraph.svg)" "nanosleep"
}

@test "--diff follows a renamed binary" {
	cp "$WORKLOADS/split" renamed
	perf record -q -e cpu-clock -g -o before.data -- split 100
	perf flamegraph -q --format svg --diff before.data -e cpu-clock --call-graph fp -- ./renamed 200
	assert_between "$(sed -n 's|^<g><title>three_quarters (.*before: \([0-9.]*\) ms.*|\1|p' flamegraph.svg |
		sort -rn | head -1)" 50 110
	run -1 perf flamegraph --diff perf.data -- true
	assert_contains "$output" "would replace 'perf.data'"
}

@test "pprof -top agrees with report, and has lines, inlines and build-ids" {
	need_pprof
	perf record -q -e cpu-clock --call-graph unwind -- split 200
	perf data convert -q --to-pprof cpu.pb.gz
	run -0 pprof -top -noinlines cpu.pb.gz
	assert_contains "$output" $'File: split\nBuild ID: '"$(perf buildid-list -i "$WORKLOADS/split")"
	assert_equal "$(awk '/quarter/ { print $2 + 0, $NF }' <<<"$output")" \
		"$(perf report -q --stdio --no-children --no-inline -g none -s sym | awk '/quarter/ { print $1 + 0, $NF }')"
	run -0 pprof -top -lines cpu.pb.gz
	[[ $output =~ spin_for_ms\ /[^\ ]*/tests/workloads/spin.h:[0-9]+\ \(inline\) ]]
}

@test "upstream reads the repaired copy of its own killed recording" {
	need_reference
	need_root
	# shellcheck disable=SC2016 # the workload's shell expands it
	run reference record -q -N -o perf.data -m 1 -g -e cpu-clock -e sched:sched_switch -- \
		sh -c 'split 150; kill -KILL $PPID'
	run -0 perf data repair
	assert_contains "$output" "lacks the formats of its tracepoints"
	run -0 reference script -i perf.data.repaired -F tid -G
	assert_equal "$(grep -c '^ *[0-9]\+ *$' <<<"$output")" "$(perf script -q -F tid -G | wc -l)"
	assert_contains "$(reference script -i perf.data.repaired)" three_quarters
}
