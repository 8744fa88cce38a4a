#!/usr/bin/env bats
# A name comes only from what ran, though a pid, a build-id or a size and time are another's too.
load ../support/record
load ../support/symbols

teardown() {
	kill_started
	[[ ! -s pid ]] || rm -f "/tmp/perf-$(head -1 pid).map"
}

record() {
	perf record -q -e cpu-clock:u -F 2000 "$@"
}

# The names at the address where 'lives' has its code, in order, without repetition.
generated_names() {
	perf script -F ip,sym "$@" | awk '$1 ~ /^5000000/ { print $2 }' | uniq | xargs
}

hot_functions() {
	perf script -F pid,ip,sym "$@" | awk '/_hot$/ && !seen[$1 $3]++ { print $3 }' | xargs
}

need_own_pids() {
	need_root
	unshare -pf --mount-proc sh -c 'echo 99 >/proc/sys/kernel/ns_last_pid' ||
		skip "the next pid cannot be chosen here"
}

# record_in_one_pid STEPS STEPS: two processes, one after the other, with the pid 31000.
record_in_one_pid() {
	echo 31000 >pid
	# shellcheck disable=SC2016 # expanded by the workload
	unshare -pf --mount-proc perf record -q -e cpu-clock:u sh -c 'for steps; do
		sleep 0.1; echo 30999 >/proc/sys/kernel/ns_last_pid; lives $steps; done' sh "$@"
}

@test "two processes with one pid each keep their own map, whether it is replaced or emptied" {
	need_own_pids
	for renewal in unlink ''; do
		record_in_one_pid "name=first spin=50" "$renewal name=second spin=50"
		assert_equal "$(generated_names)" "first second"
	done
}

@test "a process that wrote no map is not given that of the next with its pid" {
	need_own_pids
	record_in_one_pid "unlink spin=50" "name=second spin=50"
	assert_equal "$(generated_names)" "[unknown] second"
	assert_contains "$(perf report --stdio 2>&1)" "by the next program with that pid"
}

@test "the program before an exec never gets the names of the one after it" {
	record -- lives until=. name=first spin=50 exec spin=100 name=second >pid
	assert_equal "$(generated_names)" "first second"
}

@test "nor does the program after an exec get those of the one before it" {
	record -- lives until=. name=first spin=50 exec spin=50 >pid
	assert_equal "$(generated_names)" "first [unknown]"
}

@test "a runtime with threads that is restarted in a new pid namespace keeps each run's names" {
	need_own_pids
	need_program node
	echo 1 >pid
	for name in one two; do
		echo "function $name(n) { let s = 0; for (let i = 0; i < n; i++) s += i % 7; return s; }
			for (let i = 0; i < 40; i++) $name(1e6);" >$name.js
	done
	# shellcheck disable=SC2016 # expanded by the workload
	record -N -- sh -c 'for name in one two; do unshare -pf --mount-proc node --perf-basic-prof $name.js; done'
	assert_equal "$(perf script -F ip,sym | grep -oP '/\K(one|two)(?=\.js)' | uniq | xargs)" "one two"
}

@test "a map that is changed after its process has ended lends no names" {
	record -B -- lives until=. name=first spin=50 >pid
	assert_equal "$(generated_names)" first
	echo "50000000 100 another" >"/tmp/perf-$(<pid).map"
	assert_equal "$(generated_names)" "[unknown]"
	assert_equal "$(generated_names --symfs /)" another
}

@test "a map that is dumped after the recording outranks one from before it, which is warned of" {
	for renewal in unlink spin=0; do
		rm -f pid dump
		start lives name=stale until=dump "$renewal" name=fresh >pid
		wait_for test -s pid
		sleep 0.05
		record -p "$STARTED_PID" sleep 0.1
		run -0 generated_names
		assert_contains "$output" "was written before the recording"
		assert_equal "${lines[-1]}" stale
		touch dump
		wait "$STARTED_PID"
		run -0 generated_names
		assert_equal "$output" fresh
		rm "/tmp/perf-$(<pid).map"
	done
}

@test "a map that has only grown since does not change the names that were recorded" {
	start lives name=early until=never >pid
	wait_for test -s pid
	sleep 0.05
	record -p "$STARTED_PID" sleep 0.1
	echo "50000000 100 later" >>"/tmp/perf-$(<pid).map"
	run -0 generated_names
	assert_equal "$output" early
}

# Moves the code within the file, and keeps the build-id.
patch_binary() {
	need_program patchelf
	patchelf --set-rpath "/opt/$(printf 'x%.0s' {1..200})" "$1"
	assert_equal "$(build_id "$1")" "$(build_id original)"
}

@test "a binary that was patched after the recording is not taken for the one that ran" {
	build original first_hot -no-pie
	cp original app
	record -- ./app
	perf annotate first_hot >before
	patch_binary app
	assert_equal "$(perf annotate first_hot)" "$(<before)"
	rm -r .cache
	run -1 perf annotate first_hot
	assert_contains "$output" "is not the file that ran"
}

@test "a binary and its patched twin that run under one path each get their names" {
	build original first_hot -no-pie
	cp original twin
	patch_binary twin
	# shellcheck disable=SC2016 # expanded by the workload
	record -N -- sh -c 'for each in original twin; do cp $each app; ./app 200; rm app; done'
	assert_equal "$(hot_functions)" "first_hot first_hot"
	assert_between "$(count_samples first_hot)" 500 1200
}

@test "files of one size and time are told apart by their contents, even behind the recorder's back" {
	build aaa aaa_hot -Wl,--build-id=none
	build bbb bbb_hot -Wl,--build-id=none
	touch -d 2020-01-01 aaa bbb
	assert_equal "$(stat -c %s aaa)" "$(stat -c %s bbb)"
	both='cp -p aaa app; ./app 100; cp -p bbb app; ./app 100'
	record -N -- sh -c "$both"
	assert_equal "$(hot_functions)" bbb_hot
	record -N -- sh -c "sleep 0.1; kill -STOP \$PPID; sleep 0.1; $both; kill -CONT \$PPID"
	assert_equal "$(hot_functions)" bbb_hot
	assert_contains "$(perf report --stdio 2>&1)" "was overwritten before the recorder could examine it"
	record -B -- ./app
	cp -p aaa app
	assert_lacks "$(names)" _hot
}

@test "a binary that is overwritten in place between two switched files is named in each" {
	build aaa aaa_hot
	build bbb bbb_hot
	start sh -c 'until [ -e go ]; do sleep 0.01; done; cp aaa app; ./app 100; touch ran
		until [ -e on ]; do sleep 0.01; done; cp bbb app; ./app 100'
	start_recorder perf record -N -e cpu-clock:u --switch-output -p "$STARTED_PID"
	touch go
	wait_for test -e ran
	kill -USR2 "$RECORDER"
	wait_for grep -q Dump recorder.log
	touch on
	wait "$RECORDER"
	assert_equal "$(for file in perf.data.*; do hot_functions -i "$file"; done | xargs)" "aaa_hot bbb_hot"
}
