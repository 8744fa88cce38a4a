load ../support/common

setup() {
	enter_test_directory
	need_perf_events
}

# One line for each distinct attr that a tool tries first for its events, which all differ.
attrs() {
	"$@" true 2>&1 | awk '
		/^perf_event_attr:/ { attr = ""; next }
		/^  (type|config) / { attr = attr " " $1 "=" $2 }
		/^  (exclude_|precise_ip|pinned|exclusive|bp_|\{ bp_)/ { attr = attr " " $1 $2 "=" $NF }
		/^-+$/ && attr { print attr; attr = "" }' | uniq
}

@test "attrs equal the reference's" {
	need_reference
	need_root
	[[ ! -e /sys/bus/event_source/devices/cpu_atom ]] || skip "a hybrid processor doubles the events"
	local events=(
		cycles instructions branches branch-misses cache-references cache-misses bus-cycles
		ref-cycles stalled-cycles-frontend idle-cycles-backend cpu-clock task-clock faults cs
		migrations minor-faults major-faults alignment-faults emulation-faults dummy bpf-output
		cgroup-switches L1-dcache-loads L1-dcache-store-misses l1i-prefetch LLC-prefetch-miss
		dTLB-stores iTLB-load-misses branch-loads node-misses r1a8 r20000038f cycles:u cycles:k
		cycles:h cycles:uk cycles:G cycles:H cycles:GH cycles:p cycles:uG cycles:kpp cycles:ppp
		cycles:I cycles:P cs:D faults:e cs:S 'faults/name=x/u' 'software/config=3/k' mem:0x1000
		mem:0x1000:x mem:0x1000/2:w:u mem:4096/8:rw '{cs,faults:k}:u' '{cs:p,faults}:p'
		'{cs:k,faults}:D' '{cs:u,faults:H}:k' sched:sched_switch sched:sched_switch:u
	)
	local arguments=("${events[@]/#/--event=}") ours
	ours=$(attrs perf stat -vv "${arguments[@]}")
	assert_between "$(wc -l <<<"$ours")" 60 80
	# The reference goes on to open some of the events a second time.
	assert_equal "$ours" "$(attrs reference stat -vv "${arguments[@]}" | sed -n "1,$(wc -l <<<"$ours")p")"
	[[ ! -e /sys/bus/event_source/devices/msr ]] ||
		assert_equal "$(attrs perf stat -vv -e tsc)" "$(attrs reference stat -vv -e tsc)"
}

@test "list shows what can be counted, by class and by pattern" {
	run -0 perf list sw
	assert_contains "$output" "  context-switches OR cs                             [Software event]"
	assert_lacks "$output" Tracepoint
	assert_equal "$(perf list -q --raw-dump 'M*OR-faults')" "major-faults minor-faults "
	perf stat -x, -o counts -e "$(perf list -q --raw-dump hw cache sw | xargs | tr ' ' ,)" true
	assert_lacks "$(<counts)" "not supported"
}

@test "list --json is valid, and describes a made-up PMU" {
	need_program jq
	make_pmu sys power type=9 events/energy=event=0x02 events/energy.scale=0.5 events/energy.unit=Joules
	assert_equal "$(SYSFS_PATH=sys perf list --json pmu | jq -r '.[][]' | xargs)" \
		"power power/energy/ 0.5Joules Kernel PMU event power/event=0x02/"
	assert_equal "$(perf list -q --json no-such-event | jq length)" 0
}

@test "tracepoints are listed, matched by pattern and suggested" {
	need_root
	assert_equal "$(perf list --raw-dump 'sched:sched_wakeup*')" "sched:sched_wakeup sched:sched_wakeup_new "
	assert_equal "$(perf stat -x, -e 'SCHED:sched_wakeup*' true 2>&1 | cut -d, -f3 | xargs)" \
		"sched:sched_wakeup sched:sched_wakeup_new"
	run -129 perf stat -e sched:sched_swich true
	assert_contains "$output" "did you mean 'sched:sched_switch'?"
}

@test "perf test passes, and takes checks by name and number" {
	run -0 perf test counting 2 Threads symbols
	assert_equal "$(grep -c ': Ok$' <<<"$output")" 4
	assert_equal "$(perf test list --skip counting | awk 'NR == 1 { print $2 }')" sampling
	run -129 perf test smapling
	assert_contains "$output" "did you mean 'sampling'?"
}

@test "a seccomp filter is told apart, in the same words by every command" {
	local cause="a seccomp filter blocks perf_event_open"
	run -1 sandboxed perf test counting
	assert_contains "$output" "$cause"
	run -1 sandboxed perf stat true
	assert_contains "$output" "$cause"
}

@test "root without capabilities is told apart" {
	need_root
	need_paranoid 2
	run -1 setpriv --bounding-set -all --inh-caps -all perf test kernel
	assert_contains "$output" "root lacks CAP_PERFMON"
}

@test "the descriptor limit is raised, or the number needed is named" {
	local events
	events=$(printf 'cs,%.0s' {1..99})cs
	(ulimit -Sn 50 && perf stat -o counts -e "$events" true)
	run -1 prlimit --nofile=50 perf stat -e "$events" true
	[[ $output =~ ([0-9]+)\ descriptors\ are\ needed,\ and\ the\ limit\ is\ 50 ]]
	assert_between "${BASH_REMATCH[1]}" 100 150
	prlimit --nofile="${BASH_REMATCH[1]}" perf stat -o counts -e "$events" true
}
