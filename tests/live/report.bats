# perf report and perf diff on recordings of real programs.
load ../support/common
load ../support/report

setup() {
	enter_test_directory
	need_perf_events
}

# figure PATTERN COLUMN: that column of the first row on standard input that matches, as a number.
figure() {
	squeeze | awk -v pattern="$1" -v column="$2" '$0 ~ pattern { print $column + 0; exit }'
}

@test "a recording with symbols and stacks reads as in the reference" {
	need_reference
	perf record -q -e '{cpu-clock,task-clock}:u' -F 997 -g -- phases fan 40
	assert_as_reference --no-inline --no-children -g none -n --show-total-period -d phases
	assert_as_reference --no-inline --no-children -g none --no-group --hierarchy -s comm,dso
	assert_as_reference --no-inline -g none --percent-limit 20 -s sym
}

@test "source lines, files and inlined functions" {
	perf record -q -e cpu-clock:u -g -- phases naps 10
	local flat=(--no-children -g none)
	assert_between "$(perf report "${flat[@]}" -s srcfile | figure 'spin.h$' 1)" 80 100
	assert_between "$(perf report "${flat[@]}" -s inline | figure ' spin_for_ms$' 1)" 80 100
	assert_contains "$(perf report "${flat[@]}" -s srcline | squeeze | head -1)" 'spin.h:'
	assert_between "$(perf report -g none | figure ' work .inlined.$' 1)" 80 100
	assert_lacks "$(perf report --no-inline)" '(inlined)'
	assert_contains "$(perf report -g srcline,folded)" 'naps phases.c:'
}

@test "a stripped binary is listed with its share and the reason" {
	need_program strip
	objcopy --strip-all --remove-section .note.gnu.build-id "$WORKLOADS/split" bare
	perf record -q -e cpu-clock:u -- ./bare 40
	assert_between "$(perf report 2>&1 >/dev/null | figure '/bare: it is stripped' 1)" 80 100
	assert_contains "$(perf report -P -s dso)" "$PWD/bare"
}

@test "tracepoints sort by their text, or by a field" {
	need_root
	perf record -q -e syscalls:sys_enter_write -- bash -c 'echo a; echo b; echo c; echo long' \
		>/dev/null || skip "the kernel has no system call tracepoints"
	assert_contains "$(perf report)" 'Trace output'
	assert_equal "$(perf report -s count -n | squeeze)" $'75.00% 3 2\n25.00% 1 5'
}

@test "sleep counts as off-CPU time" {
	need_root
	perf record -q --off-cpu -g -- phases naps 20
	local naps=(--no-children -g none -F 'period,sym') asleep
	assert_between "$(perf report --cpu-time on "${naps[@]}" | figure ' naps$' 1)" 80e6 120e6
	asleep=$(perf report --cpu-time off -g folded,0,period --no-children -s comm |
		awk '/nanosleep/ { sum += $1 } END { print sum }')
	assert_between "$asleep" 99e6 5e9
	assert_contains "$(perf report --cpu-time both)" "of event 'wall-time'"
}

@test "latency leaves serial time whole" {
	perf record -q --latency -- phases fan 50
	assert_contains "$(perf report --latency)" '#  Latency '
	assert_between "$(perf report --latency -F period,sym | figure ' serial$' 1)" 40e6 60e6
	assert_between "$(perf report --latency -F period,sym | figure ' parallel$' 1)" 40e6 120e6
}

@test "diff follows a renamed binary, and marks more work but not the same work" {
	cp "$WORKLOADS/split" app-1
	objcopy --remove-section .note.gnu.build-id "$WORKLOADS/split" app-2
	perf record -q -e cpu-clock:u -o old.data -- ./app-1 120
	perf record -q -e cpu-clock:u -o same.data -- ./app-2 120
	perf record -q -e cpu-clock:u -o more.data -- ./app-2 240
	run -0 perf diff -c abs -s comm,dso,sym old.data more.data
	assert_contains "$output" "'app-2' is compared with the baseline's 'app-1'"
	assert_contains "$output" 'Total time differs'
	assert_contains "$(grep -m1 '^ ' <<<"$output" | squeeze)" '* app-1 app-1 [.] three_quarters'
	assert_lacks "$(perf diff -c abs old.data same.data)" '*'
}

@test "a terminal gets a progress bar that is erased, a pager and colour" {
	need_program script
	local line='perf record -q -e cpu-clock:u -o - -- split 700 | perf report --stdio -i - -s comm'
	output=$(TERM=xterm PAGER='sed s/^/paged:/' script -qec "$line" /dev/null </dev/null)
	assert_contains "$output" $'\r\e[KReading samples '
	assert_contains "$output" $'\r\e[Kpaged:#'
	assert_contains "$output" $'paged:  \e[31m'
}
