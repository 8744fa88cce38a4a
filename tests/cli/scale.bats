# Memory follows what is distinct. Times are for "make bench".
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
