# HotSpot by its own methods. PERF_TEST_JAVAS lists more VMs to try.
load ../support/runtimes

ROOT='Split.main;call_stub;.*clone3?$'

setup_file() {
	! command -v javac >/dev/null ||
		javac -Xlint:all -Werror --release 17 -d "$BATS_FILE_TMPDIR/classes" "$PROGRAMS/Split.java"
}

setup() {
	need_perf_events
	need_x86
	need_program javac
	enter_test_directory
	cp "$BATS_FILE_TMPDIR"/classes/* .
}

javas() {
	installed PERF_TEST_JAVAS /usr/lib/jvm/*-{17,21,25}-*/bin/java
}

@test "each VM's 75% and 25% are found, started and attached, with lines" {
	local java
	for java in $(javas); do
		record -- "$java" Split both 1.5
		assert_split 'Split\.' "$ROOT"
		assert_equal "$(perf report --stdio -q --no-children -g none -s sym,srcfile | head -1 | squeeze | cut -d' ' -f3-)" \
			"Split.step Split.java"
		assert_contains "$(perf script -F ip,sym,srcline | grep -A1 Split.light)" "$(line_of Split.java "the line of light")"
		attach 1.5 env "$java" Split both 60
		assert_split 'Split\.' "$ROOT"
	done
}

@test "so they are by their own user, also when they are interpreted" {
	local java
	need_paranoid 2
	make_spare_user
	cp "$BATS_FILE_TMPDIR"/classes/* .
	for java in $(javas); do
		as_spare_user test -x "$java" || continue
		as_spare_user perf record "${UNWIND[@]}" -- "$java" -Xint Split both 1.5
		fold
		assert_split 'Split\.' "$ROOT"
		[[ $(cat /proc/sys/kernel/yama/ptrace_scope 2>/dev/null) != [1-3] ]] || continue
		attach 1.5 as_spare_user "$java" Split both 60
		assert_split 'Split\.' "$ROOT"
	done
}

@test "stacks pass through JNI, stubs, and methods that are being entered or left" {
	local java
	for java in $(javas); do
		record -- "$java" Split pack 0.6
		assert_share 'Java_java_util_zip_Deflater_deflateB' "deflateBytesBytes;java.util.zip.Deflater.deflateBytesBytes;.*Split.pack;$ROOT" 97
		record -- "$java" Split copy 0.6
		assert_share '^StubRoutines.*Split' ";Split.move;Split.copy;$ROOT" 90
		record -- "$java" Split calls 0.6
		assert_share '^Split.calls' "^(Split.calls;)+$ROOT" 98
	done
}

@test "code and methods that take the place of freed ones have their own names, or none" {
	local java wrong right
	for java in $(javas); do
		perf record "${UNWIND[@]}" -- "$java" -XX:ReservedCodeCacheSize=4m Split replace 1.5
		read -r wrong right < <(perf script -F comm,ip,sym 2>/dev/null | awk -v RS= '
			/^ *Made/ && match($0, /Made[0-9]+\.(mix|run)/) { count[substr($0, RSTART, 9) == $1]++ }
			END { print count[0] + 0, count[1] + 0 }')
		assert_equal "$wrong" 0
		assert_between "$right" 100 2000
	done
}

@test "a wait has its methods, and names survive a pipe" {
	need_root
	perf record -q --off-cpu --call-graph unwind -o - -- java Split nap 0.6 | fold -i - --cpu-time off
	assert_share 'Thread.sleep' "Thread.sleep;.*Split.nap;$ROOT" 80
}

@test "--frames native has no frame of Java's, and upstream reads the file" {
	record -- java Split pack 0.4
	fold --frames native
	assert_share . 'Split\.' 0 0
	assert_share 'Deflater_deflateB' 'deflateBytesBytes;call_stub;' 97
	assert_upstream_agrees perf.data comm,pid,tid,time,event
}

@test "a recording without its methods has one hint, which is about Java" {
	assert_equal "$(hints_of java Split both 0.4)" \
		"hint: to see Java's methods by name, record with '--call-graph unwind'"
	record --no-runtimes -- java Split both 0.4
	assert_contains "$(<said)" "hint: to see Java's methods by name, record without --no-runtimes"
	assert_lacks "$(<said)" "-fasynchronous"
}
