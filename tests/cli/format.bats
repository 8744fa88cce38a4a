#!/usr/bin/env bats
# Recordings of each released format must read alike for ever, on any machine.
#
# format-v1.data was made in the guest of tests/guest, without a process connector, by
#   perf record -g -F 200 -u alice,bob --all-cgroups -e cpu-clock,sched:sched_switch,sched:sched_waking
# while alice and then bob ran 'split' in the cgroup /service. format-v2.data was made there by
#   perf record -N -z -F 50 -a --sample-uid --all-cgroups -e cpu-clock
# while alice ran 'lives name=first spin=100 exec spin=200 name=second', and bob a 'split' without a
# build-id.
load ../support/common

setup() {
	enter_test_directory
	cp "$PROJECT/tests/recordings/format-v1.data" perf.data
}

@test "version 1 has every kind of private record" {
	local magic='\xffperf-ng' offset kinds=()
	while read -r offset; do
		(($(od -An -tu4 -j $((offset - 8)) -N 4 perf.data) != 65)) ||
			kinds+=("$(od -An -tu4 -j $((offset + 16)) -N 4 perf.data)")
	done < <(LC_ALL=C grep -obUaP "$magic" perf.data | LC_ALL=C cut -d: -f1)
	assert_equal "$(printf '%s\n' "${kinds[@]}" | sort -u | xargs)" "1 2 3 4 5 6"
}

@test "version 1 gives users, cgroups and its caveat" {
	run -0 --separate-stderr perf script -G -F user,uid,cgroup
	assert_equal "$(sort <<<"$output" | uniq -c | squeeze)" "89 alice 1001 /service
49 bob 1002 /service"
	# shellcheck disable=SC2154 # set by run
	assert_contains "$stderr" "uids are approximate: cannot listen to the process connector"
}

@test "version 1 gives embedded symbols, stacks and tracepoint formats" {
	run -0 --separate-stderr perf script -G -F user,ip,sym
	assert_equal "$(awk '/three_quarters/ { print $1 }' <<<"$output" | uniq -c | squeeze)" "5 alice
3 bob"
	run -0 --separate-stderr perf script -F comm,tid,time,event,trace,ip,sym
	assert_equal "$(head -3 <<<"$output" | squeeze)" "sh 147 14.729230: sched:sched_switch: sh:147 [120] R ==> perf:146 [120]
ffffffffa98a4a8c __schedule
ffffffffa98a5348 __cond_resched"
}

@test "version 2 gives each life of a JIT its names, and those of a file without a build-id" {
	run -0 perf report -i "$PROJECT/tests/recordings/format-v2.data" -f -q --stdio -F sample,user,sym -s user,sym
	assert_equal "$(squeeze <<<"$output" | sort -rn | head -5)" "20 [idle] [k] pv_native_safe_halt
9 alice [.] second
7 bob [.] three_quarters
5 alice [.] first
3 bob [.] one_quarter"
}
