#!/usr/bin/env bats
# perf record on a workload and on running processes.
load ../support/record

share_of() {
	perf report -f --stdio -q -s symbol | awk -v name="$1" '$NF == name { print $1 + 0 }'
}

@test "a 75:25 workload is reported so, in a private file with the usual closing lines" {
	umask 0
	run -0 perf record -N -e cpu-clock split 200
	assert_contains "$output" "[ perf record: Woken up "
	assert_contains "$output" " MB perf.data ($(count_samples .) samples) ]"
	assert_equal "$(stat -c %a perf.data)" 600
	assert_between "$(share_of three_quarters)" 65 80
	assert_between "$(share_of one_quarter)" 18 32
}

@test "an ordinary user gets user space, with rings that fit what may be locked" {
	make_spare_user
	need_paranoid 2
	run -0 as_spare_user prlimit --memlock=0 perf record -N --call-graph dwarf split 200
	assert_contains "$(perf evlist -f)" ":u"
	assert_between "$(perf script -f -G -F ip,sym | grep -c three_quarters)" 200 900
	run -1 as_spare_user prlimit --memlock=0 perf record -m 1G true
	assert_contains "$output" "hint:"
}

@test "upstream finds the same samples in files, pipes and compressed files" {
	[[ -n $(upstream_perfs) ]] || skip "no upstream perf is installed"
	perf record -q -N -g -e cpu-clock,page-faults/period=1/ -o file.data sh -c 'split 20; split 20'
	assert_upstream_agrees file.data
	perf record -q -N -z -e cpu-clock -F 20000 --call-graph dwarf,1024 -o packed.data split 50
	assert_upstream_agrees packed.data
	perf record -q -e '{cpu-clock,page-faults}:S' -o - split 20 >pipe.data
	assert_upstream_agrees pipe.data comm,tid,time,event,period
}

@test "a long compressed recording has several zstd frames, and upstream reads them all" {
	[[ -n $(upstream_perfs) ]] || skip "no upstream perf is installed"
	perf record -q -N -z -e cpu-clock -F 10000 --call-graph dwarf,4096 -o packed.data split 900
	(($(LC_ALL=C grep -oaP '\x51\0\0\0\0\0(?s:..)\x28\xb5\x2f\xfd' packed.data | wc -l) >= 2))
	assert_upstream_agrees packed.data
}

@test "upstream sees only the events that were asked for, and names our samples" {
	need_reference
	perf record -q -N -e cpu-clock:u --switch-events split 40
	assert_equal "$(reference evlist)" "cpu-clock:u"
	assert_equal "$(reference script --show-switch-events)" "$(perf script --show-switch-events)"
}

@test "the exit status is the workload's" {
	run -7 perf record -B sh -c 'exit 7'
	run -137 perf record -B sh -c 'kill -KILL $$'
}

@test "an earlier file moves to .old only once the recording has begun" {
	echo first >perf.data.old
	echo second >perf.data
	run -127 perf record no-such-program
	assert_contains "$output" "no-such-program"
	run -1 perf record -u no-such-user true
	assert_contains "$output" "no-such-user"
	assert_equal "$(cat perf.data.old perf.data) $(echo perf.data*)" $'first\nsecond perf.data perf.data.old'
	perf record -q -B true
	assert_equal "$(cat perf.data.old)" second
}

@test "an output that cannot be made is an error before the workload runs" {
	run -1 perf record -o no/such/file touch ran
	assert_contains "$output" "cannot create 'no/such/file'"
	[[ ! -e ran ]]
}

@test "an empty file is filled in place, and a device is left alone" {
	: >prepared
	local inode
	inode=$(stat -c %i prepared)
	perf record -q -B -o prepared split 10
	assert_equal "$(stat -c '%i %a' prepared)" "$inode 600"
	has_samples split -i prepared
	perf record -q -o /dev/null true
	[[ -c /dev/null && ! -e prepared.old && ! -e /dev/null.old ]]
}

@test "in a pipe, the workload's output goes to standard error" {
	perf record -q -e cpu-clock -o - sh -c 'echo hello; split 40' 2>errors |
		perf script -i - -F ip,sym >samples
	assert_equal "$(cat errors)" hello
	grep -q three_quarters samples
}

@test "SIGINT and SIGTERM end the workload and leave a finished file" {
	for signal in INT TERM; do
		start_recorder perf record -B sleep 100
		stop_recorder $signal
		assert_contains "$(cat recorder.log)" "Captured and wrote"
		run -0 perf report --stats
		assert_lacks "$output" unfinished
	done
}

@test "-p knows existing threads and mappings, follows new threads, and ends with the process" {
	start crowd 20 50 >ready
	local target=$STARTED_PID
	wait_for test -s ready
	start_recorder perf record -N -e cpu-clock -p "$target"
	kill -USR1 "$target"
	wait "$RECORDER"
	assert_spun 'crowd.*late_thread' 50
	assert_equal "$(perf script --show-task-events | grep -c 'RECORD_COMM: crowd')" 21
}

@test "-t takes one thread, and -i leaves out children" {
	start crowd 3 30 >ready
	local target=$STARTED_PID
	wait_for test -s ready
	start_recorder perf record -B -e cpu-clock -t "$target"
	kill -USR1 "$target"
	wait "$RECORDER"
	assert_equal "$(count_samples late_thread)" 0
	perf record -q -B -i -e cpu-clock sh -c 'split 30; true'
	assert_equal "$(count_samples '^ *split ')" 0
}

