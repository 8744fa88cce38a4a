#!/usr/bin/env bats
# shellcheck disable=SC2154 # "run" sets stderr
load ../support/sched

# The label, runtime, count, average and maximum of each row.
latency_rows() {
	perf sched latency -q "$@" | tr -d '|' | awk '/avg:/ { print $1, $2, $4, $6, $9 }'
}

# A hog keeps CPU 0 for 30 ms while CPU 1 stands idle, then shares it with a compiler.
build_hog_trace() {
	sched_trace perf.data <<-END
		cpus 2
		owners
		task 5 5 hog
		task 6 6 victim
		task 7 7 cc
		task 8 8 client
		owner 0 5 1002 bob /batch
		owner 0 7 1001 alice /build
		switch 1000 0 0 R 5
		switch 1000 1 0 R 8
		waking 2000 1 8 6
		switch 4000 1 8 S 0
		switch 32000 0 5 R 6
		waking 32500 0 6 7
		switch 33000 0 6 R+ 7
		switch 35000 0 7 S 5
		switch 41000 0 5 R 6
		switch 42000 0 6 S 5
	END
}

@test "latency: the table, in which a wait after a preemption counts" {
	build_small_trace
	run -0 perf sched latency
	assert_output <<'END'

 -------------------------------------------------------------------------------------------------------------------------------------------
  Task                  |   Runtime ms  |  Count   | Avg delay ms    | Max delay ms    | Max delay start           | Max delay end          |
 -------------------------------------------------------------------------------------------------------------------------------------------
  worker:21             |      4.000 ms |        1 | avg:   1.500 ms | max:   1.500 ms | max start:   100.003500 s | max end:   100.005000 s
  cc:11                 |      5.100 ms |        3 | avg:   1.033 ms | max:   2.000 ms | max start:   100.006000 s | max end:   100.008000 s
  sh:10                 |      3.000 ms |        2 | avg:   0.700 ms | max:   0.900 ms | max start:   100.010100 s | max end:   100.011000 s
  server:20             |      3.500 ms |        1 | avg:   0.300 ms | max:   0.300 ms | max start:   100.001200 s | max end:   100.001500 s
 -----------------------------------------------------------------------------------------------------------------
  TOTAL:                |     15.600 ms |        7 |
 ---------------------------------------------------
END
}

@test "latency: sorting, CPUs, time, users and cgroups" {
	build_small_trace
	assert_equal "$(latency_rows -s Runtime | cut -d' ' -f1 | xargs)" "cc:11 worker:21 server:20 sh:10"
	assert_equal "$(latency_rows -s switch,pid | cut -d' ' -f1 | xargs)" "cc:11 sh:10 server:20 worker:21"
	assert_equal "$(latency_rows -C 2)" "cc:11 2.100 2 1.050 2.000"
	assert_equal "$(latency_rows --time 100.0105,)" "sh:10 1.000 1 0.900 0.900"
	assert_equal "$(latency_rows --by user)" "alice:(2) 8.100 5 0.900 2.000
bob:(2) 7.500 2 0.900 1.500"
	assert_equal "$(latency_rows --by cgroup | cut -d' ' -f1,3 | xargs)" \
		"/services/web/pool:(1) 1 /users/alice:(2) 5 /services/web:(1) 1"
	run -129 perf sched latency -s speed
	run -129 perf sched latency --by planet
}

@test "latency: threads of one name share a row, with the kernel's runtime and exact percentiles" {
	awk 'BEGIN {
		print "task 1 1 pool\ntask 2 1 pool"
		for (i = 1; i <= 100; i++) {
			tid = 1 + i % 2
			print "waking", i * 1000, 0, 0, tid
			print "switch", i * 1001, 0, 0, "R", tid
			print "runtime", i * 1000 + 400, 0, tid, 10
			print "switch", i * 1000 + 500, 0, tid, "S", 0
		}
	}' | sched_trace perf.data
	assert_contains "$(perf sched latency --percentiles)" "p50:   0.050 ms | p95:   0.095 ms | p99:   0.099 ms"
	assert_equal "$(latency_rows | cut -d' ' -f1-3,5)" "pool:(2) 1.000 100 0.100"
	assert_equal "$(latency_rows -p)" "pool:1 0.500 50 0.051 0.100
pool:2 0.500 50 0.050 0.099"
}

