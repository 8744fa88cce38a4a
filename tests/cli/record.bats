#!/usr/bin/env bats
# What perf record refuses before it opens any event. tests/live and tests/guest make recordings.
load ../support/common

# refused TEXT OPTION...
refused() {
	run ! perf record "${@:2}" touch ran
	assert_contains "$output" "$1"
	assert_equal "$(ls)" ""
}

@test "bad values are named" {
	refused "'fast'" -F fast
	refused "takes no samples" -F 0
	refused "highest level is 22" -z23
	refused "'sundial' is not a clock" -k sundial
	refused "choose from: auto, bpf, filter, threads" --uid-method magic -u 4242
	refused "'soon' is not 'signal', a size or a time" --switch-output=soon
	refused "'xmm0' is not a register" --user-regs=xmm0
}

@test "options that contradict each other are refused" {
	refused "-F and -c" -F 99 -c 1000
	refused "--uid-method needs -u" --uid-method bpf
	refused "--switch-max-files needs --switch-output" --switch-max-files 2
	refused "never grows" --overwrite --switch-output=1M
	refused "needs the time" --sample-uid --no-timestamp
	refused "term 'overwrite'" -e cpu-clock/overwrite/
	refused "cannot hold one sample" -m 1 --call-graph dwarf,65528
}

@test "upstream's options that we lack are refused with a hint" {
	refused "hint: use taskset" --affinity=cpu
	refused "hint: the kernel's symbols are embedded" --kcore
}

@test "--dry-run only checks" {
	perf record --dry-run -F 99 -g touch ran
	assert_equal "$(ls)" ""
}
