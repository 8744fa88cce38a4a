#!/usr/bin/env bats
# The recorder says why it has nothing, refuses what would be wrong, and gives nothing away.
load ../support/record

need_pid_namespaces() {
	need_root
	unshare -pf --mount-proc true 2>/dev/null || skip "pid namespaces cannot be made here"
}

@test "without samples, -u says that the command ran as the caller, and so do the readers" {
	make_spare_user
	cause="no process of '$SPARE_UID' was busy, and the command ran as 'root'"
	run -0 perf record -B -u "$SPARE_UID" split 20
	assert_contains "$output" "$cause"
	for reader in 'report --stdio' script annotate 'flamegraph -o graph.svg'; do
		# shellcheck disable=SC2086 # several words
		run perf $reader
		assert_contains "$output" "$cause"
	done
}

@test "without samples, -p names the children that were already running" {
	# shellcheck disable=SC2016 # expanded by that shell
	start sh -c 'sleep 100 & echo $! >child; wait'
	wait_for test -s child
	adopt "$(<child)"
	run -0 perf record -B -e cpu-clock:u -p "$STARTED_PID" sleep 0.1
	assert_contains "$output" "-p leaves out children that were already running"
	assert_contains "$output" "add them with -p $(<child)"
	run -0 perf record -B -D 100000 true
	assert_contains "$output" "the events were never enabled"
	run -0 perf record -B split 20
	assert_lacks "$output" warning
}

@test "a stream whose recorder was killed is unfinished, and its repaired copy is not" {
	# shellcheck disable=SC2016 # expanded by the workload
	perf record -q -o - sh -c 'split 20; sleep 0.5; kill -KILL $PPID' >killed.data || true
	run -0 perf script -F tid -i killed.data
	assert_contains "$output" "is unfinished"
	perf data repair -q -i killed.data -o - >repaired.data
	perf record -q -o - split 20 >whole.data
	for file in repaired.data whole.data; do
		run -0 perf script -F tid -i $file
		assert_lacks "$output" warning
	done
}

@test "the losses of switched files add up to the recorder's, by either kind of record" {
	# shellcheck disable=SC2016 # expanded by the workload
	run -0 perf record -B -m 1 -e cpu-clock --switch-output sh -c 'for i in 1 2; do
		kill -STOP $PPID; split 50; kill -CONT $PPID; sleep 0.3; split 5; kill -USR2 $PPID; sleep 0.3; done'
	lost=$(grep -oP 'warning: lost \K[0-9]+' <<<"$output")
	for file in perf.data.*; do
		perf report --stats -i "$file" | awk '/stats:/ { events++ } events > 1 && /LOST_SAMPLES/ { print $3 }' >>counted
		perf script -q --show-lost-events -i "$file" | grep -oP 'lost \K[0-9]+' >>overflowed || true
		perf script -i "$file" 2>&1 | grep -oP 'warning: \K[0-9]+(?= samples .* lost)' >>warned || true
	done
	for figures in counted overflowed warned; do
		assert_equal "$(($(paste -sd+ $figures)))" "$lost"
	done
	assert_between "$(wc -l <warned)" 2 3
}

@test "a /proc of another pid namespace is refused" {
	need_pid_namespaces
	for command in 'record true' 'top -p 1 --iterations 1' 'stat -p 1 true'; do
		# shellcheck disable=SC2086 # several words
		run -1 unshare -pf perf $command
		assert_contains "$output" "/proc belongs to another pid namespace"
	done
	run -0 unshare -pf perf stat true
	unshare -pf --mount-proc perf record -q -N -e cpu-clock split 20
	assert_spun quarter 20
}

@test "in a pid namespace, the scheduler's views have its ids, and minus the host's for others" {
	need_pid_namespaces
	need_tracepoints
	unshare -pf --mount-proc perf record -q -B -e sched:sched_switch sh -c 'echo $$ >pid; exec sleep 0.01'
	assert_contains "$(perf sched timehist -q -p "$(<pid)")" "sleep[$(<pid)]"
	run -0 perf sched map -q
	run -1 grep -E '=> .*:[0-9]{3,}$' <<<"$output"
}

@test "root does not write a recording into a file of another user" {
	make_spare_user
	as_spare_user touch theirs.data stream
	exec {held}<theirs.data
	perf record -q -N -o theirs.data split 10
	assert_equal "$(stat -c '%u %a' theirs.data) $(wc -c <&"$held")" "0 600 0"
	for command in 'record -o - true' 'record -o /dev/stdout true' 'data repair -i theirs.data -o -'; do
		run -1 sh -c "perf $command >stream"
		assert_contains "$output" "is a file of another user"
		[[ ! -s stream ]]
	done
	SUDO_UID=$SPARE_UID perf record -q -o - true >stream
	[[ -s stream ]]
}

@test "a command's arguments reach no file, unless they are asked for" {
	perf flamegraph -q -- /bin/sh -c 'split 10' hunter2
	grep -q '"title":"sh"' flamegraph.html
	run -1 grep -q hunter2 flamegraph.html perf.data
	perf record -q -B -e cpu-clock -- true hunter2
	[[ $(perf report --header-only | grep cmdline) == *"record -q -B -e cpu-clock -- true " ]]
	perf record -q -B --cmdlines true hunter2
	assert_contains "$(perf report --header-only)" "true hunter2"
}

@test "an export that is interrupted or killed leaves nothing behind" {
	mkdir out
	for signal in INT TERM KILL; do
		rm -f started
		start env --default-signal perf flamegraph -q -o out/graph.html -- sh -c 'echo $$ >started; exec sleep 9'
		wait_for test -s started
		adopt "$(<started)"
		assert_equal "$(ls -A out)" ""
		kill -$signal "$STARTED_PID"
		wait "$STARTED_PID" || true
		assert_equal "$(find out -type f ! -name graph.html)" ""
		rm -f out/graph.html
	done
}
