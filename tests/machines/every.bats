#!/usr/bin/env bats
# record, stat and top, as they are typed most often, on each processor under each kernel.
load ../support/machines

KERNELS=(4.18 5.4 5.15 current)

# assert_works PROCESSOR KERNEL EVENTS PRECISION
assert_works() {
	echo "$1 under $2"
	run -0 on "$1" "$2" record -N mover 20 20
	assert_lacks "$output" warning
	assert_equal "$(sampled_events) $(precision)" "$3 $4"
	assert_spun on_cpu_0 20
	assert_spun on_cpu_1 20

	# An imitated counter counts nanoseconds.
	on "$1" "$2" stat -x, -o counts -e cycles mover 20 20
	assert_between "$(awk -F, '/cycles/ { sum += $1 } END { print sum / 1e6 }' counts)" 39 200

	start split 100000
	run -0 on "$1" "$2" top -p "$STARTED_PID" -d 0.3 --iterations 2
	kill_started
	assert_contains "$output" three_quarters
}

@test "Intel before hybrid cores" {
	for kernel in "${KERNELS[@]}"; do
		assert_works skylake "$kernel" cycles:P 3
	done
}

@test "Intel with hybrid cores, which a kernel before 5.13 takes for an unknown model" {
	assert_works alder-lake 4.18 cycles:P 0
	assert_works alder-lake 5.4 cycles:P 0
	assert_works alder-lake 5.15 "cpu_atom/cycles/P cpu_core/cycles/P" 3
	assert_works alder-lake current "cpu_atom/cycles/P cpu_core/cycles/P" 3
}

@test "AMD, where precision follows a task only from Linux 6.2" {
	for kernel in 4.18 5.4 5.15; do
		assert_works zen "$kernel" cycles:P 0
	done
	assert_works zen current cycles:P 2
}

@test "Arm big.LITTLE, with and without the extended type" {
	for kernel in "${KERNELS[@]}"; do
		assert_works big-little "$kernel" "armv8_cortex_a55/cycles/P armv8_cortex_a76/cycles/P" 3
	done
}

@test "Apple, whose counters must exclude guests" {
	for kernel in 6.1 current; do
		assert_works apple-m1 "$kernel" "apple_firestorm_pmu/cycles/P apple_icestorm_pmu/cycles/P" 3
	done
}

@test "without a PMU, every kernel samples by its timer" {
	for kernel in "${KERNELS[@]}"; do
		on none "$kernel" record -q -N split 30
		assert_contains "$(sampled_events)" cpu-clock
		assert_spun quarter 30
	done
}
