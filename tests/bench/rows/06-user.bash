spare_uid=$((2000000 + $$))

# The reference takes only a user with an account, so the recorders see a passwd file of their own.
with_spare_account() {
	{ cat /etc/passwd && echo "spare:x:$spare_uid:$spare_uid::/:/bin/false"; } >passwd
	unshare --mount sh -c 'mount --bind passwd /etc/passwd && exec "$@"' sh "$@"
}

# Both recorders start their workload once the events are on, so it can tell when that was.
# start_of_recording RECORDER: prints the seconds until then, and the descriptors held.
start_of_recording() {
	local before=$EPOCHREALTIME
	# shellcheck disable=SC2016
	with_spare_account "$1" record -q -B -e cpu-clock -u spare -o user.data -- \
		sh -c 'echo $(date +%s.%N) $(ls /proc/$PPID/fd | wc -l)' |
		awk -v before="$before" '{ printf "%.4f %d\n", $1 - before, $2 }'
}

median_start() {
	local run
	for ((run = 0; run < RUNS; run++)); do start_of_recording "$1"; done |
		sort -n | sed -n "$((RUNS / 2 + 1))p"
}

if ((EUID != 0)); then
	echo "record -u: skipped, as it needs root" >&2
else
	# Through a descriptor, as that user may not be able to reach the build directory.
	exec {crowd_program}<"$(command -v crowd)"
	exec {crowd_output}< <(exec setpriv --reuid $spare_uid --regid $spare_uid --clear-groups \
		"/proc/self/fd/$crowd_program" 3000)
	crowd_pid=$!
	read -r _ <&"$crowd_output"
	read -ra ours <<<"$(median_start "$PERF")"
	read -ra theirs <<<"$(median_start "$PERF_REFERENCE")"
	kill "$crowd_pid"
	exec {crowd_program}<&- {crowd_output}<&-
	row "record -u, 3,000 threads: until it records" "${ours[0]} s" "${theirs[0]} s" \
		"$(ratio "${theirs[0]}" "${ours[0]}")" 2x
	row "record -u, 3,000 threads: descriptors" "${ours[1]}" "${theirs[1]}" "" "<100"
	rm -f passwd user.data user.data.old
fi
