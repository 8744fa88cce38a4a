# perf why on workloads whose waits are planted. They measure themselves, since the machine may be busy.
load ../support/runtimes

setup() {
	need_root
	enter_test_directory
	! perf record -v --off-cpu true 2>&1 | grep "not timed in the kernel" || skip "BPF programs cannot be loaded"
}

teardown() {
	kill_started
	remove_spare_user
}

# account RUNNER KIND: leaves the workload's own figures in 'told', and ours in 'why.json'.
account() {
	"$1" perf why -q -- waits "$2" 0.5 | grep -E '^(life|blocked|ran|port) ' >told
	perf why -f --json >why.json
}

told() {
	awk -v key="$1" '$1 == key { print $2 }' told
}

subject() {
	jq ".threads[] | select(.comm == \"subject\") | .seconds | $1" why.json
}

finding() {
	jq -r .finding why.json
}

# assert_accounted STATE POINTS: as the workload has it. It cannot see its own first and last moments.
assert_accounted() {
	echo "$1: $(xargs <told); $(subject tojson)"
	assert_between "$(subject "(.$1 - $(told blocked)) / add * 100")" "-$2" "$2"
	assert_between "$(subject "(.running - $(told ran)) / add * 100")" -5 5
	assert_between "$(subject "add / $(told life)")" 0.995 1000
	assert_between "$(subject "(add - .runnable) / $(told life)")" 0 1.01
}

@test "each state is accounted within five points, and they add up to the thread's life" {
	local state
	for state in lock disk network pipe child poll sleep stopped other; do
		account env $state
		assert_accounted $state 5
	done
}

@test "a slow fault is a wait for memory" {
	waits memory 0.01 || skip "needs userfaultfd"
	account env memory
	assert_accounted memory 5
	assert_contains "$(finding)" "for memory in touch_page"
}

@test "a contended lock has its name, its line and who releases it, and idle workers stand apart" {
	run -0 perf why -q -- waits crowd 0.8
	local finding='worker \(4 threads\) waits [0-9]+% of its time for the lock g_cache_mu, which janitor releases in compact_cache\.'
	[[ $output =~ $finding ]] || fail "$output"
	assert_contains "$(grep '^Merely waiting' <<<"$output")" "spare (4) in lock"
	assert_contains "$output" "lock g_cache_mu  cache_update $(PROGRAMS=$PROJECT/tests/workloads line_of waits.c 'the contended line')  "
	assert_equal "$(perf why)" "$(grep -vE '^(life|blocked|ran) ' <<<"$output")"
	assert_contains "$(perf report --stdio -g none --cpu-time off -s state,awaited,waker | squeeze)" \
		"lock g_cache_mu janitor in compact_cache"
}

