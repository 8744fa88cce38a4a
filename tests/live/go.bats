# Stripped programs in Go. PERF_TEST_GOS lists more toolchains to try.
load ../support/runtimes

ROOT='main.main;runtime.main;runtime.goexit$'

gos() {
	installed PERF_TEST_GOS /usr/lib/go-*/bin/go /usr/local/go/bin/go
}

setup_file() {
	local go number=0
	export GOCACHE=$BATS_FILE_TMPDIR/cache GO111MODULE=off CC=gcc
	for go in $(gos); do
		number=$((number + 1))
		CGO_ENABLED=0 "$go" build -ldflags='-s -w' -o "$BATS_FILE_TMPDIR/plain-$number" "$PROGRAMS/split.go"
		CGO_ENABLED=1 "$go" build -ldflags='-s -w' -buildmode=pie -o "$BATS_FILE_TMPDIR/pie-$number" \
			"$PROGRAMS"/{split,foreign}.go
	done
}

setup() {
	need_perf_events
	[[ -n $(gos) ]] || skip "Go is not installed"
	enter_test_directory
}

@test "75% and 25% are found with inlined calls and lines, started and attached" {
	local program
	for program in "$BATS_FILE_TMPDIR"/{plain,pie}-*; do
		record -- "$program" both 1
		assert_split 'main\.' "$ROOT"
		assert_share . '^main.mix \(inlined\);main.step;' 5
		assert_contains "$(perf script -F ip,sym,srcline)" "$(line_of split.go "the line of mix")"
		assert_lacks "$(<said)." "stacks"
	done
	attach 1 env "$program" both 60
	assert_split 'main\.' "$ROOT"
}

@test "so they are by their own user, and through a pipe" {
	need_paranoid 2
	make_spare_user
	cp "$BATS_FILE_TMPDIR/plain-1" split
	as_spare_user perf record "${UNWIND[@]}" -o - -- ./split both 1 | fold -i -
	assert_split 'main\.' "$ROOT"
}

@test "stacks cross from C and from the stack of the thread to their goroutine" {
	local program
	for program in "$BATS_FILE_TMPDIR"/pie-*; do
		record -- "$program" foreign 0.4
		assert_share 'runtime.asmcgocall;' "main.callC;$ROOT" 95
		record -- "$program" allocate 0.4
		assert_share 'runtime.systemstack;' 'runtime.(goexit|mstart|mcall)$' 95
	done
}

@test "a program needs no sections" {
	cp "$BATS_FILE_TMPDIR/pie-1" split
	remove_sections split
	record -- ./split both 0.3
	assert_share 'main.step' "$ROOT" 98
}
