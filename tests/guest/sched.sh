#!/bin/sh
# Runs in the guest, on eight CPUs; see sched.bats.
set -ex

# 300 threads, and a child that is forked as 'sh' and switched in again as 'sleep'.
perf sched record -B -o crowd.data -- sh -c 'sleep 0.05; pingpong 150 1; true'

# Bob's hog has the upper hand on the CPU where alice's task wakes up again and again.
echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
mkdir /sys/fs/cgroup/batch
cp /bin/busybox /tmp/yes
cat >/tmp/contend <<'END'
taskset 2 sh -c 'echo $$ >/sys/fs/cgroup/batch/cgroup.procs; exec su bob -c "exec /tmp/yes"' >/dev/null &
until [ "$(cat /proc/$!/comm)" = yes ]; do sleep 0.05; done
taskset 2 su alice -c 'exec split 40'
kill $!
END
perf sched record -B -g --sample-uid --all-cgroups -o hog.data -- sh /tmp/contend
perf sched -i hog.data timehist >chains.txt

perf sched rec -B -o - -- true | perf sched map >piped.txt
