# Stacks of real programs that have no frame pointers.
load ../support/common
load ../support/stacks

ENTRY='(_start|clone3?|thread_start)$'

setup_file() {
	export RUSTUP_HOME=${RUSTUP_HOME:-$HOME/.rustup} # each test has a HOME of its own
	build "$BATS_FILE_TMPDIR/shapes" shapes.c
}

setup() {
	need_perf_events
	enter_test_directory
	SHAPES=$BATS_FILE_TMPDIR/shapes
}

teardown() {
	remove_spare_user
}

# record MODE COMMAND...: leaves the stacks in the file 'folded', and what was said of them in 'said'.
record() {
	perf record -q -e cpu-clock:u -F 1000 --call-graph "$1" -- "${@:2}" >/dev/null
	stacks --no-inline >folded 2>said
}

# assert_stacks AMONG WANTED: some stacks match the first pattern, and 99% of those match both.
assert_stacks() {
	assert_between "$(percent_matching folded "$1" "$2")" 99 100 ||
		fail "wanted $2 among $1 in:" "$(sort folded | uniq -c | sort -rn | cut -c1-300 | head -20)"
}

assert_unwinds_all_shapes() {
	assert_stacks '^leaf;handler;' ";interrupted;main;.*$ENTRY"
	assert_stacks '^leaf;in_child;' ";main;.*$ENTRY"
	assert_stacks '^leaf;realigned;' ";main;.*$ENTRY"
	assert_stacks '^leaf;thread_main;' "^[^;]*;[^;]*;[^;]*;[^;]*$"
	assert_stacks 'read_clock' ";main;.*$ENTRY"
	assert_stacks 'call_library' ";main;.*$ENTRY"
	assert_between "$(percent_matching folded . ';(main|thread_main);')" 95 100
	run -1 grep "cut short" said
}

# At least as many stacks reach the entry point as the reference's, whose frames are among ours.
assert_as_good_as_reference() {
	need_reference
	perf script --no-inline -F ip,sym >ours
	reference script --no-inline --max-stack 8192 -F ip,sym >theirs
	awk -v RS= -F '\n' '
		function address(frame) { split(frame, words, " "); return words[1] }
		{ whole = $NF ~ / _start$/ }
		NR == FNR { ours += whole; our_stack[FNR] = whole ? $0 : ""; next }
		{ theirs += whole }
		whole && our_stack[FNR] {
			count = split(our_stack[FNR], frames, "\n")
			for (i = j = 1; i <= count && j <= NF; i++)
				j += address(frames[i]) == address($j)
			differing += j <= NF
		}
		END {
			printf "whole: %d, the reference: %d; differing: %d\n", ours, theirs, differing
			exit !(ours > 0 && ours >= theirs && !differing)
		}' ours theirs
}

@test "dwarf: signal handlers, the vdso, PLT stubs, children, threads and realigned frames" {
	record dwarf,32768 "$SHAPES" all 40
	assert_unwinds_all_shapes
}

@test "unwind: the same, in a file that holds no stack memory and that upstream reads" {
	record unwind "$SHAPES" all 40
	assert_unwinds_all_shapes
	assert_lacks "$(perf evlist -v | grep cpu-clock)" STACK_USER
	need_reference
	assert_equal "$(reference script --no-inline -F ip)" "$(perf script --no-inline -F ip)"
}

@test "dwarf: copies are trimmed to the bytes in use, and upstream unwinds them" {
	record dwarf,65528 "$SHAPES" fork 50
	assert_between $(($(stat -c %s perf.data) / $(wc -l <folded))) 500 32000
	assert_as_good_as_reference
	assert_contains "$(<theirs)" " main"
}

@test "samples in the kernel keep both halves, even during exec and exit" {
	need_root
	local mode
	for mode in dwarf unwind; do
		perf record -q -e cpu-clock -F 5000 --call-graph $mode -- \
			bash -c 'for i in {1..40}; do /bin/true; done'
		perf script --no-inline -F ip,sym >folded
		awk -v RS= '/^\tffff/ && / execute_command/ { found = 1 } END { exit !found }' folded
	done
}

# Some processors hardly ever take a timer's interrupt in a stub, so a breakpoint is set there.
@test "a PLT without CFI is unwound" {
	need_program ld.lld
	perf test breakpoints >/dev/null || skip "this machine has no breakpoints"
	build shapes shapes.c -fuse-ld=lld -no-pie
	local stub
	stub=$(objdump -d shapes | awk '$2 == "<sched_getcpu@plt>:" { print $1 }')
	perf record -q -e "mem:0x$stub:x" -c 5000 --call-graph dwarf ./shapes plt 10
	stacks --no-inline >folded
	assert_stacks . '^sched_getcpu@plt;call_library;main;'
}

