compare "record true" 5x record -o record.data true

# The job does a fixed amount of work, and measures itself; the rest is the recorder's.
overhead_job=(sh -c "for source in '$PROJECT'/util/base/*.c; do
	gcc -O2 -D_GNU_SOURCE -I'$PROJECT' -c -o /dev/null \$source; done")

# overhead_of RECORDER...: prints the CPU time of the recorder, and the wall time of the job.
overhead_of() {
	local all job
	all=$(measure 1 "$@" sh -c 'measure 1 "$@" >job.times' sh "${overhead_job[@]}")
	job=$(<job.times)
	awk '{ printf "%.4f %.4f\n", $2 - $5, $4 }' <<<"$all $job"
}

# median_of FILE COLUMN
median_of() {
	cut -d' ' -f"$2" "$1" | sort -n | sed -n "$((RUNS / 2 + 1))p"
}

slowdown_in() {
	awk -v with="$(median_of "$1" 2)" -v without="$(median_of alone.times 2)" \
		'BEGIN { printf "%+.1f%%", 100 * (with / without - 1) }'
}

for rate in 4000 20000; do
	rm -f ./{alone,ours,theirs}.times
	for ((run = 0; run < RUNS; run++)); do
		overhead_of env >>alone.times
		overhead_of "$PERF" record -e cpu-clock -F $rate -o record.data >>ours.times
		overhead_of "$PERF_REFERENCE" record -e cpu-clock -F $rate -o record.data >>theirs.times
	done
	row "record at $rate Hz: the recorder's CPU time" "$(median_of ours.times 1) s" \
		"$(median_of theirs.times 1) s" \
		"$(ratio "$(median_of theirs.times 1)" "$(median_of ours.times 1)")" 1x
	row "record at $rate Hz: the workload's slowdown" "$(slowdown_in ours.times)" \
		"$(slowdown_in theirs.times)" \
		"$(ratio "$(median_of theirs.times 2)" "$(median_of ours.times 2)")" 1x
done
rm -f ./*.times record.data record.data.old
