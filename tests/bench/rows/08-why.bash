relay=$PERF_BUILD/workloads/relay
read -r seconds _ < <("$relay" 2000 50000)
steps=$(awk -v seconds="$seconds" 'BEGIN { printf "%d", 50000 * 0.4 / seconds }')

# why_row JOB ROUNDS STEPS GOAL: the job times itself, alone and under perf why in turn.
why_row() {
	local round alone under added margin
	for ((round = 0; round < 25; round++)); do
		read -r alone _ < <("$relay" "$2" "$3")
		read -r under _ < <("$PERF" why -q -o why.data "$relay" "$2" "$3" | sed -n 1p)
		echo "$alone $under"
	done >why.turns
	read -r added margin < <(excess why 2 1)
	row "$1" "$added" "" "" "$4"
	row "  give or take" "$margin" "" "" ""
}

why_row "why: slows a job of 10,000 switches a second" 3000 "$steps" "<= 10%"
why_row "why: slows a job that only switches" 30000 1 ""
rm -f why.data* why.turns
