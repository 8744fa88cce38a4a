# Memory follows what is distinct, and input beyond a limit is refused. Times are for "make bench".
load ../support/common

setup() {
	enter_test_directory
	[[ -z ${PERF_SANITIZE:-} ]] || skip "a sanitizer's own memory hides the program's"
}

peak_mb() {
	measure 1 "$PERF" "$@" | cut -d' ' -f3
}

# growth_mb KIND COUNT ARGUMENT...: the peak memory beyond that for a count of 1.
growth_mb() {
	make-scale "$1" 1 small.data
	make-scale "$1" "$2" large.data
	shift 2
	awk -v a="$(peak_mb "$@" -i large.data)" -v b="$(peak_mb "$@" -i small.data)" 'BEGIN { print a - b }'
}

@test "memory does not grow with the number of samples" {
	assert_between "$(growth_mb samples 2000000 report --stdio)" 0 16
	run -0 perf report --stdio -q -i large.data -F sample -s comm
	[[ $output =~ ^\ *2000000\ +parent ]]
}

@test "20,000 mappings that 200 children share take a few megabytes" {
	assert_between "$(growth_mb mappings 20000 script)" 0 16
	assert_equal "$(perf script -i large.data -F ip,dso | grep -c /no/program)" 20200
}

@test "processes that have exited are forgotten" {
	assert_between "$(growth_mb processes 50000 script)" 0 16
	assert_equal "$(perf script -i large.data -F comm,ip,dso | grep -c 'child.*/no/program')" 200000
}

# poke FILE OFFSET HEX
poke() {
	printf '%b' "$(sed -E 's/../\\x&/g' <<<"$3")" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

@test "a header that claims too much is refused under a memory cap" {
	ulimit -v 1000000
	make-session owners perf.data
	poke perf.data 32 0000000000010000
	run -1 perf report --stdio
	assert_contains "$output" "events, and the limit is 16384"

	make-session owners perf.data
	poke perf.data $((112 + 128 + 8)) 0000000000010000
	run -1 perf report --stdio
	assert_contains "$output" "lie beyond the end of the file"
}
