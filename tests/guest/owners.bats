#!/usr/bin/env bats
# Whose load it is on a whole machine, with no option but the target. owners.sh makes the files.
load guest

setup_file() {
	boot_guest 1
}

# The bounds allow for a host that holds the guest up.
assert_loads() {
	assert_between "$(awk '/ bob +ci-runner +.job.steady 0.5 crawl/ { cpus = $2 } END { print cpus }' "$1")" 0.2 0.6
	assert_between "$(awk '/ alice +web1 +.job.steady 0.25 serve/ { cpus = $2 } END { print cpus }' "$1")" 0.1 0.32
}

@test "top and report give each job's CPUs, user, container and command line" {
	assert_loads "$GUEST_OUT/machine.top"
	perf report -i "$GUEST_OUT/machine.data" --stdio -s user,container,cmdline -F +cpus >table
	assert_loads table
}

@test "record -u has cgroups, and the name of no other user's container" {
	assert_equal "$(perf script -i "$GUEST_OUT/alice.data" -F comm,pid,cgroup | awk '{ print $1, $3 }' | sort -u)" \
		"steady /lxc.payload.web1/system.slice/nginx.service"
	run -1 grep -ac ci-runner "$GUEST_OUT/alice.data"
}

@test "the reference reads such recordings" {
	need_reference
	for name in machine alice sched; do
		assert_equal "$(reference script -i "$GUEST_OUT/$name.data" -F tid,time,cgroup | squeeze)" \
			"$(perf script -i "$GUEST_OUT/$name.data" -F tid,time,cgroup | squeeze)"
	done
}

@test "-G takes a container's name, its id or its path" {
	assert_equal "$(xargs <"$GUEST_OUT/chosen.txt")" "bob ci-runner bob ci-runner bob ci-runner alice web1"
}

@test "a container that came and went has its name" {
	assert_equal "$(perf script -i "$GUEST_OUT/brief.data" -c split -F container | sort -u | xargs)" brief
}

@test "another clock rules out users without an error, and leaves cgroups" {
	run -1 perf script -i "$GUEST_OUT/boottime.data" -F user
	perf script -i "$GUEST_OUT/boottime.data" -F cgroup
}

@test "sched record knows containers" {
	assert_contains "$(perf sched latency -i "$GUEST_OUT/sched.data" --by container)" "ci-runner:(1)"
	assert_contains "$(perf sched why -i "$GUEST_OUT/sched.data" --containers web1)" "user bob  container ci-runner"
}

@test "one hint is enough, and asks for no more than is needed" {
	cd "$GUEST_OUT"
	assert_equal "$(cat {top,sched,user,count}.result | xargs)" "worked worked worked worked"
	assert_equal "$(grep -ho "allow it: .*" {top,sched,user,count}.refusal | grep -oP 'paranoid=\K-?\d' | xargs)" "0 -1 0 1"
	assert_contains "$(<top.refusal)" "without CAP_SYS_ADMIN"
	assert_contains "$(<top.refusal)" "hint: 'perf top -u alice' shows your own processes"
}
