# shellcheck shell=sh
# What trace.bats looks at: the whole machine, the kernel's functions, and named probes.
set -eu
echo +pids >/sys/fs/cgroup/cgroup.subtree_control
mkdir -p /sys/fs/cgroup/web/app
job="su bob -c 'cat /bobs-file' || true
	echo 0 >/sys/fs/cgroup/web/app/cgroup.procs
	su alice -c 'cat /alices-file; calls many 300' || true"

perf trace -a -e execve -o programs sh -c "$job"
perf trace -u bob -e 'open*' --failure -o missing sh -c "$job"
perf trace -G web -e read --by container --json -o container sh -c "$job"
perf trace -G web -e read --by container --json -o container-without-bpf --no-bpf sh -c "$job"
# Its readers would feed it for ever.
perf trace -a sleep 1 2>&1 | cat | sed -n p >piped

perf trace --func vfs_read -s --json -o kernel calls many 50
perf stat -x, -o counts -e kprobe:vfs_read,kretprobe:vfs_read calls many 50
perf record -e uprobe:/job/calls:serve sleep 600 &
sleep 3
kill -KILL $!
cat /sys/kernel/tracing/?probe_events >left-behind

perf probe -x /job/calls 'serve request->path:string request->number g_served'
# shellcheck disable=SC2016 # the probe's own word
perf probe -x /job/calls --add 'app:served=serve%return $retval:s32' --add serve:3
perf probe 'do_sys_openat2 filename:ustring how->flags'
perf probe -x /job/calls serve 2>taken || true
perf probe -x /job/calls 'main %nope' 2>refused || true
perf probe -l >list
perf record -o named.data -e 'probe_calls:*,app:served,probe:do_sys_openat2' calls planted
perf probe -d '*'
perf probe -l >emptied
