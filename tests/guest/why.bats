#!/usr/bin/env bats
load guest

setup_file() {
	boot_guest 2
}

@test "a quota is named by the cgroup that has it, and agrees with cpu.stat" {
	local throttled_before from throttled_after to
	read -r _ throttled_before from _ throttled_after to < <(head -4 "$GUEST_OUT/quota.txt" | xargs)
	assert_contains "$(<"$GUEST_OUT/quota.txt")" "of its time by the cgroup /web (quota 0.2 CPUs)."
	perf why -i "$GUEST_OUT/quota.data" --time "$from,$to" --json >why.json
	assert_equal "$(jq -c '[.threads[].comm]' why.json)" '["split"]'
	assert_between "$(jq ".threads[0].seconds.throttled * 1e6 / ($throttled_after - $throttled_before)" why.json)" 0.88 1.12
}

@test "so it is for an ordinary user" {
	assert_contains "$(<"$GUEST_OUT/own.txt")" "of its time by the cgroup /web (quota 0.2 CPUs)."
}

@test "the views of sched tell a quota from a neighbour" {
	perf sched -i "$GUEST_OUT/sched.data" why --comm split >answer
	assert_contains "$(grep -A2 'Total delay by culprit' answer)" "%  throttled by the cgroup /web (quota 0.2 CPUs)"
	assert_between "$(sed -n '/by owner/,$p' answer | awk '/user alice/ { print $3 + 0 }')" 1 45
	perf sched -i "$GUEST_OUT/sched.data" latency >table
	assert_contains "$(grep split: table)" "(throttled: "
	assert_lacks "$(grep hog: table)" throttled
	assert_between "$(perf sched -i "$GUEST_OUT/sched.data" timehist | grep -c 'split.*(throttled ')" 5 1000
}

@test "a neighbour is named by its user and container" {
	assert_contains "$(<"$GUEST_OUT/neighbour.txt")" "for a CPU, which is held by hog (user alice, container /batch)."
}
