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