@test "timehist: waits, delays and run times, with wakeups, migrations and states" {
	build_small_trace
	run -0 perf sched timehist -wM --state --time 100.0031,100.0102 -p 11
	assert_output <<'END'
           time    cpu  task name                       wait time  sch delay   run time  state
                        [tid/pid]                          (msec)     (msec)     (msec)
--------------- ------  ------------------------------  ---------  ---------  ---------  -----
     100.006000 [0000]  cc[11]                              0.000      1.000      2.900      R
     100.006500 [0002]  swapper                                                          migrated: cc[11] cpu 0 => 2
     100.009500 [0002]  cc[11]                              2.000      2.000      1.500      R
     100.010100 [0002]  cc[11]                                                           awakened: sh[10]
     100.010200 [0002]  cc[11]                              0.100      0.100      0.600      Z
END
}

@test "timehist: the visual, priorities, the next task and the choice of rows" {
	build_small_trace
	run -0 perf sched timehist -Vn --show-prio -C 1
	assert_output <<'END'
           time    cpu  01234  task name                       prio      wait time  sch delay   run time
                               [tid/pid]                                    (msec)     (msec)     (msec)
--------------- ------  -----  ------------------------------  --------  ---------  ---------  ---------
     100.001500 [0001]   i     <idle>                          120           0.000      0.000      0.000  next: server[20]
     100.005000 [0001]   s     server[20]                      120           0.000      0.300      3.500  next: worker[21]
     100.009000 [0001]   s     worker[21/20]                   120           0.000      1.500      4.000  next: swapper[0]
END
	assert_equal "$(perf sched timehist -t 21 | awk 'NR > 3 { print $3 }')" "worker[21/20]"
	assert_equal "$(perf sched timehist --prio 0-119 | wc -l)" 3
	assert_equal "$(perf sched timehist -I | awk 'NR > 3 { print $3 }' | uniq -c | xargs)" "5 <idle>"
}

@test "timehist: the summary keeps exited threads and counts every switch" {
	build_small_trace
	run -0 perf sched timehist -s
	assert_output <<'END'

Runtime summary
                          comm  parent   sched-in     run-time    min-run     avg-run     max-run  stddev  migrations
                                          (count)       (msec)     (msec)      (msec)      (msec)       %
---------------------------------------------------------------------------------------------------------------------
                        sh[10]      -1          2        3.000      1.000       1.500       2.000   33.33       0
                        cc[11]      10          3        5.100      0.600       1.700       3.000   41.18       1
                    server[20]      -1          1        3.500      3.500       3.500       3.500    0.00       0
                 worker[21/20]      -1          1        4.000      4.000       4.000       4.000    0.00       0

Idle stats:
    CPU  0 idle for      5.000  msec  ( 45.45%)
    CPU  1 idle for      3.500  msec  ( 31.82%)
    CPU  2 idle for      8.900  msec  ( 80.91%)

    Total number of unique tasks: 4
Total number of context switches: 12
           Total run time (msec): 15.600
    Total scheduling time (msec): 11.000  (x 4)
END
	assert_equal "$(perf sched timehist -S)" "$(perf sched timehist && perf sched timehist -s)"
	assert_equal "$(perf sched timehist -Is | grep -F 'cc[11]' | xargs)" "cc[11] 10 2 5.100 0.100 2.550 5.000 96.08 1"
}

@test "an interval broken by lost events is flagged and kept out of averages" {
	build_lossy_trace
	run -0 --separate-stderr perf sched timehist -S
	assert_contains "$output" "100.900000 lost 77 events on cpu 0"
	assert_equal "$(grep -F ' (events missing)' <<<"$output" | awk '{ print $1 }' | xargs)" "100.900000 100.903000"
	assert_equal "$(grep -F 'left out' <<<"$output" | xargs)" \
		"one[1] -1 2 2.000 2.000 2.000 2.000 0.00 0 (1 left out: events missing)"
	assert_contains "$stderr" "events are missing before 1 of 5 context switches"
	assert_equal "$(latency_rows)" "two:2 5.000 1 1.000 1.000
one:1 2.000 1 1.000 1.000"
	assert_contains "$(perf sched latency -q)" "(1 left out: events missing)"
	assert_contains "$(perf sched why -q)" "Total delay by culprit: 2.000 ms"
}

@test "a switch that went unrecorded makes no long run and no long delay" {
	sched_trace perf.data <<-END
		task 1 1 ours
		stranger 9 other
		switch 1000 0 1 S 9
		waking 2000 1 0 1
		waking 500000 1 0 1
		switch 501000 0 9 S 1
		switch 502000 0 1 R 9
		switch 900000 0 1 S 9
	END
	assert_equal "$(latency_rows)" "ours:1 1.000 1 1.000 1.000"
	run -0 perf sched timehist
	assert_contains "$(grep 100.900000 <<<"$output")" "(events missing)"
	assert_contains "$output" "hint: a recording of some tasks"
}

