#!/usr/bin/env bats
load ../support/common

setup() {
	enter_test_directory
	need_root
	[[ -r /sys/kernel/tracing/events/sched/sched_switch/format ]] || skip "tracefs is not mounted"
}

@test "the reference reads the formats that we store, and prints the same text" {
	need_reference
	perf record -q -B -e 'sched:*,signal:*,task:*,raw_syscalls:*' -- sh -c 'pingpong 2 3; true'
	reference script -F time,event,trace >expected 2>/dev/null
	perf script -F time,event,trace >actual
	assert_contains "$(<actual)" "sched:sched_process_exec: filename=$WORKLOADS/pingpong"
	diff expected actual
}

@test "the views read a workload's own tracepoints from a pipe" {
	perf record -q -B -o - -e sched:sched_switch,sched:sched_waking -- pingpong 2 50 |
		perf sched timehist -q -s >summary
	assert_between "$(grep -c 'pingpong\[' summary)" 4 5
}
