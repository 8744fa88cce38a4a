# For tests of the recorder: load ../support/record
load ../support/common

setup() {
	need_perf_events
	enter_test_directory
}

teardown() {
	kill_started
	remove_spare_user
}

# start_recorder COMMAND...: returns once perf.data has appeared, and so the events are on.
start_recorder() {
	rm -f perf.data
	start "$@" 2>recorder.log
	RECORDER=$STARTED_PID
	wait_for test -e perf.data || fail "$(cat recorder.log)"
}

# stop_recorder [SIGNAL]
stop_recorder() {
	kill -"${1:-INT}" "$RECORDER"
	wait "$RECORDER" || fail "the recorder ended with status $?" "$(cat recorder.log)"
}

# count_samples PATTERN [SCRIPT OPTION...]: of the lines "comm ip symbol" that match. Prints nothing
# if the recording cannot be read, so that this is never taken for a count of 0.
count_samples() {
	local samples
	samples=$(perf script -f -G -F comm,ip,sym "${@:2}" 2>/dev/null) || return 0
	grep -cE "$1" <<<"$samples" || true
}

has_samples() {
	[[ $(count_samples "$@") == [1-9]* ]]
}

# assert_spun PATTERN MILLISECONDS [SCRIPT OPTION...], for a recording at 4 kHz of cpu-clock. The
# clock runs on while a virtual machine is held up, and skips the samples that it then missed.
assert_spun() {
	local pattern=$1 milliseconds=$2
	shift 2
	assert_between "$(count_samples "$pattern" "$@")" $((milliseconds * 2)) $((milliseconds * 6))
}

need_tracepoints() {
	need_root
	perf record --dry-run -e sched:sched_switch true 2>/dev/null || skip "tracefs is not available"
}

# The distribution's perf, and the reference, as far as they are installed.
upstream_perfs() {
	local each
	for each in /usr/bin/perf "${PERF_REFERENCE:-}"; do
		[[ ! -x $each ]] || echo "$each"
	done
}

# Some versions forget a thread's name at its exit record: a later sample gets the one it last had.
keep_names() {
	tr -s ' ' | sed 's/^ //' | awk '$1 ~ /^:[0-9]+$/ && $2 in last { sub(/^[^ ]*/, last[$2]) } { last[$2] = $1 } 1'
}

# assert_upstream_agrees FILE [FIELDS]: each upstream perf finds the samples that we find.
assert_upstream_agrees() {
	local file=$1 fields=${2:-comm,pid,tid,time,event,ip} ours upstream
	ours=$(perf script -f -G -F "$fields" -i "$file" | keep_names)
	[[ -n $ours ]] || fail "there are no samples in $file"
	for upstream in $(upstream_perfs); do
		assert_equal "$("$upstream" script -f -G -F "$fields" -i "$file" | keep_names)" "$ours"
	done
}
