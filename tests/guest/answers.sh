# shellcheck shell=sh
# The recordings that answers.bats looks at.
set -eu
echo +pids >/sys/fs/cgroup/cgroup.subtree_control

perf record -q -B -F 250 -a --sample-uid --all-cgroups -o idle.data sleep 2
perf record -q -B -F 250 -u root -o root.data sleep 1
perf top -F 250 -d 1 --iterations 2 -s user,cgroup >idle.top

# From inside a pid namespace, of a machine on which bob is busy outside it.
cp /job/split /tmp/outsider
su bob -c 'exec /tmp/outsider 1000000' &
outsider=$!
unshare -pf --mount-proc perf record -B -F 250 -a --sample-uid -o confined.data split 500 2>confined.log
unshare -pf --mount-proc perf sched record -q -B -o confined-sched.data sh -c 'echo $$ >pid; exec sleep 1'
echo $outsider >outsider.pid

# Beside another profiler that does not ask for build-ids.
if [ -x /job/reference ]; then
	perf record -q -B -F 10 -a -o ours.data reference record -q -B -o theirs.data split 200
	reference record -q -B -a -o whole.data perf record -q -B -F 10 -a -o ours.data split 200
fi
kill $outsider

# hotplug NAME OPTION...: CPU 1 comes, and runs 'first'; then goes and comes, and runs 'second'.
hotplug() {
	name=$1
	shift
	echo 0 >/sys/devices/system/cpu/cpu1/online
	# shellcheck disable=SC2016 # expanded by the workload
	perf record -B -F 250 --sample-cpu -o "$name.data" "$@" sh -c 'for turn in first second; do
		echo 0 >/sys/devices/system/cpu/cpu1/online
		echo 1 >/sys/devices/system/cpu/cpu1/online
		sleep 2
		taskset 2 /tmp/$turn 400
	done' 2>"$name.log"
}

cp /job/split /tmp/first
cp /job/split /tmp/second
hotplug hotplug-machine -a
hotplug hotplug-workload
