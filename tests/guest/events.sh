#!/bin/sh
# The job of events.bats: counting on CPUs and cgroups, and every setting that forbids profiling.
keep() {
	name=$1
	shift
	"$@" >"$name" 2>&1
	echo "status $?" >>"$name"
}

as_alice() {
	su alice -c "PATH=$PATH $*"
}

in_cgroup() {
	echo "(echo 0 >/sys/fs/cgroup/$1/cgroup.procs; exec countable 0 $2 0)"
}

MADVISE=syscalls:sys_enter_madvise
PINNED='taskset 1 countable 0 100 0; taskset 2 countable 0 30 0'
keep cpus perf stat -x, -a -A -e $MADVISE sh -c "$PINNED"
keep one-cpu perf stat -x, -C 1 -e $MADVISE sh -c "$PINNED"
for level in core socket node; do
	keep $level perf stat -x, -a --per-$level -e $MADVISE sh -c "$PINNED"
done
keep table perf stat -a -I 100 --interval-count 1 --per-socket

for unit in 0 1; do
	pmu=/tmp/sys/bus/event_source/devices/uncore_box_$unit
	mkdir -p $pmu
	echo 2 >$pmu/type
	echo 1 >$pmu/cpumask
done
BOX=box/config=$(cat /sys/kernel/tracing/events/syscalls/sys_enter_madvise/id)/
keep uncore env SYSFS_PATH=/tmp/sys perf stat -x, -e "$BOX" sh -c "$PINNED"
keep unmerged env SYSFS_PATH=/tmp/sys perf stat -x, --no-merge -e "$BOX,$MADVISE" sh -c "$PINNED"

mkdir /sys/fs/cgroup/web1 /sys/fs/cgroup/web2 /sys/fs/cgroup/db
keep no-controller perf stat -e cs -G db true
echo +pids >/sys/fs/cgroup/cgroup.subtree_control
JOBS="$(in_cgroup web1 11); $(in_cgroup web2 22); $(in_cgroup db 44)"
keep cgroup perf stat -x, -e $MADVISE -G /sys/fs/cgroup/db -e $MADVISE sh -c "$JOBS"
keep each-cgroup perf stat -x, -e $MADVISE --for-each-cgroup 'web.*,db' sh -c "$JOBS"

keep root perf test
for level in 3 2 0; do
	echo $level >/proc/sys/kernel/perf_event_paranoid
	keep paranoid$level as_alice perf test counting kernel cpus
done
echo 2 >/proc/sys/kernel/kptr_restrict
keep kptr perf test kallsyms
echo 4 >/proc/sys/kernel/perf_event_mlock_kb
keep locked as_alice 'sh -c "ulimit -l 64; perf test memory"'
keep unreadable as_alice perf test tracepoints
umount /sys/kernel/tracing
keep unmounted as_alice perf test tracepoints
keep mounted perf test tracepoints
