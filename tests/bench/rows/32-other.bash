# The other jobs that read a recording.
need_flat
need_stacks
need_sched
compare "report -s time" 10x report --stdio -s time -i flat.data
compare "report -s time,sym" 10x report --stdio -s time,sym -i flat.data
compare "report -g fractal" 10x report --stdio -g fractal -i stacks.data
compare "report --time" 10x report --stdio --time 10%/2 -i flat.data
compare "report --mmaps" 10x report --mmaps -i flat.data
compare "buildid-list -H" 10x buildid-list -H -i flat.data
compare "sched timehist -s" 10x sched -i sched.data timehist -s
compare "report, scheduler events" 10x report --stdio -i sched.data

# own_row JOB USUAL OTHER: two lists of our own arguments, on the flat file.
own_row() {
	local usual other
	read -ra usual <<<"$2"
	read -ra other <<<"$3"
	timings_row "$1" "" "$(measure "$RUNS" "$PERF" "${usual[@]}" -i flat.data)" \
		"$(measure "$RUNS" "$PERF" "${other[@]}" -i flat.data)"
}

own_row "our report, and our pprof export" "report --stdio" "data convert --to-pprof /dev/null"
own_row "our script, and our script --json" script "script --json"
