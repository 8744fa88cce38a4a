#!/usr/bin/env bats
# A stripped program that spends three quarters of its time in one function, at many addresses.
load ../support/record

setup() {
	need_perf_events
	enter_test_directory
	strip -o bare "$WORKLOADS/split"
	perf record -q -g -e cpu-clock:u ./bare 400
	HOT=$(start_of three_quarters)
	COLD=$(start_of one_quarter)
}

# Its code lies at offsets that equal its addresses.
start_of() {
	nm "$WORKLOADS/split" | awk -v name="$1" '$3 == name { print $1 }'
}

short() {
	printf '%#x' "0x$1"
}

rows() {
	perf report -q --stdio -g none --no-children -d bare "$@" | squeeze
}

@test "a function makes one row, at its start, also without the binary" {
	rows -s sym --percentage relative >before
	assert_between "$(grep -F "[.] 0x$HOT" before | cut -d% -f1)" 65 85
	assert_between "$(grep -F "[.] 0x$COLD" before | cut -d% -f1)" 15 35
	assert_contains "$(perf report -q --stdio -g folded -d bare)" "$(short "$(start_of main)");$(short "$HOT")"
	rm -r bare .cache
	assert_equal "$(rows -s sym --percentage relative)" "$(<before)"
}

@test "symoff and script give single addresses" {
	addresses=$(perf script -G -F ip,dsoff -S "$(short "$HOT")" | grep -oP '\+0x\K[0-9a-f]+' | sort -u)
	assert_between "$(wc -l <<<"$addresses")" 2 100
	assert_equal "$(rows -s symoff -S "0x$HOT" | grep -oP '0x0*\K[0-9a-f]+' | sort)" "$addresses"
	perf record -q -e cpu-clock:u split 50
	[[ $(perf report -q --stdio -s symoff | head -1) =~ \[\.\]\ (three_quarters|one_quarter)\+0x[0-9a-f]+ ]]
}

@test "it makes one box, and one target for annotate" {
	perf flamegraph -q -o graph.svg
	assert_between "$(grep -oP "<title>$(short "$HOT") \[bare\] \(\K[0-9.]+" graph.svg | sort -n | tail -1)" 60 85
	for name in "0x$HOT" "$(short "$HOT")"; do
		run -0 perf annotate "$name"
		assert_equal "$(grep -c 'Disassembly of bare' <<<"$output")" 1
		assert_between "$(awk '$2 == ":" { sum += $1 } END { print sum }' <<<"$output")" 99 101
	done
}
