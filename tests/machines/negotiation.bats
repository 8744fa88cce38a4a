#!/usr/bin/env bats
# What is asked of a kernel or a PMU that cannot give everything.
load ../support/machines
load ../support/screen

teardown() {
	close_terminal
	kill_started
	remove_spare_user
}

@test "weights and LBR stacks are recorded on kernels that lack their newer forms" {
	for kernel in 4.18 5.4; do
		on skylake "$kernel" record -q -N -W split 10
		assert_equal "$(sampled_events) $(precision)" "cycles:P 3"
		assert_contains "$(perf evlist -v)" "|WEIGHT,"
		on skylake "$kernel" record -q -N --call-graph lbr true
		assert_contains "$(perf evlist -v)" CALL_STACK
	done
}

@test "the browser of top does without cgroups before Linux 5.7, and asking for them is refused" {
	start split 100000
	open_terminal 100 20 "env PERF_MACHINE='skylake 5.4' imitated-perf top -p $STARTED_PID"
	see three_quarters "event 'cycles:P'"
	run -1 on skylake 5.4 record --all-cgroups true
	assert_contains "$output" "needs Linux 5.7"
}

@test "a group that does not fit the PMU is refused, unless it is weak" {
	group='{cycles,cycles,cycles,cycles,instructions}'
	run -1 on skylake current stat -e "$group" true
	assert_contains "$output" "'instructions': it cannot be counted together with 'cycles'"
	on skylake current stat -x, -o counts -e "$group:W" true
	assert_equal "$(grep -c '^[0-9]' counts)" 5
	on sapphire-rapids current stat -x, -o counts -e "$group" true
	assert_equal "$(grep -c '^[0-9]' counts)" 5
}

@test "top-down events go under slots, on the cores that need it" {
	on sapphire-rapids current stat -x, -o counts -e topdown-retiring,topdown-bad-spec true
	assert_equal "$(grep '^[0-9]' counts | cut -d, -f3 | xargs)" "slots topdown-retiring topdown-bad-spec"
	on alder-lake current stat -x, -o counts -e topdown-retiring mover 1 1
	assert_equal "$(grep '^[0-9]' counts | cut -d, -f3 | sort | xargs)" \
		"cpu_atom/topdown-retiring/ cpu_core/slots/ cpu_core/topdown-retiring/"
}

@test "loads with their data source go under mem-loads-aux" {
	on sapphire-rapids current record -q -N -d -e cpu/mem-loads/P split 10
	assert_contains "$(<opened)" "config=0x1cd precise=3 leader=0x8203"
	assert_spun quarter 10
}

@test "a precision that AMD lacks is refused, and not turned into a timer" {
	run -1 on zen current record -e cycles:ppp true
	assert_contains "$output" "cannot be that precise"
	on zen current record -q -N -e cycles:pp split 10
	assert_equal "$(sampled_events) $(precision)" "cycles:pp 2"
}

@test "a clock that is not safe in an NMI is named as the cause" {
	run -1 on skylake current record -k boottime true
	assert_contains "$output" "-k monotonic"
	on skylake current record -q -N -k monotonic_raw split 10
	assert_equal "$(sampled_events)" cycles:P
}

@test "an ordinary user without a PMU gets the timer in user space" {
	need_paranoid 2
	make_spare_user
	cp "$PERF_BUILD/tools/imitated-perf" .
	as_spare_user env PERF_MACHINE='none 5.4' imitated-perf record -q -N split 10
	assert_equal "$(perf evlist -f)" cpu-clock:u
}

@test "build-ids are asked of the kernel only for a workload of our own" {
	on skylake 5.15 record -q -N split 10
	assert_contains "$(<opened)" build_id=1
	start split 100000
	on skylake 5.15 record -q -N -p "$STARTED_PID" sleep 0.1
	assert_lacks "$(<opened)" build_id=1
	has_samples three_quarters
	make_spare_user
	on skylake 5.15 record -q -N -u "$SPARE_UID" setpriv --reuid "$SPARE_UID" ./split 20
	assert_lacks "$(<opened)" build_id=1
	assert_contains "$(perf buildid-list)" "$PWD/split"
}

@test "a kernel without openat2 still finds a container's JIT map" {
	unshare --mount --pid --fork true || skip "namespaces cannot be made here"
	on none 5.4 record -q -N -- unshare --mount --pid --fork sh -c \
		"exec 3<'$WORKLOADS/jit' && mount -t tmpfs none /tmp && exec /dev/fd/3 map 100"
	has_samples "second version"
}
