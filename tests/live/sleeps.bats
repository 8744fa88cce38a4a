# A sleep counts for all of the recording that it covers, wherever it began.
load ../support/runtimes

setup() {
	need_root
	enter_test_directory
}

is_stuck() {
	grep -qx waiter /proc/"$1"/task/*/comm && [[ $(cut -d' ' -f3 /proc/"$1"/task/*/stat | xargs) == "S S" ]]
}

start_stuck() {
	start "${@:-stuck}"
	STUCK=$STARTED_PID
	wait_for is_stuck "$STUCK"
}

# slept COMM REPORT_OPTION...: in milliseconds.
slept() {
	perf report --stdio -q --no-children -g none --cpu-time off -s comm -F period,comm -f "${@:2}" 2>/dev/null |
		awk -v comm="$1" '$2 == comm { print $1 / 1e6 }'
}

# assert_as_long_as_ticker REPORT_OPTION...: the first thread is off the CPU nearly all the time.
assert_as_long_as_ticker() {
	assert_between "$(awk -v a="$(slept waiter "$@")" -v b="$(slept stuck "$@")" 'BEGIN { if (b) print a / b }')" 0.99 1.2
}

@test "a thread that was stuck before the recording has its time and its stack" {
	local mode upstream
	start_stuck
	for mode in fp unwind dwarf; do
		perf record -q --off-cpu --call-graph $mode -p "$STUCK" -- sleep 0.5
		assert_between "$(slept waiter)" 500 5000
		assert_as_long_as_ticker
		fold --cpu-time off -c waiter
		[[ $mode == fp ]] || assert_share . 'wait_for_lock;.*clone3?$' 100
		assert_lacks "$(<said)." "lost"
	done
	for upstream in $(upstream_perfs); do
		assert_equal "$("$upstream" script -G -F tid,event | squeeze | sort)" "$(perf script -G -F tid,event | squeeze | sort)"
	done
}

@test "so it has for its user, and without BPF" {
	make_spare_user
	start_stuck exec_as_spare_user stuck
	perf record -q --off-cpu --call-graph unwind -u "$SPARE_UID" -- sleep 0.5
	assert_as_long_as_ticker
	assert_equal "$(perf script -G --cpu-time off -F uid | sort -u | xargs)" "$SPARE_UID"

	setpriv --bounding-set -bpf,-sys_admin perf record -q --off-cpu --call-graph unwind -p "$STUCK" -- sleep 0.5
	assert_as_long_as_ticker
	fold --cpu-time off -c waiter
	assert_share . 'wait_for_lock' 100
}

@test "a sleep goes on in each switched file, and in the flight recorder's" {
	local file
	start_stuck
	perf record -q --off-cpu --call-graph unwind -p "$STUCK" -o part --switch-output=1s -- sleep 2.5
	for file in part.*; do
		assert_as_long_as_ticker -i "$file"
		fold -i "$file" --cpu-time off -c waiter
		assert_share . 'wait_for_lock' 100
	done
	assert_between "$(slept waiter -i part.*)" 2500 8000
	perf record -q --off-cpu --overwrite -p "$STUCK" -- sleep 0.5
	assert_as_long_as_ticker
}

@test "shares of the time clip a sleep that covers them" {
	start_stuck
	perf record -q --off-cpu -p "$STUCK" -- sleep 0.5
	assert_equal "$(slept waiter --time 0%-100%)" "$(slept waiter)"
	assert_between "$(awk -v a="$(slept waiter --time 40%-50%)" -v b="$(slept waiter)" 'BEGIN { print a / b }')" 0.099 0.101
}

@test "a Python that was asleep has its functions" {
	need_program /usr/bin/python3
	start /usr/bin/python3 -c 'import time
def waiter():
    open("ready", "w").close()
    time.sleep(100)
waiter()'
	wait_for test -e ready
	perf record -q --off-cpu --call-graph unwind -p "$STARTED_PID" -- sleep 0.3
	fold --cpu-time off
	assert_share ';waiter;' ';waiter;<module>;' 100
}
