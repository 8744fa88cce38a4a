# shellcheck shell=sh
# The recordings that record.bats looks at. NAME.log holds the messages of NAME.data. To save time,
# several recorders watch each workload.
set -eu
groups=/sys/fs/cgroup
sysctl -qw kernel.perf_event_paranoid=2
for name in alice-early alice-late bob-secret worker; do cp /job/split /tmp/$name; done
mkfifo -m 666 /tmp/go /tmp/done
recorders=

# begin USER NAME OPTION...: starts a recorder, and waits until it records.
begin() {
	user=$1 name=$2
	shift 2
	su "$user" -c "exec perf record -v -B -F 250 -o $name.data $*" 2>"$name.log" &
	recorders="$recorders $!"
	while [ ! -e "$name.data" ]; do
		kill -0 $!
		usleep 100000
	done
}

end_all() {
	for recorder in $recorders; do
		kill -INT "$recorder"
		wait "$recorder"
	done
	recorders=
}

# One user among others, by each method. Her early process is stopped except while it is needed.
su alice -c 'exec /tmp/alice-early 1000000' &
early=$!
until grep -q early /proc/$early/comm; do usleep 20000; done
kill -STOP $early
cat >/tmp/alice-job <<'END'
cat /tmp/go
/tmp/alice-late 120
for _ in $(seq 200); do /bin/true; done
echo >/tmp/done
exec sleep 1000
END
for method in bpf filter; do
	begin root $method -u alice --uid-method $method -e cpu-clock,syscalls:sys_enter_exit_group/period=1/
done
begin alice threads -u alice -e cpu-clock,page-faults/period=1/ sh /tmp/alice-job
kill -CONT $early
su bob -c '/tmp/bob-secret 200'
kill -KILL $early
su alice -c 'sleep 1; exec /tmp/worker 200'
echo >/tmp/go
cat /tmp/done
end_all

# Two users, one with twice the other's load. It is set in CPU time: under emulation, the same
# instructions take one process half as long again as another.
for method in bpf filter; do begin root split-$method -u alice,bob --uid-method $method; done
# shellcheck disable=SC2016
perf record -q -B -F 250 -u alice,bob --uid-method threads -o split-threads.data \
	sh -c 'for user in alice bob alice; do su $user -c "exec /tmp/worker 2000"; done'
end_all

perf record -q -N -F 250 -a --sample-uid --call-graph unwind -o machine.data su bob -c '/tmp/worker 200'
perf record -q -B -F 250 -C 1 -o one-cpu.data taskset -c 1 /tmp/worker 50

# No controller has been enabled yet.
mkdir $groups/old
perf record -B --all-cgroups -o bare.data true 2>bare.log
grep nr_subsys_perf_event $groups/cgroup.stat >bare.stat
echo +pids >$groups/cgroup.subtree_control

# record_visit USER NAME HIERARCHY: somebody else makes a cgroup, moves the recorded process into it,
# and removes it again.
cat >/tmp/visitor <<'END'
echo $$ >/tmp/pid
for _ in new old; do echo >/tmp/done && cat /tmp/go && /tmp/worker 100; done
echo >/tmp/done && exec sleep 1000
END
record_visit() {
	rm -f /tmp/pid
	begin "$1" "$2" --all-cgroups sh /tmp/visitor
	cat /tmp/done
	mkdir -p "$3/new/deep"
	for place in new/deep old; do
		cat /tmp/pid >"$3/$place/cgroup.procs"
		echo >/tmp/go
		cat /tmp/done
	done
	rmdir "$3/new/deep" "$3/new"
	end_all
}
record_visit root cgroups-root $groups
record_visit alice cgroups-alice $groups

mkdir $groups/a $groups/b
for place in a/alice a/bob b/alice old/bob; do
	echo "sh -c 'echo \$\$ >$groups/${place%/*}/cgroup.procs; exec su ${place#*/} -c \"/tmp/worker 60\"'"
done >/tmp/everywhere
begin root two-groups --all-cgroups -G a,$groups/b
begin root narrowed --all-cgroups -u alice -G a
if [ -x /job/reference ]; then
	reference record -q -B --no-bpf-event -F 250 --all-cgroups -o upstream.data sh /tmp/everywhere
else
	sh /tmp/everywhere
fi
end_all

rmdir $groups/a $groups/b
mkdir /tmp/v1
mount -t cgroup -o perf_event none /tmp/v1
mkdir /tmp/v1/old
record_visit root cgroups-v1 /tmp/v1

mkdir /tmp/small
mount -t tmpfs -o size=24k none /tmp/small
perf record -g -F 1000 -o /tmp/small/full.data /tmp/worker 1000000 2>full.log || echo $? >full.status
cp /tmp/small/full.data .
