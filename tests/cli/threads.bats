# Recordings that are large enough for reading and counting to start threads of their own. With
# SANITIZE=thread, these are what looks for races there.
load ../support/common

@test "every sample with a stack is counted once" {
	make-scale stacks 30000 perf.data
	assert_equal "$(perf script -G -F comm | uniq -c | xargs)" "30000 parent"
	assert_equal "$(perf report --stdio -q -g none --no-children -F sample -s comm | xargs)" "30000 parent"
}

@test "processes come and go while their samples are still being counted" {
	make-scale processes 8000 perf.data
	assert_equal "$(perf report --stdio -q -F sample -s comm,dso | xargs)" "32000 child program"
}

@test "a reader that stops early, or meets damage, leaves no thread behind" {
	make-scale samples 100000 perf.data
	run -1 bash -c 'perf script >/dev/full'
	printf '\x09\0\0\0\0\0\x03\0' >>perf.data
	run -1 perf report --stdio -q -F sample -s comm
	assert_contains "$output" "100000  parent"
	assert_contains "$output" "damaged at offset"
}
