#!/usr/bin/env bats
# shellcheck disable=SC2154 # "run" sets stderr
load ../support/sched

# Runs the map in colour, and spells blue as <...> and a red background as {...}.
colored_map() {
	perf sched map --color=always "$@" | sed -E 's/\x1b\[34m([^\x1b]*)\x1b\[m/<\1>/g; s/\x1b\[41m([^\x1b]*)\x1b\[m/{\1}/g'
}

blue_names() {
	colored_map "$@" | grep -o '<[A-Z.][0-9]*' | sort -u | tr -d '<\n'
}

# many_tasks COUNT CPUS: each task runs once.
many_tasks() {
	awk -v tasks="$1" -v cpus="$2" 'BEGIN {
		print "cpus", cpus
		for (t = 1; t <= tasks; t++) print "task", t, t, "job"
		for (t = 1; t <= tasks; t++) print "switch", t, t % cpus, (t > cpus ? t - cpus : 0), "S", t
	}' | sched_trace perf.data
}

@test "a row for each switch, a column for each CPU, and the legend again after an exec" {
	build_small_trace
	run -0 perf sched map
	assert_output <<'END'
  *A0                 100.001000 secs A0 => sh:10
   A0 *B0             100.001500 secs B0 => server:20
  *C0  B0             100.003000 secs C0 => sh:11
   C0 *D0             100.005000 secs D0 => worker:21
  *.   D0             100.006000 secs .  => swapper:0
   .   D0 *C0         100.008000 secs C0 => cc:11
   .  *.   C0         100.009000 secs
   .   .  *.          100.009500 secs
   .   .  *C0         100.009600 secs
   .   .  *.          100.010200 secs
  *A0  .   .          100.011000 secs
  *.   .   .          100.012000 secs
END
}

@test "-v prints the legend on every row that switches a task in" {
	build_small_trace
	run -0 --separate-stderr perf sched map -v
	assert_equal "$(grep -o '[A-Z]0 => .*' <<<"$output" | cut -d' ' -f3 | xargs)" \
		"sh:10 server:20 sh:11 worker:21 cc:11 cc:11 sh:10"
}

@test "--color-pids colours the cells and legends of a task that has exited, and nothing else" {
	build_small_trace
	run -0 colored_map --color-pids 11 --color-cpus 1 --time ,100.009
	assert_output <<'END'
  *A0                 100.001000 secs A0 => sh:10
   A0 {*}B0             100.001500 secs B0 => server:20
  *<C0 > B0             100.003000 secs <C0 => sh:11>
   <C0 >{*}D0             100.005000 secs D0 => worker:21
  *.   D0             100.006000 secs .  => swapper:0
   .   D0 *<C0 >        100.008000 secs <C0 => cc:11>
   .  {*}.   <C0 >        100.009000 secs
END
}

@test "an id is a thread, or every thread of a process" {
	build_small_trace
	assert_equal "$(blue_names --color-pids 20)" B0D0
	assert_equal "$(blue_names --color-pids 21)" D0
	assert_equal "$(blue_names --color-pids ' 10, 21 ')" A0D0
}

@test "colour changes no text, and stays out of a pipe unless it is asked for" {
	build_small_trace
	assert_equal "$(perf sched map --color-pids 10,20 --color-cpus 0-3)" "$(perf sched map)"
	assert_equal "$(perf sched map --color=always --color-pids 10,20 --color-cpus 0-3 |
		sed 's/\x1b\[[0-9]*m//g')" "$(perf sched map)"
}

@test "a malformed list is an error, and what the trace lacks is a warning" {
	build_small_trace
	for list in 12x '' -3 1,,x 99999999999; do
		run -129 perf sched map --color-pids "$list"
		assert_contains "$output" --color-pids
	done
	run ! perf sched map --color-cpus 3-1
	assert_contains "$output" --color-cpus
	run -0 --separate-stderr perf sched map --color-pids 10,99 --color-cpus 4 --task-name sh,nobody
	assert_equal "$stderr" "warning: no thread or process in the trace has the id 99
warning: no task in the trace is named 'nobody'
warning: the recorded machine has no CPU 4"
}

