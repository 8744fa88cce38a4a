#!/usr/bin/env bats
# The switched files of one output: their limits, their one recorder, and restarts.
load ../support/record

# old_file STAMP AGE: a recording of ours that was finished so long ago.
old_file() {
	[[ -e sample ]] || perf record -q -N -e cpu-clock -o sample true
	cp sample "perf.data.$1"
	touch -d "$2 ago" "perf.data.$1"
}

stamped() {
	find . -name 'perf.data.[0-9]*' -printf '%f\n' | sort
}

has_stamped() {
	(($(stamped | wc -l) >= $1))
}

@test "--keep removes our own recordings by age, also those of an earlier run" {
	old_file 2020010100000000 "8 days"
	old_file 2020010200000000 "6 days"
	echo notes >perf.data.2020010300000000
	cp sample other.data.2020010100000000
	ln -s sample perf.data.2020010400000000
	touch -hd "9 days ago" perf.data.20200103* perf.data.20200104* other.data.* sample
	perf record -q -N -e cpu-clock --switch-output --keep ' 7D' true
	assert_equal "$(stamped | head -3 | xargs)" "$(echo perf.data.2020010{2,3,4}00000000)"
	assert_equal "$(stamped | wc -l)" 4
	[[ -e other.data.2020010100000000 && -e sample ]]
}

@test "--keep removes the oldest beyond a total size, but never the newest" {
	local day
	for day in 1 2 3; do
		old_file 2020010${day}00000000 "$((9 - day)) days"
		truncate -s 1M perf.data.2020010${day}00000000
		touch -d "$((9 - day)) days ago" perf.data.2020010${day}00000000
	done
	perf record -q -N -e cpu-clock --switch-output --keep 30d,2.5M true
	assert_equal "$(stamped | head -2 | xargs)" "$(echo perf.data.2020010{2,3}00000000)"
	perf record -q -N -e cpu-clock --switch-output --keep 1K split 20
	has_samples three_quarters -i "$(stamped)"
}

@test "--keep names what is wrong with it" {
	run -129 perf record --keep 7d true
	assert_contains "$output" "--switch-output"
	run -129 perf record --switch-output --keep 7 true
	assert_contains "$output" "'7'"
}

@test "after a kill, the next start finishes the last file and gives it its place" {
	cp "$WORKLOADS/split" before
	# shellcheck disable=SC2016
	start_recorder perf record -N -z -e cpu-clock --switch-output sh -c 'echo $$ >pid; exec ./before 100000'
	wait_for has_samples three_quarters
	adopt "$(<pid)"
	kill -KILL "$RECORDER" "$(<pid)"
	wait "$RECORDER" || true
	run -0 perf record -N -e cpu-clock --switch-output split 40
	assert_contains "$output" "which an earlier recorder left"
	rm before
	assert_equal "$(stamped | wc -l)" 2
	has_samples 'before.*three_quarters' -i "$(stamped | head -1)"
	assert_lacks "$(perf report --stdio -i perf.data.[0-9]* 2>&1)" unfinished
	assert_upstream_agrees "$(stamped | head -1)"
}

@test "a second recorder on one output is refused" {
	start_recorder perf record -N -e cpu-clock --switch-output=50ms split 100000
	wait_for has_stamped 2
	run -1 perf record --switch-output touch ran
	assert_contains "$output" "another recorder"
	run -1 perf record touch ran
	[[ ! -e ran ]]
	stop_recorder
	assert_lacks "$(<recorder.log)" warning
}

@test "a removed current file costs only that file" {
	start_recorder perf record -N -e cpu-clock --switch-output split 100000
	rm perf.data
	kill -USR2 "$RECORDER"
	wait_for has_samples three_quarters -i perf.data
	stop_recorder
	assert_contains "$(<recorder.log)" "was removed while it was being written"
	has_samples three_quarters -i "$(stamped)"
}

@test "the files of a run, and the one that is being written, are read as one by the time of day" {
	mkdir history
	local before=$EPOCHSECONDS
	start perf record -q -N -e cpu-clock --switch-output=100ms -o history/perf.data split 100000
	RECORDER=$STARTED_PID
	wait_for has_stamped 3
	has_samples three_quarters -i history --time -1h,
	stop_recorder
	assert_equal "$(count_samples . -i history)" "$(for file in history/*; do count_samples . -i "$file"; done |
		awk '{ sum += $1 } END { print sum }')"
	assert_between "$(date +%s -d "$(perf script -i history -F tod | head -1)")" "$before" "$EPOCHSECONDS"
	assert_contains "$(perf annotate -i history --stdio three_quarters)" "three_quarters"
}