@test "3,000 threads under 1,024 descriptors work with privilege, and name the need without" {
	make_spare_user
	need_paranoid 2
	start exec_as_spare_user crowd 3000 50 >ready
	local target=$STARTED_PID
	wait_for test -s ready
	run -1 as_spare_user prlimit --nofile=1024 perf record -p "$target"
	[[ $output =~ "3001 threads needs "[0-9]{4,}" descriptors, and the limit is 1024" ]]
	start_recorder prlimit --nofile=1024 perf record -N -e cpu-clock -p "$target"
	split 20
	kill -USR1 "$target"
	wait "$RECORDER"
	assert_spun 'crowd.*late_thread' 50
	assert_equal "$(perf script -f -F pid | sort -u | xargs)" "$target"
}

@test "-D waits, and takes spans" {
	perf record -q -B -e cpu-clock -D 60000 split 20
	assert_equal "$(count_samples .)" 0
	run -0 perf record -B -e cpu-clock -D 1-40,50-60000 sh -c 'sleep 0.3; split 20'
	assert_equal "$(grep ^Events <<<"$output" | xargs)" \
		"Events disabled Events enabled Events disabled Events enabled"
	has_samples three_quarters
}

# attr OPTION...: what a recording with these options says of its events.
attr() {
	perf record -q -B -e cpu-clock:u "$@" true && perf evlist -v
}

@test "options and terms reach the attrs" {
	assert_contains "$(attr -F 997)" "sample_freq }: 997, sample_type: IP|TID|TIME|PERIOD,"
	assert_contains "$(attr -c 50000)" "sample_freq }: 50000, sample_type: IP|TID|TIME,"
	assert_contains "$(attr -c 50000 -P --no-timestamp)" "sample_type: IP|TID|PERIOD,"
	assert_contains "$(attr -d -W -T --sample-cpu)" "IP|TID|TIME|ADDR|CPU|PERIOD|DATA_SRC|WEIGHT_STRUCT,"
	assert_contains "$(attr -k Monotonic_Raw)" "clockid: 4"
	assert_contains "$(attr -F max)" "sample_freq }: $(</proc/sys/kernel/perf_event_max_sample_rate),"
	assert_contains "$(attr -g -e cs/period=9,call-graph=no/u | tail -1)" \
		"sample_freq }: 9, sample_type: IP|TID|TIME|IDENTIFIER,"
	assert_contains "$(attr -g --user-callchains)" "exclude_callchain_kernel: 1"
}

@test "a frequency above the limit is lowered, or refused" {
	run -0 perf record -B -F 999999999 true
	assert_contains "$output" "warning: 999999999 Hz is above the kernel's limit"
	run -1 perf record -B -F 999999999 --strict-freq true
}

@test "lost samples are reported as a share, also those at the very end" {
	# The workload holds the recorder up until it is done.
	# shellcheck disable=SC2016
	run -0 perf record -B -m 1 -e cpu-clock sh -c 'kill -STOP $PPID; split 100; kill -CONT $PPID'
	[[ $output =~ "warning: lost "([0-9]+)" of "([0-9]+)" samples ("[0-9.]+"%)" ]]
	local lost=${BASH_REMATCH[1]} taken=${BASH_REMATCH[2]}
	assert_contains "$output" "hint: use larger rings (-m 16K)"
	assert_between "$taken" 200 800
	assert_equal $((lost + $(count_samples .))) "$taken"
	assert_contains "$(perf report --stdio 2>/dev/null)" "Total Lost Samples: $lost"
}

@test "larger rings are not advised for samples that were lost while the rings had room" {
	need_root
	run -0 perf record -B -m 16M -F 20000 -e cpu-clock sh -c 'seq 200 | xargs -n 1 true'
	[[ $output == *"warning: lost "* ]] || skip "this kernel drops no samples at 20 kHz"
	assert_contains "$output" "hint: the kernel dropped them although the rings had room"
	assert_lacks "$output" "larger rings"
}

@test "tracepoints are recorded with their formats, filters and periods" {
	need_tracepoints
	local dd=(dd if=/dev/zero of=/dev/null bs=77 count=50 status=none)
	perf record -q -B -e syscalls:sys_enter_write --filter 'count == 77' --exclude-perf "${dd[@]}"
	assert_equal "$(perf script -F trace | grep -cE 'count(: 0x0000004d|=77)')" 50
	assert_upstream_agrees perf.data comm,cpu,event
	perf record -q -c 10 -e syscalls:sys_enter_write -o - taskset -c 0 "${dd[@]}" >pipe.data
	assert_equal "$(perf script -i pipe.data -F period | xargs)" "10 10 10 10 10"
	assert_upstream_agrees pipe.data comm,cpu,event
}

@test "--off-cpu adds its event, for an ordinary user too" {
	make_spare_user
	need_paranoid 2
	perf record -q -B --off-cpu -e cpu-clock -o root.data sleep 0.05
	assert_equal "$(perf evlist -i root.data | xargs)" "cpu-clock offcpu-time"
	assert_between "$(perf script -i root.data -G -F event,period |
		awk '/offcpu-time/ { total += $1 } END { print total / 1e6 }')" 49 10000
	as_spare_user perf record -q --off-cpu sleep 0.1
	assert_between "$(perf script -f -G -F period,state | awk '$2 == "sleep" { total += $1 } END { print total / 1e6 }')" 80 10000
}

@test "the command lines of other tools work unchanged" {
	perf record -q -N -F 997 --call-graph dwarf,16384 -g -o F split 20
	assert_contains "$(perf evlist -v -i F)" "sample_stack_user: 16384"
	perf record -q -N --aio -z --sample-cpu --no-bpf-event --buildid-mmap split 20
	has_samples three_quarters
}
