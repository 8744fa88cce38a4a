#!/usr/bin/env bats
load guest

setup_file() {
	boot_guest 8
}

sched() {
	perf sched -i "$GUEST_OUT/$1.data" "${@:2}"
}

reference_sched() {
	reference sched -i "$GUEST_OUT/$1.data" "${@:2}" 2>/dev/null
}

# The time of each row, and its legend if it has one.
switches_of_map() {
	awk '{ for (i = 1; $i != "secs"; i++) continue; print $(i - 1), $(i + 3) }'
}

@test "the map has eight columns and a unique name for each of over 300 tasks" {
	sched crowd map >rows
	assert_equal "$(awk '{ print index($0, " secs") }' rows | sort -u)" $((2 + 8 * 5 + 2 + 12 + 1))
	tasks=$(grep -o ' => .*' rows | sed 's/.*://' | sort -u | wc -l)
	assert_between "$tasks" 303 400
	assert_equal "$(grep -o 'secs [^ ]* *=>' rows | sort -u | wc -l)" "$tasks"
	assert_equal "$(grep -c ' => sleep:' rows)" 1
}

@test "the map has the reference's rows and legends" {
	need_reference
	diff <(reference_sched crowd map | switches_of_map) <(sched crowd map | switches_of_map)
}

@test "--color-pids colours all 301 threads of a process, and no other task" {
	pid=$(perf script -i "$GUEST_OUT/crowd.data" -F pid -c pingpong | awk 'NR == 1 { print $1 }')
	sched crowd map --color=always --color-pids "$pid" >rows
	assert_equal "$(grep -oP '\x1b\[34m[A-Z]\d+ ' rows | sort -u | wc -l)" 301
	assert_equal "$(grep -P ' => pingpong:\d+$' rows)" ""
}

@test "latency gives the reference's figures for each thread" {
	need_reference
	reference_sched crowd latency -p | grep pingpong: | sort >expected
	assert_equal "$(wc -l <expected)" 301
	sched crowd latency -p | grep pingpong: | sort >actual
	diff <(cut -d'|' -f1,2 expected) <(cut -d'|' -f1,2 actual)
	# Now and then a wakeup overtakes a switch-out, and the reference misses that delay.
	assert_between "$(comm -12 expected actual | wc -l)" 270 301
}

@test "timehist has the reference's rows, and the names that it loses when a thread exits" {
	need_reference
	reference_sched crowd timehist --state -n | grep -E '^.{24}pingpong' >expected
	assert_between "$(wc -l <expected)" 100 100000
	sched crowd timehist --state -n >actual
	# Columns 68 to 78 hold the delay, which the reference misses now and then.
	assert_equal "$(grep -vxFf <(cut -c-67,79- actual) <(cut -c-67,79- expected))" ""
	assert_between "$(grep -cvxFf actual expected)" 0 30
	assert_equal "$(grep -c '^.\{24\}:' actual)" 0
	sched crowd timehist -s >summary
	assert_equal "$(grep -c 'pingpong\[' summary)" 301
	assert_contains "$(<summary)" "context switches: $(perf script -i "$GUEST_OUT/crowd.data" | grep -c sched_switch:)"
}

@test "script prints what the reference prints" {
	need_reference
	diff <(reference script -i "$GUEST_OUT/crowd.data" -F cpu,time,event,trace 2>/dev/null) \
		<(sched crowd script -F cpu,time,event,trace)
}

@test "why names the planted hog, with its user and cgroup" {
	sched hog why --comm split >answer
	[[ $(grep -A2 'Total delay by culprit' answer | tail -1) =~ \ yes\[[0-9]+\]\ \ user\ bob\ \ cgroup\ /batch$ ]] || fail "$(<answer)"
	assert_contains "$(<answer)" "stood idle meanwhile"
	assert_contains "$(sched hog latency --by user)" "alice:("
	assert_contains "$(sched hog map --color=always --color-cgroups /batch)" $'\e[34m'
}

@test "timehist shows call chains, and a trace can be piped" {
	assert_contains "$(<"$GUEST_OUT/chains.txt")" "do_nanosleep <- hrtimer_nanosleep"
	assert_contains "$(<"$GUEST_OUT/piped.txt")" ".  => swapper:0"
}
