# The states of waits, on files that were built record by record.
load ../support/common

seconds() {
	perf why -i perf.data --json "$@" | jq -c '.threads | map([.tid, (.seconds | with_entries(select(.value > 0)))])'
}

@test "why opens with its finding, and has the table and the places" {
	make-session waits perf.data
	assert_equal "$(perf why)" 'worker waits 50% of its time for the lock g_mu, which jan\x1b[2Jitor releases in compact.

Threads  running  runnable  throttled  lock  disk  network  sleep
worker       20%       10%        10%   50%   10%        -      -
Merely waiting: spare in poll

 500 ms  lock g_mu  0x0000000000000010  101 waits, longest 300 ms  woken by jan\x1b[2Jitor in compact
 100 ms  throttled /web (quota 0.5 CPUs)  1 wait
 100 ms  runnable behind hog (user bob)  1 wait
 100 ms  disk /var/log  1 wait

Stacks were thinned: 1 of 103 waits have their own. Times by state are exact, and places are estimates.'
}

@test "--time cuts every state at its bounds" {
	make-session waits perf.data
	assert_equal "$(seconds -t 10)" '[[10,{"running":0.2,"runnable":0.1,"throttled":0.1,"lock":0.5,"disk":0.1}]]'
	assert_equal "$(seconds -t 10 --time 1.05,1.449999999)" '[[10,{"running":0.05,"throttled":0.05,"lock":0.3}]]'
	assert_equal "$(seconds --states ' POLL')" '[[11,{"poll":1}]]'
	run -129 perf why --states asleep
	assert_contains "$output" "the states are: running runnable"
}

@test "report, script and pprof tell states and wakers apart, and give their times" {
	make-session waits perf.data
	assert_equal "$(perf report --stdio -q --cpu-time off --tid 10 -s state,waker | squeeze | cut -d' ' -f2- | sort)" '0.100 disk -
0.100 runnable -
0.100 throttled -
0.500 lock jan\x1b[2Jitor in compact'
	assert_equal "$(perf script --tid 10 -F period | xargs)" "500000000 200000000 100000000"
	assert_equal "$(perf script --tid 10 -F period,state | head -3 | xargs)" "300000000 lock 100000000 throttled 100000000 runnable"
	perf data convert --to-pprof out.gz --cpu-time off
	assert_contains "$(gzip -dc out.gz | strings | xargs)" "throttled"
}

@test "stalls are single waits, in order" {
	make-session waits perf.data
	assert_equal "$(perf why --json --longer-than ' 0.15S' | jq -c '.waits | map([.time, .seconds, .state, .object])')" \
		'[[1.1,0.3,"lock","g_mu"]]'
	run -129 perf why --longer-than soon
}

@test "a recording with only switch records has its runs and waits" {
	make-session sleeps perf.data
	assert_equal "$(seconds)" '[[10,{"running":0.069,"other":0.03}],[11,{"running":0.029,"other":0.07}]]'
}

@test "a recording without waits is refused, with the way to one" {
	make-session owners perf.data
	run -1 perf why
	assert_contains "$output" "holds no waits"
	run -1 perf report -s state
	assert_contains "$output" "record with --off-cpu"
	run -129 perf why -i perf.data true
}
