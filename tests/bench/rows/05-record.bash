compare "record true" 5x record -o record.data true

# A machine's speed drifts by more than a recorder costs. So three shells, one under each recorder and
# one alone, take many short turns at the same job in shuffled order, and are compared within a round.
overhead_rounds=${PERF_BENCH_ROUNDS:-400}
# They share one CPU, as two CPUs of a virtual machine need not be equally fast.
worker_cpu=$(taskset -cp $$ | grep -oE '[0-9]+$')
echo 'int sum(int *a, int n) { int s = 0; while (n--) s += *a++; return s; }' >job.c

# For each job that it is told, a worker answers with the microseconds that it took. It is renewed
# often, since the layout of one process's memory can make it a percent or two slower than another.
cat >worker.sh <<'END'
[[ -z $1 ]] || exec <"$1.in" >"$1.out"
renew() { exec bash worker.sh; }
computes() { for ((i = 0; i < 5000; i++)); do :; done; }
compiles() { gcc -O2 -c -o /dev/null job.c; }
while read -r job; do
	start=${EPOCHREALTIME/.}
	"$job"
	echo $((${EPOCHREALTIME/.} - start))
done
END

# start_worker NAME RECORDER...: at the end, the CPU time that is not the worker's is known.
start_worker() {
	local name=$1
	shift
	mkfifo "$name".{in,out}
	measure 1 "$@" sh -c "measure 1 taskset -c $worker_cpu bash worker.sh $name >$name.worker" >"$name.all" &
}

# Each round is a line in JOB.turns: the times alone, under our recorder and under the reference.
take_turns() {
	local job round worker took=() orders=("0 1 2" "0 2 1" "1 0 2" "1 2 0" "2 0 1" "2 1 0")
	for job in computes compiles; do
		for ((round = 0; round < overhead_rounds; round++)); do
			((round % 10)) || for worker in 0 1 2; do
				printf '%s\n' renew : >&$((3 + 2 * worker))
				read -r <&$((4 + 2 * worker))
			done
			for worker in ${orders[RANDOM % 6]}; do
				echo "$job" >&$((3 + 2 * worker))
				read -r "took[worker]" <&$((4 + 2 * worker))
			done
			echo "${took[*]}"
		done >"$job.turns"
	done 3>alone.in 4<alone.out 5>ours.in 6<ours.out 7>theirs.in 8<theirs.out
}

# slowdown_rows RATE JOB
slowdown_rows() {
	local ours theirs difference margin
	read -r ours _ < <(excess "$2" 2 1)
	read -r theirs _ < <(excess "$2" 3 1)
	read -r difference margin < <(excess "$2" 2 3)
	row "record at $1 Hz: slows a job that $2" "$ours" "$theirs" "$difference" "<= 0%"
	row "  give or take" "" "" "$margin" ""
}

recorder_cpu_time() {
	paste "$1.all" "$1.worker" | awk '{ printf "%.4f", $2 - $5 }'
}

for rate in 4000 20000; do
	rm -f {alone,ours,theirs}.*
	start_worker alone env
	start_worker ours "$PERF" record -e cpu-clock -F $rate -o ours.data
	start_worker theirs "$PERF_REFERENCE" record -e cpu-clock -F $rate -o theirs.data
	take_turns
	wait
	row "record at $rate Hz: the recorder's CPU time" "$(recorder_cpu_time ours) s" \
		"$(recorder_cpu_time theirs) s" \
		"$(ratio "$(recorder_cpu_time theirs)" "$(recorder_cpu_time ours)")" 1x
	slowdown_rows $rate computes
	slowdown_rows $rate compiles
done
rm -f {alone,ours,theirs}.* job.c worker.sh ./*.turns record.data record.data.old