@test ".debug_frame serves where there is no .eh_frame, and frame pointers where there is neither" {
	build shapes shapes.c -g -fno-asynchronous-unwind-tables -Wl,--compress-debug-sections=zstd
	record dwarf ./shapes recursion 30 2
	assert_stacks '^leaf' "^leaf;recurse;recurse;main;.*$ENTRY"
	build shapes shapes.c -fno-asynchronous-unwind-tables -fno-omit-frame-pointer
	record dwarf ./shapes recursion 30 2
	assert_stacks '^leaf' "^leaf;recurse;recurse;main;.*$ENTRY"
}

@test "recursion 200 deep is cut, counted and said with dwarf, and whole with unwind" {
	need_root
	record dwarf "$SHAPES" recursion 50 200
	assert_stacks '^leaf' 'recurse;.truncated.$'
	assert_contains "$(<said)" "$(grep -c truncated folded) of $(wc -l <folded) stacks"
	assert_contains "$(perf report --stdio 2>&1 >/dev/null)" "--call-graph unwind"

	record unwind "$SHAPES" recursion 100 200
	assert_stacks '^leaf' ";main;.*$ENTRY"
	assert_equal "$(grep -m1 ^leaf folded | grep -o recurse | wc -l)" 200
}

@test "stacks that unwind had to cut are counted by readers too" {
	record unwind,4096 "$SHAPES" recursion 30 200
	assert_stacks '^leaf' 'recurse;.truncated.$'
	assert_contains "$(<said)" "$(grep -c truncated folded) of $(wc -l <folded) stacks"
	need_reference
	assert_equal "$(reference script --no-inline -F ip)" \
		"$(perf script -q --no-inline -F ip | grep -vE '^\s+0$')"
}

@test "an ordinary user can unwind while recording" {
	make_spare_user
	(($(</proc/sys/kernel/perf_event_paranoid) <= 2)) || skip "ordinary users may not profile"
	cp "$SHAPES" .
	as_spare_user perf record -q -e cpu-clock -F 500 --call-graph unwind ./shapes recursion 60 3
	stacks -f >folded
	assert_stacks '^leaf' "^leaf;recurse;recurse;recurse;main;"
}

@test "-g on code without frame pointers says so, and only then" {
	record fp "$SHAPES" recursion 50 3
	assert_contains "$(perf script -v 2>&1 >/dev/null)" "code without frame pointers, most often in $SHAPES"
	assert_equal "$(<said)" "" # a program that runs script gets no advice
	record fp split 50
	assert_lacks "$(perf report --stdio 2>&1)" "without frame pointers"
}

@test "C++ unwinds as well as with the reference, with its inlined calls" {
	need_program g++
	COMPILER=g++ build containers containers.cc -g
	record dwarf ./containers 20
	stacks >folded
	assert_stacks 'app::leaf' ";main;.*$ENTRY"
	assert_stacks 'mix' '^(app::)?mix[^;]*;app::leaf'
	assert_as_good_as_reference
}

@test "Rust unwinds as well as with the reference, with its inlined calls" {
	rustc --version &>/dev/null || skip "rustc is not installed"
	MAKEFLAGS="" rustc -O -g -C force-frame-pointers=no -o maps "$SOURCES/maps.rs"
	record dwarf ./maps
	stacks >folded
	assert_stacks 'scramble' "maps::scramble .inlined.;maps::count;maps::main;.*$ENTRY"
	assert_as_good_as_reference
}

@test "gcc unwinds as well as with the reference" {
	record dwarf,16384 gcc -O2 -D_GNU_SOURCE -I"$PROJECT" -S -o out.s "$SOURCES/shapes.c"
	assert_as_good_as_reference
}

@test "python3 unwinds as well as with the reference" {
	need_program python3
	record dwarf,16384 python3 -c 'sorted(str(n) for n in range(300000))'
	assert_as_good_as_reference
}

@test "node unwinds through JIT code as well as with the reference" {
	need_program node
	record dwarf,16384 node -e 'for (let i = 0; i < 1e5; i++) JSON.stringify({ i })'
	assert_as_good_as_reference
	assert_stacks 'Json[sS]tringif' ";node::Start.*$ENTRY"
}

@test "--focus gets through thousands of stacks by frame pointers" {
	perf record -q -e cpu-clock:u -F 10000 -g split 800
	assert_between "$(timeout 60 perf report --stdio -q -g none --no-children -s sym --focus one_quarter |
		awk 'NR == 1 { print $1 + 0 }')" 22 28
}
