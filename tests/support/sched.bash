# The traces that several of the scheduler's test files read. See tests/tools/sched_trace.c.
load ../support/common

# A shell forks a child that execs as 'cc', beside a server with two threads, on four CPUs.
build_small_trace() {
	sched_trace perf.data <<-END
		cpus 4
		owners
		task 10 10 sh
		task 20 20 server
		task 21 20 worker
		owner 0 10 1001 alice /users/alice
		owner 0 20 1002 bob /services/web
		owner 0 21 1002 bob /services/web/pool
		waking 500 0 0 10
		switch 1000 0 0 R 10
		waking 1200 0 10 20
		switch 1500 1 0 R 20
		fork 2000 11 11 10
		new 2000 0 10 11
		switch 3000 0 10 S 11
		waking 3500 1 20 21
		exec 4000 11 cc
		switch 5000 1 20 S 21
		switch 6000 0 11 R+ 0
		migrate 6500 2 0 11 0 2
		switch 8000 2 0 R 11
		switch 9000 1 21 D 0
		switch 9500 2 11 R 0
		switch 9600 2 0 R 11
		exit 10000 11
		waking 10100 2 11 10
		switch 10200 2 11 Z 0
		switch 11000 0 0 R 10
		switch 12000 0 10 S 0
	END
}

# Events are lost on CPU 0 while task 1 runs there and task 2 waits.
build_lossy_trace() {
	sched_trace perf.data <<-END
		cpus 2
		task 1 1 one
		task 2 2 two
		switch 1000 0 0 R 1
		waking 2000 0 1 2
		switch 3000 0 1 S 2
		waking 4000 0 2 1
		switch 5000 0 2 R 1
		lost 900000 0 77
		switch 900000 0 1 S 2
		switch 903000 0 2 S 0
	END
}

# Compares standard input with $output, spaces at the ends of lines aside.
# shellcheck disable=SC2154,SC2001 # "run" sets it, and it has many lines
assert_output() {
	assert_equal "$(sed 's/ *$//' <<<"$output")" "$(cat)"
}
