compare "record true" 5x record -o record.data true

# A machine's speed drifts by more than a recorder costs. So three shells, one under each recorder and
# one alone, take many short turns at the same job, and each turn is compared with its neighbours.
overhead_rounds=${PERF_BENCH_ROUNDS:-150}
# They share one CPU, as two CPUs of a virtual machine need not be equally fast.
worker_cpu=$(taskset -cp $$ | grep -oE '[0-9]+$')
echo 'int sum(int *a, int n) { int s = 0; while (n--) s += *a++; return s; }' >job.c

# start_worker NAME RECORDER...: for each line in NAME.in, it runs the job and answers in NAME.out
# with the microseconds that this took. At the end, the CPU time that is not the worker's is known.
start_worker() {
	local name=$1
	shift
	mkfifo "$name".{in,out}
	cat >"$name.sh" <<-END
		while read -r; do
			start=\${EPOCHREALTIME/.}
			gcc -O2 -c -o /dev/null job.c
			echo \$((\${EPOCHREALTIME/.} - start))
		done <$name.in >$name.out
	END
	measure 1 "$@" sh -c "measure 1 taskset -c $worker_cpu bash $name.sh >$name.worker" >"$name.all" &
}

take_turn() {
	local took
	echo >&"$1"
	read -r took <&"$2"
	printf '%s ' "$took"
}

# Prints a line for each round: the times alone, under our recorder and under the reference.
take_turns() {
	local round
	for ((round = 0; round < overhead_rounds; round++)); do
		take_turn 3 4 && take_turn 5 6 && take_turn 7 8
		echo
	done 3>alone.in 4<alone.out 5>ours.in 6<ours.out 7>theirs.in 8<theirs.out
}

# median_ratio COLUMN BASE_COLUMN
median_ratio() {
	awk -v a="$1" -v b="$2" '{ print $a / $b }' turns | sort -n | sed -n "$((overhead_rounds / 2 + 1))p"
}

slowdown() {
	awk -v ratio="$(median_ratio "$1" 1)" 'BEGIN { printf "%+.1f%%", 100 * (ratio - 1) }'
}

recorder_cpu_time() {
	paste "$1.all" "$1.worker" | awk '{ printf "%.4f", $2 - $5 }'
}

for rate in 4000 20000; do
	rm -f {alone,ours,theirs}.*
	start_worker alone env
	start_worker ours "$PERF" record -e cpu-clock -F $rate -o ours.data
	start_worker theirs "$PERF_REFERENCE" record -e cpu-clock -F $rate -o theirs.data
	take_turns >turns
	wait
	row "record at $rate Hz: the recorder's CPU time" "$(recorder_cpu_time ours) s" \
		"$(recorder_cpu_time theirs) s" \
		"$(ratio "$(recorder_cpu_time theirs)" "$(recorder_cpu_time ours)")" 1x
	row "record at $rate Hz: the workload's slowdown" "$(slowdown 2)" "$(slowdown 3)" \
		"$(printf %.2fx "$(median_ratio 3 2)")" 1x
done
rm -f {alone,ours,theirs}.* job.c turns record.data record.data.old