@test "--color-users and --color-cgroups" {
	build_small_trace
	assert_equal "$(blue_names --color-users alice)" A0C0
	assert_equal "$(blue_names --color-users 1002)" B0D0
	assert_equal "$(blue_names --color-cgroups /services)" B0D0
	assert_equal "$(blue_names --color-cgroups /services/web/pool --color-pids 10)" A0D0
	build_lossy_trace
	run -1 perf sched map --color-users alice
	assert_contains "$output" --sample-uid
	run -1 perf sched map --color-cgroups /services
	assert_contains "$output" --all-cgroups
}

@test "a task is coloured only while it belongs to the user" {
	sched_trace perf.data <<-END
		owners
		task 5 5 su
		owner 0 5 0 root /
		switch 1 0 0 R 5
		switch 2 0 5 S 0
		switch 3 0 0 R 5
		owner 4 5 1001 alice /
		switch 5 0 5 S 0
	END
	assert_equal "$(colored_map --color-users alice | grep '<')" "  *<A0 >    100.000003 secs "
}

@test "--compact adds a column at a CPU's first row, and --cpus chooses rows" {
	build_small_trace
	run -0 perf sched map --compact --cpus 1,2 --time ,100.009
	assert_output <<'END'
  *B0     100.001500 secs B0 => server:20 (CPU 1)
  *D0     100.005000 secs D0 => worker:21
   D0 *C0     100.008000 secs C0 => cc:11 (CPU 2)
  *.   C0     100.009000 secs .  => swapper:0
END
}

@test "--task-name follows a task through an exec" {
	build_small_trace
	run -0 perf sched map --task-name cc
	assert_output <<'END'
  *A0  -              100.003000 secs A0 => sh:11
  *-   -              100.006000 secs
   .   -  *A0         100.008000 secs A0 => cc:11
   .   .  *-          100.009500 secs
   .   .  *A0         100.009600 secs
   .   .  *-          100.010200 secs
END
	assert_equal "$(perf sched map --task-name er --fuzzy-name)" \
		"$(perf sched map --task-name server,worker)"
	assert_prints_nothing perf sched map -q --task-name er
}

@test "a reused id is a new task, and a name from a recording stays text" {
	sched_trace perf.data <<-END
		task 1 1 init
		stranger 7 $(printf 'a\033[2Jb')
		switch 1 0 0 R 7
		switch 2 0 7 X 1
		fork 3 7 7 1
		new 3 0 1 7
		switch 4 0 1 S 7
	END
	run -0 perf sched map
	assert_output <<'END'
  *A0     100.000001 secs A0 => a\x1b[2Jb:7
  *B0     100.000002 secs B0 => init:1
  *C0     100.000004 secs C0 => init:7
END
}

@test "names are wider past 260 tasks, so that they stay unique and the grid never shifts" {
	many_tasks 260 2
	assert_contains "$(perf sched map | tail -1)" "secs Z9 => job:260"
	many_tasks 261 2
	perf sched map >rows
	assert_equal "$(head -1 rows)" "       *A00     100.000001 secs A00 => job:1"
	assert_equal "$(grep -o '[A-Z][0-9]* =>' rows | sort -u | wc -l)" 261
	assert_equal "$(awk '{ print index($0, "secs") }' rows | sort -u)" 28
}

@test "512 CPUs and 50,000 tasks" {
	many_tasks 50000 512
	assert_equal "$(perf sched map | tail -1 | awk '{ print NF, $(NF - 2), $NF }')" "517 B1923 job:50000"
	assert_contains "$(perf sched timehist -s)" "Total number of context switches: 50000"
}

@test "options before the subcommand, abbreviations and standard input" {
	build_small_trace
	expected=$(perf sched map)
	mv perf.data other.data
	assert_equal "$(perf sched -f -i other.data map)" "$expected"
	assert_equal "$(perf sched map -i - <other.data)" "$expected"
	assert_equal "$(perf sched -i other.data lat)" "$(perf sched latency -i other.data)"
	printf 'pipe\ntask 1 1 one\nswitch 1 0 0 R 1\n' | sched_trace pipe.data
	assert_equal "$(perf sched map < <(cat pipe.data))" "  *A0     100.000001 secs A0 => one:1"
	run -129 perf sched replay
	assert_contains "$output" "'perf sched replay' is not supported"
	run -1 perf sched mpa
	assert_contains "$output" "did you mean 'perf sched map'?"
}
