# A day of one-minute files as the systemd unit writes them, and what recording them costs.
history_options=(-e cpu-clock -F 49 --call-graph unwind --sample-uid --all-cgroups -z)

if [[ ! -s day.data ]]; then
	echo "recording a minute ..." >&2
	"$PERF" record -q "${history_options[@]}" -o minute.data -- "$PROJECT/tests/bench/compile" 90
	mkdir -p day
	make-history minute.data 1440 day day.data
fi

# history_rows JOB ARGUMENT...
history_rows() {
	local job=$1 run files=() whole=() part=()
	shift
	for ((run = 0; run < RUNS; run++)); do
		files+=("$(measure 1 "$PERF" "$@" -i day)")
		whole+=("$(measure 1 "$PERF" "$@" -i day.data)")
		part+=("$(measure 1 "$PERF" "$@" -i day --time 02:55Z,03:05Z)")
	done
	timings_row "$job: one file, against 1,440" "<= 2x" "$(median_line "${whole[@]}")" \
		"$(median_line "${files[@]}")"
	timings_row "  ten minutes, against the day" 20x "$(median_line "${part[@]}")" \
		"$(median_line "${files[@]}")"
}

history_rows "report" report --stdio
history_rows "report -s time,user" report --stdio -g none --no-children -s time,user --time-quantum 1m

# Two minutes, with their two switches. The threads of the recorder have all been counted by then.
history_cost_row() {
	local load recorder
	rm -rf steady && mkdir steady
	split 1000000 &
	load=$!
	"$PERF" record -q "${history_options[@]}" --switch-output=1m -o steady/perf.data -p $load &
	recorder=$!
	sleep 122
	row "record at 49 Hz, share of one CPU" \
		"$(awk -v hz="$(getconf CLK_TCK)" '{ printf "%.2f%%", ($14 + $15) / hz / 1.22 }' /proc/$recorder/stat)" \
		"" "" "< 0.5%" "$(awk '$1 == "VmHWM:" { printf "%.1f MB", $2 / 1024 }' /proc/$recorder/status)"
	kill $load
	wait $load $recorder || true
}

history_cost_row
