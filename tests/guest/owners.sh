# shellcheck shell=sh
# The job of owners.bats: two users' containers, and what an ordinary user is told.
set -eu
id=3f2a9c81d4e5b6a7c8d9e0f1a2b3c4d5e6f708192a3b4c5d6e7f8091a2b3c4d5
late=0000aaaa11112222333344445555666677778888999900001111222233334444
echo +pids >/sys/fs/cgroup/cgroup.subtree_control

# run_in CGROUP USER COMMAND
run_in() {
	mkdir -p "/sys/fs/cgroup/$1"
	echo 0 >"/sys/fs/cgroup/$1/cgroup.procs"
	exec su "$2" -c "exec $3"
}

docker_container() {
	mkdir -p "/var/lib/docker/containers/$1"
	echo "{\"ID\":\"$1\",\"Name\":\"/$2\"}" >"/var/lib/docker/containers/$1/config.v2.json"
}

docker_container $id ci-runner
run_in system.slice/docker-$id.scope bob '/job/steady 0.5 crawl' &
bobs=$!
run_in lxc.payload.web1/system.slice/nginx.service alice '/job/steady 0.25 serve' &
alices=$!
sleep 1

perf record -q -B -F 199 -a --cmdlines -o machine.data sleep 4
perf top -F 199 -d 3 --iterations 2 -s user,container,cmdline --fields +cpus >machine.top
perf record -q -B -F 199 -u alice -o alice.data sleep 1
for name in ci-runner 3f2a9c /sys/fs/cgroup/system.slice/docker-$id.scope web1; do
	perf record -q -B -F 199 -G "$name" -o chosen.data sleep 0.5
	perf script -i chosen.data -F user,container | sort -u | xargs
done >chosen.txt
perf record -q -B -F 99 -a -k boottime -o boottime.data true
perf sched record -q -B -o sched.data sleep 0.5
kill $bobs $alices

# A container that comes and goes during the recording.
mkfifo /tmp/go /tmp/gone
(
	read -r _ </tmp/go
	docker_container $late brief
	(run_in docker/$late bob '/job/split 300')
	rmdir /sys/fs/cgroup/docker/$late
	rm -r /var/lib/docker/containers/$late
	echo >/tmp/gone
) &
perf record -q -B -F 199 -a -o brief.data sh -c 'echo >/tmp/go; cat /tmp/gone'

# follow_hint NAME COMMAND: alice is refused, root does as the hint says, and she tries again.
follow_hint() {
	echo 3 >/proc/sys/kernel/perf_event_paranoid
	mount -o remount,gid=0,mode=700 /sys/kernel/tracing
	su alice -c "/job/perf $2" 2>"$1.refusal" || true
	sh -c "$(sed -n "s/.*allow it: 'sudo \(.*\)'$/\1/p" "$1.refusal" | sed 's/sudo //')"
	su alice -c "/job/perf $2" >/dev/null 2>&1 && echo worked >"$1.result"
}

follow_hint top 'top -F 99 -d 0.2 --iterations 1'
follow_hint sched 'sched record -B -o /tmp/sched.data true'
follow_hint user 'record -B -F 99 -u bob -o /tmp/user.data true'
follow_hint count 'stat -e sched:sched_switch true'
