#!/usr/bin/env bats
# An idle machine, a recorder in a pid namespace, and two profilers. answers.sh makes the files.
load guest

setup_file() {
	boot_guest 2
}

# share NAME PATTERN OPTION...: the percentage of the rows that match.
share() {
	perf report -q --stdio -i "$GUEST_OUT/$1.data" "${@:3}" | squeeze |
		PATTERN=$2 awk '$0 ~ ENVIRON["PATTERN"] { sum += $1 } END { if (NR) print sum + 0 }'
}

@test "an idle machine's load is nobody's" {
	assert_between "$(share idle '\[idle\] \[idle\] \[idle\]$' -s user,cgroup,container)" 60 100
	assert_equal "$(share idle '% root swapper' -s user,comm)" 0
	assert_equal "$(perf script -i "$GUEST_OUT/idle.data" -c swapper -F cgroup | sort -u | xargs)" /
	assert_contains "$(squeeze <"$GUEST_OUT/idle.top")" "% [idle] [idle]"
	run -0 perf script -i "$GUEST_OUT/root.data" -F comm
	assert_lacks "$output" swapper
}

@test "tasks outside the recorder's pid namespace are not the idle task, nor root's" {
	assert_between "$(share confined '% \[outside\] unknown$' -s comm,user)" 20 90
	assert_equal "$(share confined 'swapper|idle' -s comm,user)" 0
	assert_between "$(share confined '% split root$' -s comm,user)" 10 80
	assert_contains "$(<"$GUEST_OUT/confined.log")" "are shown together as [outside]"
}

@test "the scheduler's map of such a recording has the namespace's ids, and minus the host's" {
	run -0 perf sched map -i "$GUEST_OUT/confined-sched.data" --color=always --color-pids "$(<"$GUEST_OUT/pid")"
	assert_contains "$output" "=> sleep:$(<"$GUEST_OUT/pid")"$'\e'
	assert_contains "$output" "=> outsider:-$(<"$GUEST_OUT/outsider.pid")"
}

@test "our recording of the machine leaves another profiler's mappings as they are" {
	need_reference
	for name in theirs whole; do
		mappings=$(reference script -i "$GUEST_OUT/$name.data" --show-mmap-events | grep 'MMAP2.*/split')
		assert_lacks "$mappings" '<'
	done
}

@test "a CPU that comes online later is recorded, also when it comes back" {
	local name turn
	for name in hotplug-machine hotplug-workload; do
		assert_lacks "$(<"$GUEST_OUT/$name.log")" warning
		for turn in first second; do
			# 400 ms at 250 Hz
			assert_between "$(perf script -i "$GUEST_OUT/$name.data" -F comm -C 1 | grep -c $turn)" 40 250
		done
	done
}
