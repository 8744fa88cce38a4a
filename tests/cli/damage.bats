# What every command that reads a recording must do with one that is cut, damaged or hostile.
# PERF_SWEEP_SEEDS makes the sweep of mutations longer.
load ../support/common

COMMANDS=(
	'report --stdio' 'report --stdio --hierarchy -s comm,dso,srcline' 'report --stats' 'report -D'
	'report --mmaps' 'report --header-only -I' 'script --show-task-events --show-mmap-events'
	'script --json' 'evlist -v' 'buildid-list -H' 'annotate --stdio' 'flamegraph -o -'
	'data convert --to-folded -' 'data convert --to-pprof -' 'data convert --to-trace -'
	'data repair -o -' 'diff perf.data perf.data' 'sched map' 'sched latency --percentiles'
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
			status=0
			timeout 60 perf "${words[@]}" >/dev/null 2>err </dev/null || status=$?
			((status == 0)) || { ((status == 1)) && grep -q '^error: ' err; } ||
				fail "seed $seed of $1: 'perf ${words[*]}' ended with $status" "$(head -30 err)"
		done
	done
}

# expect_of_each STATUS TEXT [EXCEPTIONS]: the commands that do not match the pattern EXCEPTIONS end
# with that status and say that text. Their output goes to $OUT, and is added to it.
expect_of_each() {
	local command words status
	for command in "${COMMANDS[@]}"; do
		[[ ! $command =~ ^(${3:-none}) ]] || continue
		read -ra words <<<"$command"
		status=0
		perf "${words[@]}" >>"${OUT:-/dev/null}" 2>err </dev/null || status=$?
		[[ $status == "$1" && $(<err) == *"$2"* ]] ||
			fail "'perf $command' ended with $status" "$(<err)" || return
	done
}

# poke FILE OFFSET HEX
poke() {
	printf '%b' "$(sed -E 's/../\\x&/g' <<<"$3")" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

RECORDING=$PROJECT/tests/recordings/format-v1.data
HEADER_READERS='evlist|report --header-only|data repair'
# It has nothing to print without the recorded binaries; annotate.bats holds it to the same.
NEEDS_BINARIES=annotate

@test "a copy that is cut short is read, and said to be unfinished" {
	head -c 30001 "$RECORDING" >perf.data
	expect_of_each 0 "'perf.data' is unfinished" "$HEADER_READERS|$NEEDS_BINARIES"
}

@test "damage is an error that gives its offset" {
	cp "$RECORDING" perf.data
	poke perf.data $((0x5e48 + 6)) 0300
	expect_of_each 1 "damaged at offset 0x5e48" "$HEADER_READERS"
}

# The first output holds script up in mid-file, until the rest is taken.
@test "a recording that shrinks while it is read is an error, whether it is mapped or not" {
	local kind
	for kind in samples:200000 copies:10000; do
		make-scale "${kind%:*}" "${kind#*:}" perf.data
		assert_equal "$(perf script -F time | uniq | wc -l)" "${kind#*:}"
		{ perf script 2>err && echo 0 >status || echo $? >status; } |
			{ read -r && truncate -s 0 perf.data && cat >/dev/null; }
		assert_equal "$(<status)" 1
		assert_contains "$(<err)" "shrank while it was being read"
	done
}

@test "a full disk is an error" {
	cp "$RECORDING" perf.data
	OUT=/dev/full expect_of_each 1 "no space left on device" $NEEDS_BINARIES
}

@test "a recording that claims too much is refused under a memory cap" {
	[[ -z ${PERF_SANITIZE:-} ]] || skip "a sanitizer reserves more address space than that"
	ulimit -v 1000000
	make-session owners perf.data
	poke perf.data 32 0000000000010000
	run -1 perf report --stdio
	assert_contains "$output" "events, and the limit is 16384"

	make-session owners perf.data
	poke perf.data $((112 + 128 + 8)) 0000000000010000
	run -1 perf report --stdio
	assert_contains "$output" "lie beyond the end of the file"

	printf '%s\n' 'cpus 2000000000' 'switch 1 0 0 R 0' | sched_trace perf.data
	run -0 perf sched map
	assert_contains "$output" "is left out: it claims 2000000000 CPUs, and the limit is 8192"

	echo 'switch 1 2000000000 0 R 0' | sched_trace perf.data
	run -1 perf sched map
	local offset
	offset=$(perf script -D | grep -aoE '^0x[0-9a-f]+.* event: 9$' | cut -d@ -f1)
	assert_contains "$output" "1 scheduler events are damaged and were skipped, the first at offset $offset of 'perf.data'"
}

@test "root refuses another user's recording" {
	need_root
	install -o 4242 "$RECORDING" perf.data
	expect_of_each 1 " -f"
}

@test "no control character in a command, user, cgroup, file, symbol or event reaches the output" {
	LC_ALL=C sed -E 's/(spl|ali|serv|three_qu|exam|cpu-cl|__sched)[a-z]/\1\x1b/g' "$RECORDING" >perf.data
	OUT=text expect_of_each 0 "" "data convert --to-pprof|data repair|$NEEDS_BINARIES"
	assert_contains "$(<text)" 'three_qu\x1brters'
	assert_equal "$(grep -c $'\e' text)" 0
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