is_deadlocked() {
	(($(grep -lE '\((left|right)\) S' /proc/"$1"/task/*/stat | wc -l) == 2)) && sleep 0.1
}

assert_deadlock() {
	assert_contains "$(finding)" "Deadlock: "
	assert_contains "$(finding)" "waits in take_both for the lock g_index_mu, which right["
	assert_contains "$(finding)" "waits in take_both for the lock g_cache_mu, which left["
	assert_equal "$(jq -c '.deadlocks | map(length)' why.json)" "[2]"
}

@test "a deadlock is found: from its start, when attached, and in a pid namespace" {
	account env deadlock
	assert_deadlock
	start waits deadlock 100
	wait_for is_deadlocked "$STARTED_PID"
	perf why -q --json -p "$STARTED_PID" sleep 0.3 >why.json
	assert_deadlock
	unshare -pf true || return 0
	perf why -q --json unshare -pf waits deadlock 0.4 >why.json
	assert_deadlock
	unshare -pf --mount-proc perf why -q --json waits deadlock 0.4 >why.json
	assert_deadlock
}

@test "a slow peer and a slow file are named, but only if that was asked for" {
	account env network
	assert_contains "$(finding)" "for the network in fetch_answer, on 127.0.0.1:$(told port), until it is woken by peer in answer_late."
	perf record -q --off-cpu -- waits disk 0.2
	assert_lacks "$(perf report -D)" "$PWD/journal"
	account env disk
	(($(subject '.disk / add * 100 | floor') > 50)) || skip "this disk is too fast"
	assert_contains "$(finding)" "for the disk in save_journal, on $PWD/journal."
}

@test "a neighbour is named with its user" {
	make_spare_user
	local cpu
	cpu=$(taskset -cp $$ | grep -oE '[0-9]+$')
	start nice -n -15 taskset -c "$cpu" setpriv --reuid "$SPARE_UID" ./split 1000000
	perf why -q --json -- taskset -c "$cpu" nice -n -10 waits running 0.6 >why.json
	assert_contains "$(finding)" "for a CPU, which is held by split (user $SPARE_UID"
}

@test "at any rate the totals are exact, and it says that stacks were thinned" {
	local cpu seconds switches
	cpu=$(taskset -cp $$ | grep -oE '[0-9]+$')
	perf why -q --json -- taskset -c "$cpu" relay 60000 1 >why.json 2>errors
	read -r seconds switches < <(grep -E '^[0-9.]+ [0-9]+$' errors)
	assert_between "$(jq ".threads[1].seconds | add / $seconds" why.json)" 0.97 1.03
	assert_between "$(perf report -D | awk 'match($0, /[0-9]+ times until/) { total += substr($0, RSTART) }
		END { print total - '"$switches"' }')" -20 20
	assert_contains "$(jq -r '.estimates[]' why.json)" "Stacks were thinned"
	assert_between "$(stat -c %s perf.data)" 0 20000000
}

@test "--longer-than lists each stall with its stack and waker" {
	perf why -q -- waits pipe 0.5 >/dev/null
	run -0 perf why --longer-than 20ms --comms subject --states pipe
	assert_contains "$output" "woken by peer in answer_late"
	assert_contains "$output" "    fetch_answer waits.c:"
	assert_equal "$(perf why --longer-than 20ms --json | jq '.waits | map(.time) | . == sort and length > 5')" true
}

@test "switched files add up to what one file would hold" {
	perf record -q --name-waits --call-graph unwind -o part --switch-output=1s -- waits lock 2.3 >told
	perf why --json -i part.* >why.json
	assert_accounted lock 5
}

@test "an ordinary user gets her own processes' states, places and deadlocks" {
	need_paranoid 2
	make_spare_user
	local state
	for state in network sleep stopped lock; do
		account as_spare_user $state
		assert_accounted $state 15
	done
	assert_contains "$(finding)" "for the lock g_cache_mu in cache_update, which janitor holds."
	assert_contains "$(jq -r '.estimates[]' why.json)" "are estimates"
	account as_spare_user deadlock
	assert_deadlock
}

@test "-u accounts for a user's threads, and names no other's without being asked" {
	make_spare_user
	start exec_as_spare_user waits crowd 100
	wait_for grep -qsx subject --include=comm -r /proc/"$STARTED_PID"/task
	perf why -q --json -u "$SPARE_UID" sleep 0.6 >why.json
	assert_contains "$(finding)" "the lock g_cache_mu"
	assert_equal "$(jq -c '[.threads[].pid] | unique' why.json)" "[$STARTED_PID]"
	assert_between "$(jq '[.threads[].seconds | add] | max / min' why.json)" 1 1.01
	perf record -q --off-cpu -u "$SPARE_UID" -- split 300
	assert_lacks "$(perf report -D)" "(user root"
}

@test "Python's waits have its functions, and its GIL is a lock" {
	need_program /usr/bin/python3
	cat >gil.py <<'END'
import threading, time
def crunch():
    end = time.time() + 0.5
    while time.time() < end:
        sum(range(1000))
threads = [threading.Thread(target=crunch) for _ in range(6)]
for thread in threads: thread.start()
for thread in threads: thread.join()
END
	perf why -q --json /usr/bin/python3 gil.py >why.json
	assert_contains "$(finding)" "for the GIL in crunch"
	assert_equal "$(jq '.waits[0].stack | index("crunch") < index("Thread.run")' why.json)" true
}

sql() {
	as_nobody psql -qAt -h "$SPARE_HOME" -d postgres -c "$1"
}

as_nobody() {
	setpriv --reuid nobody --regid nogroup --clear-groups "$@"
}

has_backend_waiting_for() {
	[[ $(sql "select count(*) from pg_stat_activity where wait_event = '$1'") == 1 ]]
}

@test "a row lock in PostgreSQL is named" {
	local programs=(/usr/lib/postgresql/*/bin)
	[[ -x ${programs[0]}/initdb ]] || skip "PostgreSQL is not installed"
	make_spare_user
	chown nobody .
	chmod 755 .
	as_nobody "${programs[0]}/initdb" -N -A trust data >/dev/null
	start setpriv --reuid nobody --regid nogroup --clear-groups "${programs[0]}/postgres" -D data -k "$PWD" -h '' 2>/dev/null
	local server=$STARTED_PID
	wait_for sql 'create table t as select 1 as i' 2>/dev/null
	start sql 'begin; update t set i = 2; select pg_sleep(100)' 2>/dev/null
	wait_for has_backend_waiting_for PgSleep
	start sql 'update t set i = 3' 2>/dev/null
	wait_for has_backend_waiting_for transactionid
	perf why -q --json -p "$server" --descendants sleep 0.5 >why.json
	kill -QUIT "$server"
	wait "$server" || true
	assert_contains "$(finding)" "of its time for a row lock"
}

@test "no wait goes on while its thread runs" {
	need_root
	perf record -q -e cpu-clock --off-cpu --switch-events -g stall 3
	# The sums of short waits do lie among runs, so only long ones are looked at.
	perf script -G --show-switch-events -F tid,time,period,event | awk '
		/SWITCH OUT/ { left[$1] = $2 + 0 }
		/offcpu/ && $3 > 150e6 && $1 in left { waits++; if ($2 - $3 / 1e9 < left[$1] - 0.001) print }
		END { print (waits > 5) }' >overlaps
	assert_equal "$(<overlaps)" 1
}

@test "under --focus, a thread's running time is that of the stacks that are left" {
	perf why -q -- stall 1 >/dev/null
	assert_between "$(perf why --json --focus pthread_mutex_lock | jq '[0, .threads[].seconds.running] | add')" 0 0.05
	assert_between "$(perf why --json --focus serve | jq '[.threads[].seconds.running] | add')" 0.05 1.6
}
