#!/usr/bin/env bats
# perf top on processes of the test's own, and on a uid that nobody else has.
load ../support/screen

setup() {
	enter_test_directory
	need_perf_events
}

teardown() {
	close_terminal
	kill_started
	remove_spare_user
}

# Starts a shell command as TARGET, which waits until release_target.
hold_target() {
	mkfifo gate
	start sh -c "read -r line <gate; $1" >target.out
	TARGET=$!
}

release_target() {
	echo >gate
}

# Starts top as TOP, printing to the file 'tables', and waits for its first refresh.
start_top() {
	start perf top -e cpu-clock -d 0.1 "$@" >tables 2>warnings
	TOP=$!
	wait_for grep -q PerfTop tables || fail "top did not start:" "$(cat warnings)"
}

# watch COMMAND [OPTION...]: all tables of a command's life, each with only its own samples.
watch() {
	hold_target "$1"
	start_top -p "$TARGET" -z -n "${@:2}"
	release_target
	wait "$TOP"
	rm gate
}

samples_of() {
	awk -v pattern="$1" '$1 ~ /%$/ && $0 ~ pattern { sum += $2 } END { print sum + 0 }' tables
}

@test "the tables hold the known profile of a process, and end with it" {
	watch 'exec split 400' -F 1000
	assert_between "$(samples_of 'split +\\[\\.\\] three_quarters')" 250 400
	assert_between "$(samples_of 'split +\\[\\.\\] one_quarter')" 75 140
	grep -Eq "^   PerfTop: +[1-9][0-9]* irqs/sec  kernel: ?[0-9.]+%  exact: +0.0% lost: 0/0 drop: 0/0 \[1000Hz cpu-clock(:u)?\],  \(target_pid: $TARGET\)$" tables
}

@test "old samples decay and are then gone, unless -z forgets them at once" {
	hold_target 'split 20; exec sleep 600'
	start_top -p "$TARGET" -F 200 -s comm
	release_target
	wait_for grep -q split tables
	last_tables_lack_split() { ! tail -n 8 tables | grep -q split; }
	wait_for last_tables_lack_split
	assert_between "$(grep -c split tables)" 12 60
}

@test "the options choose the rows" {
	watch 'exec split 60' -E 1 -s +comm
	awk '/PerfTop/ { rows = 0 } /^ +[0-9.]+%/ && ++rows > 1 { exit 1 }' tables
	grep -Eq 'three_quarters +split' tables
	watch 'exec split 60' --symbols one_quarter
	assert_equal "$(samples_of .)" "$(samples_of one_quarter)"
	(($(samples_of one_quarter) > 0))
	watch 'exec split 60' -U
	assert_equal "$(samples_of '\\[\\.\\]')" 0
	watch 'exec split 60' -K --hierarchy -s comm,symbol --comms split --dsos split --percent-limit 1
	grep -Eq '^ {6,}[0-9.]+% .*three_quarters' tables
	assert_equal "$(samples_of '\\[k\\]')" 0
}

@test "call graphs are walked by frame pointers and by DWARF" {
	for mode in fp dwarf unwind; do
		watch 'exec split 60' --call-graph "$mode" -F 500
		grep -Eq '^ +(100|9[0-9])\.[0-9]+% +0.00% .* main$' tables
		[[ $mode == fp ]] || grep -Eq '\[\.\] _start$' tables
	done
}

@test "generated code is named as its map grows, and as its place is reused" {
	for mode in map dump; do
		watch "exec jit $mode 700" -F 200
		rm -f "/tmp/perf-$TARGET.map"
		(($(samples_of 'first version') > 0 && $(samples_of 'second version') > 0))
	done
}

@test "--iterations counts refreshes, and bad options are refused before any" {
	start sleep 600
	run -0 perf top -p $! -d 0.1 --iterations 3
	assert_equal "$(grep -c PerfTop <<<"$output")" 3
	run -129 perf top -p $! -d 0
	assert_contains "$output" "'0' is not a delay"
	run -129 perf top -p $! -s simbol
	assert_contains "$output" "did you mean 'symbol'?"
	run -129 perf top -p $! -f 5
	assert_contains "$output" "--percent-limit"
	run ! perf top -u no-such-user
	assert_contains "$output" "no-such-user"
}

