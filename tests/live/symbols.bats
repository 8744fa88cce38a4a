#!/usr/bin/env bats
# Right names for files that change or vanish, in containers, and from JITs.
load ../support/common
load ../support/symbols

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build first first_hot
	build second second_hot
	build host host_hot
	build first-plain first_hot -Wl,--build-id=none
	build second-plain second_hot -Wl,--build-id=none
}

setup() {
	need_perf_events
	enter_test_directory
	cp "$BATS_FILE_TMPDIR"/* .
}

teardown() {
	[[ ! -s $BATS_TEST_TMPDIR/pid ]] || rm -f "/tmp/perf-$(<"$BATS_TEST_TMPDIR/pid").map"
	remove_spare_user
}

record() {
	perf record -q -e cpu-clock:u -F 2000 "$@"
}

need_namespaces() {
	need_root
	unshare --mount --pid --fork true || skip "namespaces cannot be made here"
}

# Writes ./contain PROGRAM..., which runs each program as srv/app in a mount namespace of its own.
make_container() {
	need_namespaces
	mkdir srv && cp host srv/app
	cat >contain <<-'EOF'
		#!/bin/sh
		for program; do
			unshare --mount sh -c 'mount -t tmpfs none srv && cp "$0"* srv &&
				mv "srv/$0" srv/app && srv/app 200' "$program"
		done
	EOF
	chmod +x contain
}

# The spinning functions, in the order in which they ran; one for each process.
hot_functions() {
	perf script -F pid,ip,sym "$@" | awk '/_hot$/ && !seen[$1 $3]++ { print $3 }' | xargs
}

assert_no_hot_function() {
	assert_lacks "$(perf script -F pid,ip,sym)" _hot
}

@test "a recording gives the same names without its binaries, the cache or this kernel's list" {
	perf record -q -N -g -e cpu-clock -- ./first
	perf script --no-inline >before
	assert_contains "$(<before)" first_hot
	rm first
	[[ ! -e .cache ]]
	assert_equal "$(perf script --no-inline --symfs .)" "$(<before)"
}

@test "another user gets the kernel's and the program's names from the recording alone" {
	need_root
	chmod 700 first
	perf record -q -e cpu-clock -- sh -c './first; head -c 200M /dev/zero >/dev/null'
	perf script -F ip,sym,dso >before
	grep -v unknown before | grep -qF '[kernel.kallsyms]' || skip "kernel addresses are hidden"
	make_spare_user
	install -m 644 "$BATS_TEST_TMPDIR/perf.data" .
	assert_equal "$(as_spare_user perf script -F ip,sym,dso)" "$(<"$BATS_TEST_TMPDIR/before")"
}

@test "frames that are unwound from stack copies are embedded, and their binaries cached" {
	record --call-graph dwarf -- ./first
	rm first
	assert_contains "$(perf buildid-cache)" "$(build_id "$BATS_FILE_TMPDIR/first") $PWD/first"
	strip ".cache/perf-ng/build-id/$(build_id "$BATS_FILE_TMPDIR/first")/elf"
	assert_named main
	assert_named _start
}

@test "after -B, a rebuilt binary lends no names" {
	local kind
	for kind in "" -plain; do
		cp "first$kind" app
		record -B -- ./app
		assert_equal "$(hot_functions)" first_hot
		cp "second$kind" app
		assert_no_hot_function
		assert_contains "$(perf report --stdio 2>&1)" "the file that was recorded"
	done
}

@test "a binary that is rebuilt and deleted while recording keeps the names of each build" {
	local kind
	for kind in "" -plain; do
		record -N -- sh -c "for p in first second; do cp \${p}$kind app; ./app 200; rm app; done"
		assert_equal "$(hot_functions)" "first_hot second_hot"
	done
}

@test "a binary that is overwritten in place never gives its names to the earlier run" {
	record -N -- sh -c 'cp first-plain app; ./app 200; cp second-plain app; ./app 200'
	assert_equal "$(hot_functions)" second_hot
}

@test "two containers with the same path each get their own names after both are gone" {
	make_container
	record -N -- ./contain first second first-plain second-plain
	assert_equal "$(hot_functions)" "first_hot second_hot first_hot second_hot"
}

@test "a container gets its names after many dull processes have made the recorder less hasty" {
	make_container
	record -N -- sh -c 'seq 500 | xargs -n 1 true; ./contain first second'
	assert_equal "$(hot_functions)" "first_hot second_hot"
}

@test "a container's names survive a pipe, and with -B the host's are not lent" {
	make_container
	record -B -N -- ./contain first
	assert_no_hot_function
	record -o - -- ./contain first second >piped.data
	assert_equal "$(hot_functions -i piped.data)" "first_hot second_hot"
}

@test "top names the binary of a container that was running before it" {
	make_container
	unshare --mount sh -c 'mount -t tmpfs none srv && cp first srv/app && exec srv/app 30000' 3>&- &
	local pid=$!
	while [[ $(<"/proc/$pid/comm") != app ]]; do sleep 0.02; done
	run perf top -p "$pid" -e cpu-clock:u --stdio -d 0.5 --iterations 2
	kill "$pid"
	assert_contains "$output" first_hot
}

@test "a container's separate debug file is found there" {
	make_container
	objcopy --only-keep-debug first first.debug
	objcopy --strip-all --add-gnu-debuglink=first.debug first
	record -N -- ./contain first
	assert_equal "$(hot_functions)" first_hot
}

# Writes ./vanish, a runtime that stops the recorder, then makes a new root and runs 'app' there.
# With "seen", the recorder has noticed the container by then.
make_vanishing_container() {
	need_namespaces
	need_program pivot_root
	build app first_hot -static || skip "needs a static C library"
	mkdir root
	cat >vanish <<-'EOF'
		#!/bin/sh
		[ "$1" = seen ] || kill -STOP $PPID
		timeout 60 unshare --mount sh -c '
			while [ "$1" = seen ] && ! ls -l /proc/$0/fd | grep -qF "$(readlink /proc/$$/ns/mnt)"
			do sleep 0.01; done
			kill -STOP $0
			while grep -q "^State:.[^T]" /proc/$0/task/*/status; do sleep 0.01; done
			mount -t tmpfs none root && mv app root && mkdir root/old &&
				pivot_root root root/old && exec /app' $PPID "$1"
		kill -CONT $PPID
	EOF
	chmod +x vanish
}

