# shellcheck shell=sh
# The job of runtimes.bats: Pythons of two users, one of them in a container.
set -eu
export PYTHONHOME=/job PYTHONDONTWRITEBYTECODE=1
unwind="-q -N -F 99 --call-graph unwind"

echo +pids >/sys/fs/cgroup/cgroup.subtree_control
mkdir /sys/fs/cgroup/lxc.payload.web1
(
	echo 0 >/sys/fs/cgroup/lxc.payload.web1/cgroup.procs
	exec unshare -pfm su alice -c "exec /job/python3 -S /job/split.py letters 600"
) &
su bob -c "exec /job/python3 -S /job/split.py sleeps 600" &
sleep 3

# shellcheck disable=SC2086 # several words
{
	perf record -v --call-graph unwind -o /tmp/empty.data true 2>loading.txt
	perf record $unwind -a --off-cpu -o machine.data sleep 2
	perf record $unwind -G web1 -o cgroup.data sleep 1
	perf record $unwind -u bob -o later.data -- su bob -c "/job/python3 -S /job/split.py forks 3"
	perf top -F 99 -d 2 --iterations 1 --uid alice --call-graph unwind --no-children -s sym,dso >top.txt

	# Without BPF, and then without the right to read one's own processes.
	echo 1 >/proc/sys/kernel/perf_event_paranoid
	mkdir -m 777 own
	su alice -c "perf record $unwind -u alice -o own/outside.data sleep 2"
	echo 1 >/proc/sys/kernel/yama/ptrace_scope
	su alice -c "perf record $unwind -u alice -o own/forbidden.data sleep 1"
}
