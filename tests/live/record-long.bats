#!/usr/bin/env bats
# Long runs: switching files, the flight recorder, remote control, and recorders that die.
load ../support/record

dumped_files() {
	grep -Po 'Dump \K\S+' recorder.log
}

has_dumped() {
	(($(dumped_files | wc -l) >= $1))
}

@test "each switched file is complete in itself, and only the newest are kept" {
	start_recorder perf record -N -z -e cpu-clock:u --sample-uid --switch-output=50ms \
		--switch-max-files 3 split 100000
	wait_for has_dumped 3
	stop_recorder
	assert_equal "$(ls -d perf.data*)" "$(dumped_files | tail -3)"
	local file
	file=$(dumped_files | tail -3 | head -1)
	[[ $file =~ ^perf\.data\.[0-9]{16}$ ]]
	has_samples three_quarters -i "$file"
	assert_equal "$(perf script -i "$file" -F comm,uid | sort -u | xargs)" "split $EUID"
	assert_upstream_agrees "$file"
}

@test "files switch at a size" {
	start_recorder perf record -B -e cpu-clock --switch-output=8K split 100000
	wait_for has_dumped 1
	stop_recorder
	assert_between "$(stat -c %s "$(dumped_files | head -1)")" 8192 1000000
}

@test "files switch on a signal, and no sample falls between them" {
	need_tracepoints
	# shellcheck disable=SC2016
	perf record -B -e syscalls:sys_enter_write --filter 'count == 77' --switch-output sh -c '
		for round in 1 2 3; do
			dd if=/dev/zero of=/dev/null bs=77 count=5000 status=none &
			kill -USR2 $PPID
			wait
			until [ $(grep -c Dump recorder.log) = $round ]; do sleep 0.01; done
		done' 2>recorder.log
	assert_equal "$(dumped_files | wc -l)" 4
	assert_equal "$(dumped_files | xargs -n 1 perf script -F comm -i | uniq -c | xargs)" "15000 dd"
}

@test "--max-size ends the recording" {
	run -0 perf record -B -e cpu-clock --max-size 10K split 100000
	assert_contains "$output" "perf size limit reached"
	assert_between "$(stat -c %s perf.data)" 10240 14000
}

@test "--overwrite keeps the latest samples, with the names of processes that are gone" {
	(($(nproc --all) <= 8)) || skip "with so many CPUs, the smallest rings hold too much"
	cp "$WORKLOADS/split" early
	perf record -q -N -e cpu-clock --overwrite -m $((16 / $(nproc --all) + 1))K sh -c './early 20; split 400'
	assert_equal "$(count_samples '^ *early ')" 0
	assert_between "$(count_samples 'split.*one_quarter')" 50 600 # 100 ms at 4 kHz make 400
	assert_upstream_agrees perf.data
}

tell() {
	echo "$1" >commands
	read -r -t 30 _ <acks
}

@test "--control enables, disables and stops" {
	mkfifo commands acks steps finished
	cp "$WORKLOADS/split" wanted
	# shellcheck disable=SC2016
	start_recorder perf record -N -e cpu-clock -D -1 --control fifo:commands,acks \
		sh -c 'while read -r program <steps; do $program 20; echo >finished; done'
	for step in split enable ./wanted disable split stop; do
		case $step in
		*split | *wanted) echo $step >steps && read -r _ <finished ;;
		*) tell $step ;;
		esac
	done
	wait "$RECORDER"
	assert_spun 'wanted.*quarter' 20
	assert_equal "$(count_samples '^ *split ')" 0
}

# Kills the recorder of a quiet workload, once the file shows that the workload's last sample is in.
assert_survives_kill() {
	start_recorder perf record "$@" sh -c "echo \$\$ >pid; $BECOME split 40; exec sleep 100"
	wait_for has_samples one_quarter
	STARTED+=("$(cat pid)")
	wait_for has_exited split
	kill -KILL "$RECORDER"
	assert_spun 'split.*quarter' 40
	assert_contains "$(perf report --stdio 2>&1)" unfinished
}

has_exited() {
	perf script --show-task-events 2>/dev/null | grep -q "$1.*PERF_RECORD_EXIT"
}

@test "a recording can be read as it grows, and after SIGKILL" {
	BECOME=
	assert_survives_kill -e cpu-clock -g -z
}

@test "so can one of a user, with cgroups and tracepoints" {
	make_spare_user
	need_tracepoints
	BECOME="setpriv --reuid $SPARE_UID"
	assert_survives_kill -e cpu-clock,sched:sched_process_exit -z -u "$SPARE_UID" --all-cgroups
	assert_contains "$(perf script -F event,trace 2>/dev/null)" "sched_process_exit: comm=split"
	assert_equal "$(perf script -F uid 2>/dev/null | sort -u | xargs)" "$SPARE_UID"
	assert_lacks "$(perf script -F cgroup 2>/dev/null)" unknown
}

@test "a failed write is an error, and what was written can be read" {
	for option in -g -z; do
		run -1 prlimit --fsize=12000 perf record -e cpu-clock $option split 100000
		assert_contains "$output" "error: cannot write to 'perf.data': file too large"
		assert_contains "$output" "what was written until then can be read"
		assert_between "$(count_samples three_quarters)" 50 100000
		assert_contains "$(perf report --stdio 2>&1)" unfinished
	done
	run -1 perf record -o /dev/full touch ran
	assert_contains "$output" "no space left on device"
	[[ ! -e ran ]]
}

@test "a closed pipe ends the recording quietly" {
	perf record -o - split 100000 2>errors | head -c 100 >/dev/null
	assert_equal "$(cat errors)" ""
}

is_stalled() {
	grep -qE 'pipe_write|pipe_wait|fifo_open|wait_for_partner' "/proc/$1/wchan"
}

# stall NAME ARGUMENT...: starts perf with its output in the FIFO NAME, which is open and full.
stall() {
	local held
	mkfifo "$1"
	# shellcheck disable=SC2034 # it only keeps the FIFO open
	exec {held}<>"$1"
	dd if=/dev/zero of="$1" bs=4096 oflag=nonblock 2>/dev/null || true
	start perf "${@:2}" >"$1" 2>"$1.log"
}

@test "SIGTERM ends a command whose output nobody reads, but waits for a reader that is late" {
	local pid name
	[[ ${PERF_SANITIZE:-} != thread ]] || skip "TSan holds a signal back until the write has ended"
	[[ -e /proc/self/wchan ]] || skip "the kernel does not tell where a task waits"
	mkfifo unopened
	start perf record -o unopened true 2>unopened.log
	stall record record -o - sleep 100
	stall stat stat -I 10 --log-fd 1 -e task-clock sleep 100
	stall top top --stdio -d 0.1 -p $$
	stall late record -o - sleep 100
	for pid in "${STARTED[@]}"; do
		wait_for is_stalled "$pid"
	done
	kill -TERM "${STARTED[@]}"
	sleep 1.2
	start cat late >/dev/null
	wait "${STARTED[4]}"
	assert_contains "$(<late.log)" "Captured and wrote"
	for pid in "${STARTED[@]:0:4}"; do
		wait "$pid" || (($? == 1))
	done
	for name in unopened record stat top; do
		assert_contains "$(<"$name.log")" "which nobody reads"
	done
}
