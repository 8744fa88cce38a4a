# A seeded sweep of cut and mutated recordings over every command that reads one.
# PERF_SWEEP_SEEDS makes it longer.
load ../support/common

COMMANDS=(
	'report --stdio' 'report --stdio --hierarchy -s comm,dso,srcline' 'report --stats' 'report -D'
	'report --mmaps' 'report --header-only -I' 'script --show-task-events --show-mmap-events'
	'script --json' 'evlist -v' 'buildid-list -H' 'annotate --stdio' 'flamegraph -o -'
	'data convert --to-folded -' 'data convert --to-pprof -' 'data convert --to-trace -'
	'data repair -o repaired.data' 'diff' 'sched map' 'sched latency --percentiles'
	'sched timehist -S -w -V' 'sched why'
)

# sweep FILE: each seed goes to a third of the commands, so that all see cuts and mutations alike.
sweep() {
	local seed index words status
	export ASAN_OPTIONS=exitcode=99:${ASAN_OPTIONS:-} UBSAN_OPTIONS=exitcode=99
	for ((seed = 0; seed < ${PERF_SWEEP_SEEDS:-12}; seed++)); do
		mutate "$seed" "$1" perf.data
		for ((index = seed % 3; index < ${#COMMANDS[@]}; index += 3)); do
			read -ra words <<<"${COMMANDS[index]}"
			[[ ${words[0]} != diff ]] || words+=(perf.data perf.data)
			status=0
			timeout 60 perf "${words[@]}" >/dev/null 2>err </dev/null || status=$?
			((status == 0)) || { ((status == 1)) && grep -q '^error: ' err; } ||
				fail "seed $seed of $1: 'perf ${words[*]}' ended with $status" "$(head -30 err)"
		done
	done
}

@test "damaged copies of our own recordings crash and hang nothing" {
	local file
	for file in "$PROJECT"/tests/recordings/*.data; do
		sweep "$file"
	done
}

@test "damaged copies of other tools' recordings crash and hang nothing" {
	need_corpus
	sweep "$PERF_CORPUS/haskell-linux-perf/args.perf.data"
	sweep "$PERF_CORPUS/linuxtracepoints/pipe.data"
	sweep "$PERF_CORPUS/linux-perf-data/fibo.compressed2.pipe.data"
}
