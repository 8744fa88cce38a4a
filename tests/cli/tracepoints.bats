#!/usr/bin/env bats
load ../support/sched

@test "the corpus's tracepoints print as the reference prints them" {
	need_corpus
	need_reference
	for file in linuxtracepoints/perf.data linuxtracepoints/pipe.data haskell-linux-perf/args.perf.data; do
		reference script -f -i "$PERF_CORPUS/$file" >expected 2>/dev/null
		perf script -f -i "$PERF_CORPUS/$file" >actual
		assert_between "$(wc -l <actual)" 500 600
		diff expected actual
	done
}

@test "simpleperf's tracepoints print, which the reference cannot read" {
	need_corpus
	cd "$PERF_CORPUS/simpleperf"
	assert_contains "$(perf script -f -i perf_sched_stat_runtime.data)" \
		"sched:sched_stat_runtime: comm=simpleperf pid=9327 runtime=703542 [ns] vruntime=7273742981434 [ns]"
	assert_contains "$(perf script -f -i perf_with_tracepoint_event_dynamic_field.data)" \
		'kprobes:myopen: (ffffffffa9a84150) name="perf.data" dfd=-100'
}

@test "the map of a trace from Linux 2.6 is the reference's" {
	need_corpus
	need_reference
	file=$PERF_CORPUS/haskell-linux-perf/args.perf.data
	diff <(reference sched -f -i "$file" map 2>/dev/null) <(perf sched -f -i "$file" map)
}

@test "sched script is script, and escapes what a payload holds" {
	printf 'stranger 7 a\033b\nwaking 1 0 0 7\n' | sched_trace perf.data
	assert_equal "$(perf sched script -F trace)" 'comm=a\x1bb pid=7'
	assert_equal "$(perf sched script)" "$(perf script)"
}

@test "report sorts by trace text and by any field" {
	printf 'task 7 7 a\ntask 8 8 b\nwaking 1 0 0 7\nwaking 2 0 0 8\nwaking 3 0 0 7\nwaking 4 0 0 7\n' |
		sched_trace perf.data
	assert_equal "$(perf report -q --stdio -s trace | xargs)" "75.00% comm=a pid=7 25.00% comm=b pid=8"
	assert_equal "$(perf report -q --stdio -s sched_waking.pid,PRIO | xargs)" "75.00% 7 120 25.00% 8 120"
	assert_equal "$(perf report -q --stdio -s Waking.pid | xargs)" "75.00% 7 25.00% 8"
	assert_equal "$(perf report -q --stdio -s "%$(perf evlist | grep -n waking | cut -d: -f1).pid" | xargs)" "75.00% 7 25.00% 8"
	assert_equal "$(perf report -q --stdio -s waking.comm | head -1)" "    75.00%                 a"
	run ! perf report --stdio -s irq.pid
	assert_contains "$output" "no recorded tracepoint is named like 'irq'"
	run ! perf report --stdio -s prip
	assert_contains "$output" prio
}

@test "a short name stands for its tracepoint in every subsystem, and a full name for one" {
	printf 'task 7 7 a\ntask 8 8 b\nwaking 1 0 0 7\nnamesake 2 0 8\n' | sched_trace perf.data
	assert_equal "$(perf report -q --stdio -s sched_waking.pid | xargs)" "100.00% 7 100.00% 8"
	assert_equal "$(perf report -q --stdio -s other:sched_waking.pid | xargs)" "100.00% 100.00% 8"
}

@test "a part of a tracepoint's name that two have is refused" {
	printf 'task 7 7 a\nwaking 1 0 0 7\nswitch 2 0 0 R 7\n' | sched_trace perf.data
	run ! perf report --stdio -s sched.pid
	assert_contains "$output" "'sched' could be 'sched:sched_waking' or 'sched:sched_switch'"
}
