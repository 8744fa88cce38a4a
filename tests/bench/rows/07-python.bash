python=/usr/bin/python3
python_job=$PROJECT/tests/bench/job.py
took=()
python_cpu=$(taskset -cp $$ | grep -oE '[0-9]+$')
at_1khz=("$PERF" record -q -e cpu-clock -F 1000 --call-graph unwind)

# start_python NAME OPTION...
start_python() {
	mkfifo "$1".{in,out}
	"${at_1khz[@]}" -o "$1.data" "${@:2}" taskset -c "$python_cpu" $python "$python_job" <"$1.in" >"$1.out" &
}

# Two interpreters take turns, as in the rows of record. Each pair is new, since one process can be
# a percent or two slower than another.
for ((pair = 0; pair < 10; pair++)); do
	rm -f {plain,frames}.*
	start_python plain --no-runtimes
	start_python frames
	for ((round = 0; round < 30; round++)); do
		for worker in $((round % 2)) $((1 - round % 2)); do
			echo >&$((3 + 2 * worker))
			read -r "took[worker]" <&$((4 + 2 * worker))
		done
		echo "${took[*]}"
	done 3>plain.in 4<plain.out 5>frames.in 6<frames.out
	wait
done >python.turns
read -r added margin < <(excess python 2 1)
row "Python's frames at 1000 Hz: slow a job" "$added" "" "" "<= 5%"
row "  give or take" "$margin" "" "" ""

# cost_of PROFILER...: what it adds to the job's time, and its own CPU time, in seconds.
cost_of() {
	local alone under all
	alone=$(measure 1 $python "$python_job" 200)
	all=$(measure 1 "$@" sh -c "measure 1 $python $python_job 200 >under")
	under=$(<under)
	awk '{ printf "%.3f\n", $4 - $1 + $8 - $5 }' <<<"$alone $under $all"
}

# against_py_spy OPTION: it may end with an error after it has written its profile.
against_py_spy() {
	local run ours=() theirs=() our_cost their_cost
	for ((run = 0; run < RUNS; run++)); do
		ours+=("$(cost_of "${at_1khz[@]}" -o frames.data)")
		theirs+=("$(cost_of sh -c "py-spy record -r 1000 -s $1 -o spy.svg -- \"\$@\" || test -s spy.svg" sh)")
	done
	our_cost=$(median_line "${ours[@]}") their_cost=$(median_line "${theirs[@]}")
	row "  whole cost, against py-spy $1" "$our_cost s" "$their_cost s" "$(ratio "$their_cost" "$our_cost")" 4x
}

if command -v py-spy >/dev/null; then
	against_py_spy ""
	against_py_spy --nonblocking
else
	row "  whole cost: py-spy is not installed" "" "" "" 4x
fi
rm -f {plain,frames}.* python.turns under spy.svg
