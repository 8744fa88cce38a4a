#!/usr/bin/env bats
# Recording users, cgroups and whole machines. record.sh makes the files.
load guest

setup_file() {
	boot_guest 2
}

# fields NAME FIELDS [OPTION...]: the samples of a recording, with single spaces.
fields() {
	perf script -G -i "$GUEST_OUT/$1.data" -F "$2" "${@:3}" 2>/dev/null | awk '{ $1 = $1; print }'
}

distinct() {
	fields "$@" | sort -u | xargs
}

# user_samples NAME COMMAND: how many clock samples it has outside the kernel.
user_samples() {
	fields "$1" comm,event,ip | grep -cE "^$2 cpu-clock\S* [0-9a-f]{1,12}$"
}

@test "each method takes early, late and short processes of the user" {
	for method in bpf filter threads; do
		assert_contains "$(cat "$GUEST_OUT/$method.log")" "uid method: $method"
		assert_lacks "$(grep -v "missed the start of" "$GUEST_OUT/$method.log")" "warning"
		assert_contains "$(fields $method comm,event)" "alice-early cpu-clock"
		assert_contains "$(fields $method comm,event)" "alice-late cpu-clock"
		assert_equal "$(fields $method comm,pid | sort -u | grep -c '^true ')" 200
		assert_equal "$(distinct $method user)" alice
	done
}

@test "with privilege, a tracepoint has each of her exits exactly once" {
	for method in bpf filter; do
		assert_equal "$(fields $method comm,event | grep -c '^true .*exit_group')" 200
	done
}

@test "without privilege, a newcomer is found within a second, and nothing is counted twice" {
	assert_contains "$(fields threads comm,event)" "worker cpu-clock"
	assert_equal "$(fields threads tid,time,event --ns | sort | uniq -c | awk '{ print $1 }' | sort -u)" 1
	assert_between "$(user_samples threads alice-late)" 1 $(($(user_samples bpf alice-late) * 3 / 2 + 5))
}

@test "nothing of another user is in the file" {
	for method in bpf filter threads; do
		run -1 grep -ac bob-secret "$GUEST_OUT/$method.data"
	done
}

@test "two users' loads of 2:1 are told apart" {
	for method in bpf filter threads; do
		run -0 --separate-stderr perf report -i "$GUEST_OUT/split-$method.data" --stdio -q -s user
		assert_equal "$(awk 'NF { print $2 }' <<<"$output" | xargs)" "alice bob"
		assert_between "$(awk '$2 == "alice" { print $1 + 0 }' <<<"$output")" 61.7 71.7
	done
}

@test "a whole machine has its idle task, its modules and everybody's uid" {
	run -0 perf script -i "$GUEST_OUT/machine.data" --show-mmap-events
	assert_contains "$output" "[virtio_blk]"
	assert_contains "$(fields machine comm,user,ip,sym)" three_quarters
	assert_contains "$(fields machine comm,user)" "worker bob"
	assert_contains "$(fields machine comm,user)" "swapper [idle]"
	assert_equal "$(distinct one-cpu cpu)" "[001]"
}

@test "a hierarchy on which the kernel tells no cgroups apart gets a warning" {
	if grep -qx 'nr_subsys_perf_event 1' "$GUEST_OUT/bare.stat"; then
		assert_contains "$(cat "$GUEST_OUT/bare.log")" "warning: no controller was ever enabled"
	else
		assert_lacks "$(cat "$GUEST_OUT/bare.log")" "warning"
	fi
	assert_lacks "$(cat "$GUEST_OUT"/cgroups-*.log)" "warning"
}

@test "cgroups that somebody else makes and removes are named, on v2 and v1, for any user" {
	for name in cgroups-root cgroups-alice cgroups-v1; do
		assert_equal "$(distinct $name cgroup --comms worker)" "/new/deep /old"
	done
}

@test "-G takes several cgroups and full paths, and narrows -u" {
	assert_equal "$(distinct two-groups cgroup)" "/a /b"
	assert_equal "$(distinct narrowed user,cgroup)" "alice /a"
}

@test "the reference reads these files alike, and we read its" {
	need_reference
	for name in bpf filter threads split-threads machine; do
		assert_equal "$(reference script -G -i "$GUEST_OUT/$name.data" -F comm,pid,tid,time,event)" \
			"$(perf script -G -i "$GUEST_OUT/$name.data" -F comm,pid,tid,time,event)"
	done
	for name in cgroups-root cgroups-alice cgroups-v1 two-groups narrowed upstream; do
		assert_equal "$(reference script -i "$GUEST_OUT/$name.data" -F comm,pid,cgroup)" \
			"$(perf script -i "$GUEST_OUT/$name.data" -F comm,pid,cgroup)"
	done
}

@test "a full disk is an error, and leaves what was written readable" {
	assert_equal "$(cat "$GUEST_OUT/full.status")" 1
	assert_contains "$(cat "$GUEST_OUT/full.log")" "no space left on device"
	assert_between "$(fields full comm | grep -c worker)" 30 2000
}
