#!/usr/bin/env bats
# The recorder must not change what the workload can do, and keeps only what is alive.
load ../support/record

holds_none() {
	[[ -z $(find "/proc/$RECORDER/fd" -lname "$1") ]]
}

need_unsanitized() {
	[[ -z ${PERF_SANITIZE:-} ]] || skip "a sanitizer's memory would be measured"
}

# peak_megabytes ARGUMENT...: of perf
peak_megabytes() {
	measure 1 perf "$@" | awk '{ print $3 }'
}

# Runs and removes a program, and ends the recording once the recorder has let it go.
record_a_vanishing_program() {
	cp "$WORKLOADS/split" vanishing
	start perf record -e cpu-clock "$@" sh -c './vanishing 40; rm vanishing; exec sleep 100' \
		>stream 2>recorder.log
	RECORDER=$STARTED_PID
	wait_for test ! -e vanishing
	wait_for holds_none '*/vanishing*'
	stop_recorder
}

@test "a deleted binary is let go, and keeps its names in a file, a stream and a flight recording" {
	record_a_vanishing_program -N
	assert_spun 'vanishing.*quarter' 40
	record_a_vanishing_program -N --overwrite
	assert_spun 'vanishing.*quarter' 40
	record_a_vanishing_program -N --call-graph unwind
	assert_contains "$(perf data convert -q --to-folded -)" ";main;three_quarters"
	record_a_vanishing_program -o -
	assert_spun 'vanishing.*quarter' 40 -i stream
}

@test "a file system can be unmounted once its program has ended" {
	need_root
	mkdir disk
	# shellcheck disable=SC2016
	unshare -m perf record -q -e cpu-clock sh -c 'mount -t tmpfs disk disk; cp "$WORKLOADS/split" disk
		disk/split 40; timeout 60 sh -c "until umount disk 2>/dev/null; do sleep 0.05; done"'
	assert_spun 'split.*quarter' 40
}

@test "children share their parent's mappings" {
	need_unsanitized
	assert_between "$(peak_megabytes record -q -B -F 99 mapper 5000 500 0)" 1 60
}

@test "a switched file repeats neither mappings that are gone, nor processes that sleep" {
	# shellcheck disable=SC2016
	perf record -q -N -e cpu-clock --switch-output=signal,1M sh -c 'mapper 300 50 2 &
		sleep 0.5; kill -USR2 $PPID; sleep 0.3; kill -USR2 $PPID; split 100; kill -USR2 $PPID; wait'
	local files=(perf.data.*)
	assert_between ${#files[@]} 2 5
	assert_between "$(for file in "${files[@]}"; do
		! has_samples three_quarters -i "$file" || stat -c %s "$file"
	done | sort -n | tail -1)" 1 200000
}

@test "the end of a recording does not list the cache" {
	need_tracepoints
	cp "$WORKLOADS/split" one
	perf record -q -e cpu-clock ./one 20
	seq -f '.cache/perf-ng/build-id/%040.0f' 2000 | xargs mkdir
	perf stat -x, -o count -e syscalls:sys_enter_openat perf record -q -e cpu-clock demo
	assert_between "$(grep openat count | cut -d, -f1)" 1 1500
}

@test "the short soak: record and top lose no name and hold nothing after a build machine's churn" {
	need_root
	"$PROJECT/tests/soak" 8 600 100 30 15 any
}