@test "in a recording of some tasks, the wait of another is not trusted" {
	sched_trace perf.data <<-END
		task 1 1 ours
		task 2 1 ours
		stranger 9 other
		waking 1000 0 1 9
		switch 2000 0 1 S 0
		waking 599000 0 1 2
		switch 600000 0 1 R 9
		switch 602000 0 1 S 2
	END
	assert_equal "$(latency_rows | grep -v other)" "ours:2 0.000 1 3.000 3.000"
	assert_contains "$(perf sched latency -q | grep other)" "(1 left out: events missing)"
	assert_contains "$(perf sched why -q)" "Total delay by culprit: 3.000 ms"
}

@test "in a recording of some CPUs, a wait that passed through another is not trusted" {
	sched_trace perf.data <<-END
		cpus 2
		confined
		task 1 1 waker
		task 2 2 strayed
		task 3 3 pulled
		task 4 4 placed
		switch 1000 0 0 R 1
		waking 2000 0 1 2
		migrate 2001 0 1 2 0 1
		waking 3000 0 1 3
		migrate 3001 0 1 3 0 1
		waking 500000 0 1 4
		migrate 500001 0 1 4 1 0
		switch 501000 0 1 S 4
		migrate 600000 0 4 3 1 0
		switch 600001 0 4 S 3
		switch 700000 0 3 S 2
		switch 700001 0 2 S 1
	END
	assert_equal "$(perf sched latency -q | grep -F 'left out' | cut -d: -f1 | sort | xargs)" "pulled strayed"
	assert_contains "$(perf sched latency 2>&1)" "other delays may be too long"
	assert_contains "$(perf sched why -q)" "Total delay by culprit: 1.000 ms"
}

@test "an unfinished file without formats is said to be so" {
	printf '%s\n' unfinished 'switch 1 0 0 R 0' | sched_trace perf.data
	run -1 perf sched latency
	assert_contains "$output" "'perf.data' is unfinished, and lacks the formats"
}

@test "why names the waker, the hog with its user and cgroup, and the idle CPU" {
	build_hog_trace
	run -0 perf sched why --comm victim
	assert_output <<'END'
Worst waits for a CPU: 2 of 2

1. victim[6] waited 30.000 ms for CPU 0, from 100.002000 to 100.032000
   woken by client[8]
   the CPU was held by
      30.000 ms  100.0%  hog[5]  user bob  cgroup /batch
   CPU 1 stood idle meanwhile, for 28.000 ms

2. victim[6] waited 8.000 ms for CPU 0, from 100.033000 to 100.041000
   preempted
   the CPU was held by
       6.000 ms   75.0%  hog[5]  user bob  cgroup /batch
       2.000 ms   25.0%  cc[7]  user alice  cgroup /build
   CPU 1 stood idle meanwhile, for 8.000 ms

Total delay by culprit: 38.000 ms

      36.000 ms   94.7%  hog[5]  user bob  cgroup /batch
       2.000 ms    5.3%  cc[7]  user alice  cgroup /build

Total delay by owner:

      36.000 ms   94.7%  user bob  container /batch
       2.000 ms    5.3%  user alice  container /build
END
	assert_equal "$(perf sched why --comm victim --by user -n 1 | tail -4 | squeeze | xargs)" \
		"Total delay by user: 36.000 ms 94.7% bob 2.000 ms 5.3% 1 more"
	assert_equal "$(perf sched why --pid 6)" "$output"
	assert_contains "$(perf sched why --top 1)" "Worst waits for a CPU: 1 of 5"
	run -0 perf sched why --pid 99
	assert_contains "$output" "no thread or process in the trace has the id 99"
}

@test "why follows a waiting task from queue to queue, and finds one that never runs" {
	sched_trace perf.data <<-END
		task 1 1 first
		task 2 2 second
		task 3 3 moved
		task 4 4 starved
		switch 1000 0 3 R 1
		switch 1000 1 0 R 2
		waking 2000 0 1 4
		migrate 2001 0 1 4 1 0
		migrate 4000 1 2 3 0 1
		switch 5000 1 2 S 3
		runtime 9000 0 1 8000
	END
	run -0 perf sched why
	assert_contains "$output" "starved[4] waited 7.000 ms for CPU 0, from 100.002000 to 100.009000, when the trace ends"
	assert_contains "$output" "moved[3] waited 4.000 ms for CPU 0, then 1,"
	assert_equal "$(tail -2 <<<"$output" | xargs)" "10.000 ms 90.9% first[1] 1.000 ms 9.1% second[2]"
}