@test "a container that has ended before the recorder reads of its binary still gets names" {
	make_vanishing_container
	record -N -- ./vanish seen
	assert_equal "$(hot_functions)" first_hot
}

@test "a container that the recorder never saw stays nameless, and the report says why" {
	make_vanishing_container
	record -N -- ./vanish unseen
	assert_no_hot_function
	assert_contains "$(perf report --stdio 2>&1)" "its process ended before the recorder could open"
}

# build_inlined OUTPUT FLAG...: its function 'inlined_hot' has a name only in DWARF.
build_inlined() {
	gcc -O1 -g -I"$PROJECT" -Wl,--build-id -o "$@" -x c - <<-'EOF'
		#include "tests/workloads/spin.h"
		static inline __attribute__((always_inline)) void inlined_hot(void) { spin_for_ms(200); }
		int main(void) { inlined_hot(); }
	EOF
}

@test "a container's dwz and .dwo files are cached" {
	make_container
	need_program dwz
	(cd srv && build_inlined split -gsplit-dwarf -dumpbase split.part && mv split* ..)
	build_inlined shared
	build_inlined twin -Wl,--build-id=0x1234
	dwz -m shared.common -M shared.common shared twin
	record -g -- ./contain split shared
	rm split* shared*
	assert_equal "$(perf script -F pid,ip,sym 2>&1 | awk '/DWARF needs/ { print } NF == 1 { pid = $1 }
		$2 == "inlined_hot" && !seen[pid]++ { print $2 }' | xargs)" "inlined_hot inlined_hot"
}

@test "a .dwo file outlives a rebuild" {
	build_inlined app -gsplit-dwarf
	record -g -- ./app
	build app other_hot -g -gsplit-dwarf
	assert_named "inlined_hot (inlined)"
}

@test "upstream reads our build-ids" {
	need_reference
	record -- ./first
	assert_contains "$(reference buildid-list)" "$(build_id first) $PWD/first"
}

@test "the names of a JIT map are embedded, also if it is written on exit or is for a memfd" {
	local mode
	for mode in map late-map memfd; do
		record -- jit "$mode" >pid
		rm "/tmp/perf-$(<pid).map"
		assert_named "first version"
		assert_named "second version"
	done
}

@test "a contained JIT's map is found under its own pid, in its own /tmp" {
	need_namespaces
	local mode
	for mode in map late-map; do
		record -- unshare --mount --pid --fork sh -c \
			"exec 3<'$WORKLOADS/jit' && mount -t tmpfs none /tmp && exec /dev/fd/3 $mode 100"
		assert_named "second version"
	done
}

@test "a container's link does not lead to a map outside it" {
	need_namespaces
	echo "0 7fffffffffff outside" >secret
	record -- unshare --mount --pid --fork sh -c "exec 3<'$WORKLOADS/jit' &&
		mount -t tmpfs none /tmp && ln -s '$PWD/secret' /tmp/perf-1.map &&
		! /dev/fd/3 late-map 100" || true
	assert_contains "$(perf script -F ip,dso)" /tmp/perf-
	assert_lacks "$(names)" outside
}

@test "root trusts the map of the process's owner" {
	make_spare_user
	record -- setpriv --reuid "$SPARE_UID" --regid "$SPARE_UID" --clear-groups ./jit map 100 \
		>"$BATS_TEST_TMPDIR/pid"
	assert_named "first version"
}

@test "a jitdump needs no inject step, and code that takes another's place has its own name" {
	record -k mono -- jit dump 100 >/dev/null
	rm jit-*.dump
	assert_equal "$(perf script -F ip,sym | grep -o '[a-z]* version' | uniq | xargs)" \
		"first version second version"
}

@test "without a common clock, replaced JIT code stays nameless and the report says why" {
	record -- jit dump >/dev/null
	assert_lacks "$(names)" " version"
	assert_contains "$(perf report --stdio 2>&1)" "record with -k mono"
}

@test "node's functions are named through its map and through its jitdump" {
	need_program node
	echo 'function crunch(n) { let s = 0; for (let i = 0; i < n; i++) s += i % 7; return s; }
		for (let i = 0; i < 60; i++) crunch(1e6); console.log(process.pid)' >crunch.js
	record -N -- node --perf-basic-prof crunch.js >pid
	assert_contains "$(names)" "crunch $PWD/crunch.js:1"
	record -N -k mono -- node --perf-prof crunch.js >/dev/null
	assert_contains "$(names)" "crunch $PWD/crunch.js:1"
}
