# Our own time at one size and at ten times that, on made-up recordings; and the floor.
need_flat
read -r floor _ < <(measure "$RUNS" walk flat.data)
row "floor: a bare walk over the flat file" "$floor s" "" "" ""

# growth_row JOB ARGUMENT...: on usual.data and on tenfold.data.
growth_row() {
	timings_row "$1" "" "$(measure "$RUNS" "$PERF" "${@:2}" -i usual.data)" \
		"$(measure "$RUNS" "$PERF" "${@:2}" -i tenfold.data)"
}

# large_machine ROUNDS FILE: on each of 512 CPUs, four tasks wake one another twice in each round.
large_machine() {
	awk -v rounds="$1" -v cpus=512 'BEGIN {
		print "cpus", cpus
		for (task = 1; task <= 4 * cpus; task++) print "task", task, task, "job"
		for (round = 0; round < rounds; round++) {
			for (cpu = 0; cpu < cpus; cpu++) for (turn = 0; turn < 8; turn++) {
				time = (round * 8 + turn) * 2 * cpus + cpu
				this = 1 + 4 * cpu + turn % 4
				following = 1 + 4 * cpu + (turn + 1) % 4
				print "waking", time, cpu, this, following
				print "switch", time + cpus, cpu, this, "S", following
			}
			print "round"
		}
	}' | sched_trace "$2"
}

echo
row "report --stdio, by size" usual tenfold growth "" usual tenfold
while read -r kind count; do
	make-scale "$kind" "$count" usual.data
	make-scale "$kind" $((count * 10)) tenfold.data
	growth_row "$count $kind" report --stdio
done <<-'END'
	samples 3900000
	processes 50000
	threads 50000
	mappings 20000
	stacks 100000
END

large_machine 25 usual.data
large_machine 250 tenfold.data
for view in map latency timehist; do
	growth_row "sched $view: 512 CPUs, 102400 switches" sched "$view"
done
rm usual.data tenfold.data
