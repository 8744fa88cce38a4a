#!/usr/bin/env bats
# perf record -u and --sample-uid, on a uid that nobody else has. tests/guest has whole machines.
load ../support/record

# Uid changes are exact only where the process connector works, which excludes containers.
need_exact_uids() {
	make_spare_user
	[[ $(perf record -B --sample-uid -o /dev/null true 2>&1) != *approximate* ]] ||
		skip "the process connector is not available"
}

methods() {
	perf record -q --uid-method=bpf -u "$SPARE_UID" -o /dev/null true 2>/dev/null && echo bpf
	echo filter threads
}

@test "a process is recorded from its first sample as the user until its last" {
	need_exact_uids
	for method in $(methods); do
		run -0 perf record -v -N -e cpu-clock --uid-method="$method" -u "$SPARE_UID" \
			chameleon real "$SPARE_UID" 20
		assert_contains "$output" "uid method: $method"
		assert_contains "$output" "has no processes yet"
		assert_spun 'chameleon.*as_user' 20
		assert_equal "$(count_samples '(before|after)_change')" 0
		assert_equal "$(perf script -F uid | sort -u | xargs)" "$SPARE_UID"
	done
}

@test "the real uid counts, thread by thread" {
	need_exact_uids
	for method in $(methods); do
		perf record -q -N -e cpu-clock --uid-method="$method" -u "$SPARE_UID" \
			sh -c "chameleon effective $SPARE_UID 10; chameleon thread $SPARE_UID 20"
		assert_spun as_user 20
		assert_equal "$(count_samples '(before|after)_change|other_thread')" 0
		assert_equal "$(perf script -F tid | sort -u | wc -l)" 1
	done
}

@test "nobody else's samples, names, mappings or switches reach the file" {
	need_exact_uids
	need_tracepoints
	cp split somebody-else
	for method in $(methods); do
		perf record -q -N --switch-events -e cpu-clock,syscalls:sys_enter_exit_group \
			--uid-method="$method" -u "$SPARE_UID" sh -c "./somebody-e* 30 &
			setpriv --reuid $SPARE_UID sh -c 'split 20; split 20'; wait"
		assert_spun 'split.*quarter' 40
		assert_equal "$(perf script -F event | grep -c exit_group)" 3
		run -1 grep -c somebody-else perf.data
		assert_equal "$(perf script --show-switch-events | grep -c CPU_WIDE)" 0
	done
	assert_upstream_agrees perf.data
}

@test "a list of users takes each of them, and -p overrides it" {
	need_exact_uids
	perf record -q -B -e cpu-clock -u "$SPARE_UID, $((SPARE_UID + 5000000))" sh -c "
		for uid in $SPARE_UID $((SPARE_UID + 5000000)) $((SPARE_UID + 9000000)); do
			setpriv --reuid \$uid split 10; done"
	assert_equal "$(perf script -F uid | sort -u | xargs)" "$SPARE_UID $((SPARE_UID + 5000000))"
	run -0 perf record -B -u "$SPARE_UID" -p $$ true
	assert_contains "$output" "warning:"
}

@test "--sample-uid follows a change of uid, and stores the names" {
	need_exact_uids
	perf record -q -N -e cpu-clock --sample-uid chameleon real "$SPARE_UID" 20
	assert_equal "$(perf script -F user,ip,sym | awk '/(before|after)_change|as_user/ { print $1, $3 }' | uniq)" \
		"root before_change"$'\n'"$SPARE_UID as_user"$'\n'"root after_change"
}

@test "without the process connector, uids are approximate and the file says so" {
	make_spare_user
	unshare --net true || skip "cannot make a network namespace"
	run -0 unshare --net perf record -N -e cpu-clock -u "$SPARE_UID" \
		setpriv --reuid "$SPARE_UID" sh -c 'sleep 1; split 30'
	assert_contains "$output" "warning: uids are approximate"
	assert_spun 'split.*quarter' 30
	assert_contains "$(perf report --stdio 2>&1)" "uids are approximate"
}

@test "after the connector has overflowed, /proc puts the uids right" {
	need_exact_uids
	start_recorder perf record -B -e cpu-clock -u "$SPARE_UID"
	kill -STOP "$RECORDER"
	start chameleon flood "$SPARE_UID" 100000 >ready
	wait_for test -s ready
	kill -CONT "$RECORDER"
	wait_for has_samples chameleon
	stop_recorder
	assert_contains "$(cat recorder.log)" "uids are approximate: the process connector overflowed"
}

@test "uids need the monotonic clock" {
	run -129 perf record --sample-uid -k realtime true
	assert_contains "$output" "CLOCK_MONOTONIC"
	perf record -q -B --sample-uid -k mono true
}

@test "without privilege: descendants once each, a newcomer, and a hidden process is named" {
	make_spare_user
	need_paranoid 2
	cp split descendant
	start exec_as_spare_user chameleon hidden >ready
	local hidden=$STARTED_PID
	wait_for test -s ready
	start_recorder exec_as_spare_user perf record -v -N -e cpu-clock -u "$SPARE_UID" \
		sh -c 'descendant 300; touch finished; exec sleep 100'
	start exec_as_spare_user split 100000
	wait_for has_samples 'split.*three_quarters'
	wait_for test -e finished
	stop_recorder
	assert_contains "$(cat recorder.log)" "uid method: threads"
	assert_equal "$(grep skipping recorder.log)" \
		"warning: skipping process $hidden (chameleon), which you may not observe"
	assert_spun 'descendant.*quarter' 300
	run -1 as_spare_user perf record -u root true
	assert_contains "$output" "cannot observe user 'root'"
}

@test "a thread with two sets of events is still counted once" {
	make_spare_user
	need_paranoid 2
	# With -i, the recorder takes no fork as covered; the term makes this event inherit all the same.
	as_spare_user perf record -q -B -i -e page-faults/period=1,inherit/ -u "$SPARE_UID" \
		sh -c 'sh -c "sleep 0.7; split 0; split 0; true"; true'
	has_samples '^ *s(h|plit) '
	assert_equal "$(perf script -f --ns -F tid,time | sort | uniq -c | awk '{ print $1 }' | sort -u)" 1
}

@test "with privilege, descriptors do not grow with the user's threads" {
	make_spare_user
	start exec_as_spare_user crowd 500 30 >ready
	local target=$STARTED_PID
	wait_for test -s ready
	start_recorder perf record -N -e cpu-clock -u "$SPARE_UID"
	assert_between "$(find "/proc/$RECORDER/fd" -mindepth 1 | wc -l)" 1 $((60 + 4 * $(nproc --all)))
	kill -USR1 "$target"
	wait "$target"
	stop_recorder
	assert_spun 'crowd.*late_thread' 30
}

@test "an ordinary user's -u says how many short processes it missed, and so do its readers" {
	need_paranoid 2
	need_exact_uids
	start_recorder exec_as_spare_user perf record -N -u "$SPARE_UID" -e cpu-clock:u
	for _ in $(seq 40); do
		as_spare_user true
	done
	stop_recorder
	missed=$(grep -oP 'missed (up to |at least )?\K[0-9]+' recorder.log)
	seen=$(perf script -f -q --show-task-events | grep -c 'true.*EXIT' || true)
	assert_between $((missed + seen)) 38 10000
	run -0 perf report -f --stdio
	assert_contains "$output" "missed"
}