@test "a closed pipe ends it quietly, and a full disk with an error" {
	start sleep 600
	run -0 bash -c "perf top -q -p $! -d 0.1 | head -n 2 >/dev/null"
	assert_equal "$output" ""
	run -1 bash -c "perf top -p $! -d 0.1 >/dev/full"
	assert_contains "$output" "no space left"
}

@test "--uid shows a later process of that user, never another's, amid short-lived ones" {
	make_spare_user
	cp split not-theirs
	cp split latecomer
	start ./not-theirs 600000
	start_top --uid "$SPARE_UID" -s user,comm
	seq 200 | as_spare_user xargs -n 1 ./split 1
	start exec_as_spare_user ./latecomer 600000
	wait_for grep -Eq "% +$SPARE_UID +latecomer" tables
	kill -TERM "$TOP"
	status=0
	wait "$TOP" || status=$?
	assert_equal "$status" 143
	grep -q "(uid: $SPARE_UID, " tables
	run -1 grep not-theirs tables
	assert_contains "$(<warnings)" "has no processes yet"
}

@test "users can watch themselves, and a later warning neither tears the screen nor is lost" {
	make_spare_user
	(($(</proc/sys/kernel/perf_event_paranoid) <= 2)) || skip "kernel.perf_event_paranoid forbids it"
	open_terminal 120 12 \
		"setpriv --reuid $SPARE_UID --regid $SPARE_UID --clear-groups ./perf top -u $SPARE_UID -d 0.1"
	see "UID: $SPARE_UID"
	start exec_as_spare_user ./split 600000
	see 'split +\[\.\] three_quarters'
	press w Left f
	see frozen '!press w'
	# Its real uid is the user's, but with root's effective uid it may not be observed.
	start setpriv --ruid "$SPARE_UID" sleep 600
	see '1 warning: press w' "^ warning: .*$!" '^ perf top ' three_quarters
	press q
	see_ended 0
	see "^warning: .*$!"
}

@test "the browser names the user, and freezes, zeroes and changes its delay" {
	make_spare_user
	open_terminal 110 14 "perf top --uid $SPARE_UID -d 0.1"
	see "^ perf top .* UID: $SPARE_UID" "user '$SPARE_UID' has no processes yet" 'delay: 0.1s'
	start exec_as_spare_user ./split 600000
	see '% █+ +[01]\.[0-9]{2} +[0-9]+:split +split +\[\.\] three_quarters' 'CPUs?: [0-9.]+ busy, [0-9.]+ idle'
	press f
	see frozen

	local frozen
	frozen=$(grep % <<<"$SCREEN" | grep -v samples/s)
	sleep 0.4
	see frozen
	assert_equal "$(grep % <<<"$SCREEN" | grep -v samples/s)" "$frozen"
	press D 1h Enter
	see 'delay: 3600s'
	kill "${STARTED[@]}"
	press D 0.1 Enter
	see ' 0 samples/s' three_quarters
	press z
	see 'Waiting for samples' '!frozen' '!no processes'
	press q
	see_ended 0
}

@test "the browser annotates a function, and stays when the target exits" {
	start split 600000
	open_terminal 110 40 "perf top -p $! -d 0.1"
	see "PID: $!" '^ split +\[\.\] three_quarters'
	press a
	see 'Percent +three_quarters' '[0-9]% █' 'spin.h:[0-9]+ +for \(volatile'
	press s
	see '!for \(volatile'
	kill "${STARTED[@]}"
	press q
	see 'the target has exited' 'Overhead' three_quarters
	press C-c
	see_ended 0
}

@test "report shows its progress through a long recording, and q leaves it" {
	mkfifo stream
	start split 600000
	start perf record -q -e cpu-clock -c 50000 -o - -p $! 1<>stream
	open_terminal 80 10 'perf report -i stream'
	see "Reading 'stream'" '[0-9]+ MB'
	press q
	see_ended 0
}
