#!/usr/bin/env bats
# Two kinds of core. The workload spends a quarter of its time on the large one.
load ../support/machines
load ../support/screen

teardown() {
	close_terminal
	kill_started
}

@test "each kind of core is counted for the time that the task was there, and has its own IPC" {
	on alder-lake current stat -x, -o counts -e cycles,instructions mover 50 150
	assert_between "$(grep cpu_core/cycles/ counts | cut -d, -f1)" 49e6 100e6
	assert_between "$(grep cpu_atom/cycles/ counts | cut -d, -f1)" 149e6 199e6
	assert_equal "$(grep -c '1.00,insn per cycle' counts)" 2
	on alder-lake current stat -x, -o counts -e cpu_core/cycles/,cpu_core/instructions/ mover 50 10
	assert_contains "$(<counts)" '1.00,insn per cycle'
}

# The share of the folded stacks that is in on_cpu_1(), of those in either function.
share_of_small_core() {
	perf data convert -q --to-folded - "$@" |
		awk '/on_cpu_/ { all += $NF } /on_cpu_1/ { small += $NF } END { print 100 * small / all }'
}

@test "exports and wall time hold both kinds of core" {
	for machine in 'alder-lake current' 'big-little 5.15'; do
		# shellcheck disable=SC2086 # two words
		on $machine record -q -N -g --off-cpu mover 50 150
		assert_between "$(share_of_small_core -e cycles)" 65 85
		assert_between "$(share_of_small_core --cpu-time both)" 55 90
		assert_equal "$(perf script --cpu-time both -F event | sort -u | xargs)" wall-time:
	done
}

@test "the browser of top has one event, and its text a table for each kind" {
	start split 100000
	open_terminal 100 20 "env PERF_MACHINE='alder-lake current' imitated-perf top -p $STARTED_PID"
	see three_quarters "event 'cycles:P'" '!1 of 2'
	run -0 on alder-lake current top -p "$STARTED_PID" -d 0.1 --iterations 1
	assert_equal "$(grep -c PerfTop <<<"$output")" 2
	run -0 on alder-lake current top -p "$STARTED_PID" -d 0.1 --iterations 1 --hybrid-merge
	assert_equal "$(grep -c PerfTop <<<"$output")" 1
}
