# shellcheck shell=sh
# The recordings that why.bats looks at.
set -eu
cgroups=/sys/fs/cgroup
echo +cpu >$cgroups/cgroup.subtree_control
mkdir $cgroups/web $cgroups/web/app $cgroups/batch
echo 20000 100000 >$cgroups/web/cpu.max
echo 2 >/proc/sys/kernel/perf_event_paranoid

# within CGROUP USER COMMAND: on CPU 1.
within() {
	sh -c "echo \$\$ >$cgroups/$1/cgroup.procs; exec taskset 2 su $2 -c 'exec $3'" >/dev/null &
}

# Bob is held back by the quota above his cgroup, while alice uses what he leaves.
cp /job/split /tmp/hog
within batch alice "/tmp/hog 1000000"
hog=$!
within web/app bob "split 1000000"
perf why -q -o quota.data -G web sh -c "sleep 1; grep throttled_usec $cgroups/web/cpu.stat; cut -d' ' -f1 /proc/uptime
	sleep 2; grep throttled_usec $cgroups/web/cpu.stat; cut -d' ' -f1 /proc/uptime" >quota.txt
perf sched record -q -B -o sched.data sleep 1.5
su bob -c "cd /tmp && perf why -q -p $! sleep 2" >own.txt

echo max >$cgroups/web/cpu.max
perf why -q -o neighbour.data -u bob sleep 1 >neighbour.txt
kill $hog $!
