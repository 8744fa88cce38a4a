calls=$PERF_BUILD/workloads/calls

# added COMMAND...: the seconds that a million calls gain under it, as the job itself has them.
added() {
	local round alone under
	for ((round = 0; round < RUNS; round++)); do
		alone=$("$calls" many 1000000)
		under=$("$@" 2>trace.log | grep -E '^[0-9.]+$')
		! grep -i -m1 'lost' trace.log >&2 || echo "that was: $*" >&2
		awk -v a="$alone" -v b="$under" 'BEGIN { printf "%.3f\n", b - a }'
	done | sort -n | sed -n "$((RUNS / 2 + 1))p"
}

# trace_row JOB GOAL OURS THEIRS
trace_row() {
	row "$1" "$3 s" "$4 s" "$(ratio "$4" "$3")" "$2"
}

job=("$calls" many 1000000)
trace_row "trace: adds to a million calls" 10x "$(added "$PERF" trace -o trace.txt "${job[@]}")" \
	"$(added "$PERF_REFERENCE" trace -o trace.txt "${job[@]}")"
trace_row "trace -s: the same, against bpftrace" 2x "$(added "$PERF" trace -s "${job[@]}")" \
	"$(added bpftrace -c "${job[*]}" -e 'tracepoint:raw_syscalls:sys_enter /pid == cpid/ { @start[tid] = nsecs; }
		tracepoint:raw_syscalls:sys_exit /@start[tid]/ { @time[args->id] = stats(nsecs - @start[tid]); }')"

# beside PERF: runs the job outside a trace of something else.
beside() {
	"$1" trace -o trace.txt sleep 60 &
	sleep 1
	"${job[@]}"
	kill -INT $!
	pkill -P $! sleep
	wait
}

trace_row "trace: adds to a process outside the target" "" "$(added beside "$PERF")" "$(added beside "$PERF_REFERENCE")"
rm -f trace.txt* trace.log
