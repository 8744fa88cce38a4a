# shellcheck shell=sh
# The recordings that record.bats looks at. NAME.log holds the messages of NAME.data.
set -eu
groups=/sys/fs/cgroup
sysctl -qw kernel.perf_event_paranoid=2
for name in alice-early alice-late bob-secret worker; do cp /job/split /tmp/$name; done
cat >/tmp/alice-job <<'END'
/tmp/alice-late 60
for _ in $(seq 200); do /bin/true; done
END

# begin NAME OPTION...: starts a recorder, as $AS if that is set, and waits until it records.
begin() {
	name=$1
	shift
	su "${AS:-root}" -c "exec perf record -v -B -F 500 -o $name.data $*" 2>"$name.log" &
	recorder=$!
	while [ ! -e "$name.data" ]; do
		kill -0 $recorder
		usleep 20000
	done
}

end() {
	kill -INT $recorder
	wait $recorder
}

# One user among others, by each method. Her early process is stopped except while it is needed.
su alice -c 'exec /tmp/alice-early 1000000' &
early=$!
until grep -q early /proc/$early/comm; do usleep 20000; done
usleep 100000
kill -STOP $early
others() {
	kill -CONT $early
	su bob -c '/tmp/bob-secret 100'
	kill -STOP $early
}
for method in bpf filter; do
	begin $method -u alice --uid-method $method \
		-e cpu-clock,page-faults/period=1/,syscalls:sys_enter_exit_group
	others
	su alice -c 'sh /tmp/alice-job'
	end
done
mkfifo -m 666 /tmp/go /tmp/done
AS=alice begin threads -u alice -e cpu-clock,page-faults/period=1/ \
	"sh -c 'cat /tmp/go; sh /tmp/alice-job; echo >/tmp/done; exec sleep 1000'"
others
su alice -c 'sleep 1; exec /tmp/worker 60'
echo >/tmp/go
cat /tmp/done
end
kill -KILL $early

# Two users, one with twice the other's load. The jobs are of a fixed size and take turns on one CPU,
# so that a busy host holds them up alike.
echo 'taskset -c 1 awk "BEGIN { for (i = 0; i < 60000; i++) continue }"' >/tmp/job
load="for user in alice bob alice; do su \$user -c 'sh /tmp/job' & done; wait"
for method in bpf filter threads; do
	perf record -q -B -F 1000 -u alice,bob --uid-method $method -o split-$method.data sh -c "$load"
done
perf record -q -N -F 1000 -a --sample-uid --call-graph unwind -o machine.data su bob -c '/tmp/worker 100'
perf record -q -B -F 1000 -C 1 -o one-cpu.data taskset -c 1 /tmp/worker 50

# No controller has been enabled yet.
mkdir $groups/old
perf record -B --all-cgroups -o bare.data true 2>bare.log
grep nr_subsys_perf_event $groups/cgroup.stat >bare.stat
echo +pids >$groups/cgroup.subtree_control

# Somebody else makes a cgroup, moves the recorded process into it, and removes it again.
visit() {
	mkdir -p "$1/new/deep"
	cat /tmp/pid >"$1/new/deep/cgroup.procs"
	echo >/tmp/go
	cat /tmp/done
	cat /tmp/pid >"$1/old/cgroup.procs"
	echo >/tmp/go
	cat /tmp/done
	rmdir "$1/new/deep" "$1/new"
}
cat >/tmp/visitor <<'END'
echo $$ >/tmp/pid
for _ in new old; do echo >/tmp/done && cat /tmp/go && /tmp/worker 40; done
echo >/tmp/done && exec sleep 1000
END
record_visit() {
	rm -f /tmp/pid
	begin "$1" --all-cgroups sh /tmp/visitor
	cat /tmp/done
	visit "$2"
	end
}
record_visit cgroups-root $groups
AS=alice record_visit cgroups-alice $groups

mkdir $groups/a $groups/b
for name in a b old; do
	for user in alice bob; do
		echo "sh -c 'echo \$\$ >$groups/$name/cgroup.procs; exec su $user -c \"/tmp/worker 30\"'"
	done
done >/tmp/everywhere
perf record -q -B -F 1000 --all-cgroups -G a,$groups/b -o two-groups.data sh /tmp/everywhere
perf record -q -B -F 1000 --all-cgroups -u alice -G a -o narrowed.data sh /tmp/everywhere
if [ -x /job/reference ]; then
	reference record -q -B --no-bpf-event -F 1000 --all-cgroups -o upstream.data sh /tmp/everywhere
fi

rmdir $groups/a $groups/b
mkdir /tmp/v1
mount -t cgroup -o perf_event none /tmp/v1
mkdir /tmp/v1/old
record_visit cgroups-v1 /tmp/v1

mkdir /tmp/small
mount -t tmpfs -o size=48k none /tmp/small
perf record -g -o /tmp/small/full.data /tmp/worker 1000000 2>full.log || echo $? >full.status
cp /tmp/small/full.data .