@test "why adds up 50,000 tasks in one queue" {
	awk 'BEGIN {
		for (t = 1; t <= 50000; t++) print "task", t, t, "job"
		for (t = 1; t <= 50000; t++) print "waking", 1, 0, 0, t
		for (t = 1; t <= 50000; t++) print "switch", t, 0, t - 1, "S", t
	}' | sched_trace perf.data
	run -0 perf sched why --top 1
	assert_contains "$output" "Total delay by culprit: $((49999 * 50000 / 2 / 1000)).000 ms"
	assert_contains "$output" "49.999 ms    0.0%  job[1]"
}

@test "the timeline has a track for each CPU and each thread" {
	need_program jq
	build_small_trace
	perf data convert --to-trace trace.json
	slices() {
		jq -r --argjson tid "$1" '.traceEvents[] | select(.ph == "X" and .tid == $tid) |
			"\(.name) \(.ts - 1e8) \(.dur)"' trace.json | xargs
	}
	cpu=$(jq '.traceEvents[] | select(.args.name == "CPU 1") | .tid' trace.json)
	assert_equal "$(slices "$cpu")" "server 1500 3500 worker 5000 4000"
	assert_equal "$(slices 21)" "Runnable 3500 1500 Running 5000 4000"
	assert_contains "$(slices 11)" "Running 3000 3000 Preempted 6000 2000 Running 8000 1500"
	assert_equal "$(jq -c '.traceEvents[] | select(.name == "worker") | .args' trace.json)" \
		'{"cpu":1,"pid":20,"tid":21,"user":"bob","cgroup":"/services/web/pool","container":"/services/web/pool"}'
	printf 'task 1 1 </script>"\nswitch 1 0 0 R 1\nswitch 2 0 1 S 0\n' | sched_trace perf.data
	assert_equal "$(perf data convert --to-trace - | jq -r '.traceEvents[] | select(.args.tid) | .name')" '</script>"'
}

@test "a recording without context switches is refused with the remedy" {
	printf 'waking 1 0 0 1\n' | sched_trace perf.data
	for view in map latency timehist why; do
		run -1 perf sched "$view"
		assert_contains "$output" "record with 'perf sched record'"
	done
}

@test "a truncated or damaged trace gives an error or a partial result" {
	build_small_trace
	size=$(stat -c %s perf.data)
	views=(map latency "timehist -Swn" why script)
	RANDOM=4
	for round in {0..59}; do
		offset=$(((RANDOM * 32768 + RANDOM) % size))
		head -c "$offset" perf.data >damaged.data
		if ((round % 3)); then
			printf '%b' "\\x$(printf %x $((RANDOM % 256)))" >>damaged.data
			tail -c +$((offset + 2)) perf.data >>damaged.data
		fi
		status=0
		# shellcheck disable=SC2086 # a view and its options
		perf sched -i damaged.data ${views[round % 5]} >output 2>&1 || status=$?
		((status == 0)) || [[ $status == 1 && $(<output) == *error:* && $(<output) != *Sanitizer* ]] ||
			fail "status $status in round $round:" "$(<output)"
	done
}

@test "a wakeup that overtakes the switch-out starts the wait there, and a missing one is counted" {
	sched_trace perf.data <<-END
		task 1 1 racer
		switch 1000 0 0 R 1
		waking 1999 1 0 1
		switch 2000 0 1 S 0
		switch 5000 0 0 R 1
		switch 6000 0 1 S 0
		switch 90000 0 0 R 1
	END
	assert_equal "$(latency_rows)" "racer:1 2.000 1 3.000 3.000"
	run -0 perf sched latency -v
	assert_contains "$output" "1 sleeps ended without a recorded wakeup"
}

@test "every view takes the filters by user, cgroup and container" {
	build_small_trace
	local filter
	for filter in "--uid bob" "--user 1002" "-u bob" "--cgroups services" "--containers /services/web,/services/web/pool"; do
		# shellcheck disable=SC2086
		{
			assert_equal "$(perf sched latency $filter | grep -oP '^  \K[a-z]+(?=:)' | sort | xargs)" "server worker"
			assert_equal "$(perf sched map $filter | grep -oP '=> \K[a-z]+' | xargs)" "server worker"
			assert_equal "$(perf sched timehist $filter | grep -oP '[a-z]+(?=\[)' | xargs)" "server worker"
			assert_equal "$(perf sched why $filter | grep -oP '^\d\. \K[a-z]+' | xargs)" "worker server"
		}
	done
	assert_equal "$(perf sched latency --by container --containers /services/web | grep -oP '^  \K/\S+')" \
		"/services/web:(1)"
}
