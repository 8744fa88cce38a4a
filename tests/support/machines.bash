# For tests on imitated processors and kernels: load ../support/machines
load ../support/record

setup() {
	need_root
	[[ $(taskset -c 0,1 nproc 2>/dev/null) == 2 ]] || skip "needs CPUs 0 and 1"
	enter_test_directory
}

# on PROCESSOR KERNEL ARGUMENT...: runs perf there. The file 'opened' lists the events that it got.
on() {
	rm -f opened
	PERF_MACHINE="$1 $2" PERF_MACHINE_LOG=opened imitated-perf "${@:3}"
}

# The highest precision with which a hardware event was opened.
precision() {
	grep -v ^software opened | grep -oP 'precise=\K.' | sort | tail -1
}

# The names of the events that have samples, on one line.
sampled_events() {
	perf script -F event | tr -d ' ' | sed 's/:$//' | sort -u | xargs
}
