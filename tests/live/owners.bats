#!/usr/bin/env bats
# Command lines, what is noted unasked, and the other ways to tell whose load it is.
load ../support/record

command_lines() {
	perf script -F cmdline "$@" | sed 's/ *$//' | uniq
}

@test "arguments reach a recording only with --cmdlines, and an export only by that key" {
	perf record -q -N -e cpu-clock -g split 40 hunter2
	run -1 grep -ac hunter2 perf.data
	perf record -q -N -e cpu-clock -g --cmdlines sh -c 'split 60 hunter2; (split 60 other); true'
	assert_equal "$(command_lines -c split | grep -v '^\[')" $'split 60 hunter2\nsplit 60 other'
	assert_contains "$(perf script --json -F cmdline)" '{"cmdline":"split 60 hunter2"}'
	assert_upstream_agrees perf.data
	assert_lacks "$(perf flamegraph -q -o -)" hunter2
	assert_lacks "$(perf data convert -q --to-folded -)" hunter2
	assert_lacks "$(perf data convert -q --to-pprof - | zcat | strings)" hunter2
	assert_contains "$(perf flamegraph -q -o - --group-by cmdline)" "split 60 hunter2"
	assert_contains "$(perf data convert -q --to-pprof - --group-by cmdline | zcat | strings)" "split 60 hunter2"
}

@test "a running process has its command line in each switched file, escaped and of bounded length" {
	start split 100000 $'\e[2J' "$(printf 'x%.0s' {1..20000})" last
	wait_for grep -q last "/proc/$STARTED_PID/cmdline"
	mkdir files
	perf record -q -B -e cpu-clock --cmdlines --switch-output=100ms -o files/a -p "$STARTED_PID" sleep 0.6
	run -0 command_lines -i files
	[[ $output == "split 100000 \\"*'[2J xxx'*'x...x'*'x last' && ${#lines[@]} == 1 ]]
	assert_between ${#output} 4000 4200
}

@test "top tells two jobs of one program apart, and a job that has ended falls to 0 CPUs" {
	make_spare_user
	start exec_as_spare_user steady 0.2 stays
	start exec_as_spare_user steady 0.2 ends
	local ending=$STARTED_PID
	start perf top -u "$SPARE_UID" -d 0.3 -s cmdline --fields +cpus >tables
	wait_for grep -Eq '% +0\.(0[1-9]|[1-9].) +steady 0.2 ends' tables
	kill "$ending"
	wait_for grep -Eq '[1-9][0-9.]+% +0\.00 +steady 0.2 ends' tables
	grep -Eq '% +0\.(0[1-9]|[1-9].) +steady 0.2 stays' tables
	grep -Eq '^ +[0-9]+ CPUs?: [0-9.]+ busy, [0-9.]+ idle' tables
}

@test "cpus are of the time that the events were on, not of that between the samples" {
	perf record -q -B -e cpu-clock sh -c 'sleep 0.3; split 100; sleep 0.3'
	assert_between "$(perf report -q --stdio -F cpus,comm -c split | awk 'NF { print $1 }')" 0.01 0.2
	perf record -q -B -e cpu-clock -D 100-300 sleep 0.5
	assert_between "$(perf report -D | awk '/enabled from/ { print ($NF - $(NF - 2)) / 1e6 }')" 0 499
}

@test "-u notes cgroups unasked, unless an option rules that out" {
	make_spare_user
	local job=(-q -B -u "$SPARE_UID" -- setpriv --reuid "$SPARE_UID" ./split 20)
	perf record "${job[@]}"
	assert_contains "$(perf script -F comm,pid,cgroup,uid 2>/dev/null | squeeze | tail -1)" "$SPARE_UID /"
	run -0 --separate-stderr perf script
	# shellcheck disable=SC2154
	assert_equal "$(grep cgroup <<<"$stderr")" ""
	assert_upstream_agrees perf.data
	perf record --no-all-cgroups --no-sample-uid "${job[@]}"
	has_samples quarter
	run -1 perf script -F cgroup
	run -1 perf script -F uid
	PERF_MACHINE='none 4.18' imitated-perf record "${job[@]}"
	run -1 perf script -F cgroup
	assert_contains "$output" "record with --all-cgroups"
}

has_grandchild() {
	pgrep -x steady -P "$(pgrep -P "$1")" >grandchild
}

@test "--descendants adds the children that a process already has" {
	start sh -c 'sh -c "steady 0.5; true"; true'
	local server=$STARTED_PID
	wait_for has_grandchild "$server" 2>/dev/null
	adopt "$(<grandchild)"
	perf record -q -B -e cpu-clock -p "$server" sleep 0.2
	assert_equal "$(count_samples steady)" 0
	perf record -q -B -e cpu-clock -p "$server" --descendants sleep 0.3
	has_samples steady
	perf stat -x, -o counts -e task-clock -p "$server" --descendants sleep 0.3
	assert_between "$(grep task-clock counts | cut -d, -f1)" 1 400
	run -129 perf record --descendants true
}

@test "another user's recording is refused with the chown to type" {
	make_spare_user
	perf record -q -B -e cpu-clock -o 'a b.data' ./split 20
	run -1 as_spare_user perf report -i 'a b.data'
	eval "${output##*sudo }"
	as_spare_user perf script -i 'a b.data' | grep -q split
}
