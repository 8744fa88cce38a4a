#!/bin/sh
# The job of top.bats: alice and bob share a machine, and top watches one of them, or all.
export TERMINFO=/job/terminfo LOCPATH=/job LC_ALL=C.utf8 SHELL=/bin/sh

# run_as USER CGROUP PROGRAM: a copy of split that spins until the guest is gone.
run_as() {
	mkdir -p "/sys/fs/cgroup/$2"
	cp /job/split "/tmp/$3"
	(echo 0 >"/sys/fs/cgroup/$2/cgroup.procs" && exec su "$1" -c "exec /tmp/$3 600000") &
}

# Gives up after a minute, which the tests then notice.
until_true() {
	for _ in $(seq 300); do
		"$@" && return
		sleep 0.2
	done
}

# watch NAME PATTERN OPTION...: keeps the tables up to the first that holds the pattern.
watch() {
	name=$1 pattern=$2
	shift 2
	perf top -F 200 -d 0.2 "$@" >"$name" 2>"$name.log" &
	top=$!
	until_true grep -q PerfTop "$name"
	$meanwhile
	meanwhile=
	until_true grep -Eq "$pattern" "$name"
	kill $top
	wait $top
	echo $? >"$name.status"
}

capture_shows() {
	tmux capture-pane -p >"$1"
	grep -Eq "$2" "$1"
}

shows_both() {
	capture_shows screen-all alices-job && grep -q bobs-job screen-all
}

start_alice() {
	su alice -c 'seq 30 | xargs -n 1 /bin/true'
	run_as alice web alices-job
}

echo +pids >/sys/fs/cgroup/cgroup.subtree_control
run_as bob batch bobs-job
meanwhile=start_alice
watch alice 'alices-job.*three_quarters' --uid alice -s comm,symbol
watch machine 'alice +/web' -s user,cgroup,comm
watch cgroup bobs-job -G batch -C 0,1 -s comm

tmux -u new-session -d -x 100 -y 18 'perf top -F 200 -d 0.5 -s comm,symbol'
until_true shows_both
tmux send-keys / alices-job Enter u Escape
until_true capture_shows screen-zoomed '^ perf top .*UID: alice +\([0-9.]+% of all\) *$'
tmux kill-server
