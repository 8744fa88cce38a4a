# How well reading spreads over cores.
need_stacks
need_dwarf

# serial_share ARGUMENT...: of the CPU time of one job, what is not the workers' part of a chunk.
serial_share() {
	"$PERF" record -q -N -e cpu-clock -F 10000 --call-graph unwind -o own.data -- \
		"$PERF" "$@" --jobs 1 >/dev/null 2>&1
	"$PERF" script -q -F ip,sym -i own.data | awk -v RS= '
		{ all++ } / (gather|format_chunk)(\.[a-z_.0-9]+)?( \(inlined\))?\n/ { shared++ }
		END { printf "%.0f%%", 100 - 100 * shared / all }'
}

# jobs_rows JOB ARGUMENT...: two runs with one job each, side by side, against one with two jobs.
jobs_rows() {
	local job=$1 run pairs=() twos=() pair two
	shift
	for ((run = 0; run < RUNS; run++)); do
		# shellcheck disable=SC2016 # the inner shell expands it
		pairs+=("$(measure 1 sh -c '"$@" --jobs 1 & "$@" --jobs 1; wait' sh "$PERF" "$@")")
		twos+=("$(measure 1 "$PERF" "$@" --jobs 2)")
	done
	read -r pair _ < <(median_line "${pairs[@]}")
	read -r two _ < <(median_line "${twos[@]}")
	row "$job: --jobs 2, against two runs" "$two s" "$pair s" \
		"$(awk -v a="$pair" -v b="$two" 'BEGIN { printf "%.0f%%", 50 * a / b }')" ">= 85%"
	row "  its serial share" "" "" "$(serial_share "$@")" "< 15%"
}

for input in stacks dwarf; do
	jobs_rows "script, $input" script -i "$input.data"
	jobs_rows "report, $input" report --stdio -i "$input.data"
done
rm own.data*
