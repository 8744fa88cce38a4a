# Recordings that are large enough for reading, counting and printing to start threads of their own. With
# SANITIZE=thread, these are what looks for races there.
load ../support/common

@test "every sample is counted once, under its own address" {
	make-scale samples 200000 perf.data
	assert_equal "$(perf report -q --stdio -F sample,symbol | awk 'NF { print $1 }' | uniq -c | xargs)" "1000 200"
}

@test "every sample with a stack is counted once, under its own stack" {
	make-scale stacks 50000 perf.data
	assert_equal "$(perf script -G -F comm | uniq -c | xargs)" "50000 parent"
	assert_equal "$(perf report --stdio -q -g none --no-children -F sample -s comm | xargs)" "50000 parent"
	perf report -q --stdio --no-children -s comm -g folded,0,count >stacks
	assert_equal "$(grep '^1 ' stacks | sort -u | wc -l)" 50000
}

@test "every stack is printed whole and in order" {
	make-scale stacks 30000 perf.data
	perf script --no-inline -F comm,time,ip,dso >ours
	awk 'BEGIN {
		for (i = 0; i < 30000; i++) {
			printf "parent     0.%06d: \n", i + 3
			for (depth = 1; depth <= 12; depth++)
				printf "\t%16x (/no/program)\n", 4194304 + depth * 16 + int(i / 4 ^ (depth - 1)) % 4
			print ""
		}
	}' | cmp - ours
}

# shellcheck disable=SC2016 # the inner shell expands it
@test "a pipe that closes under the printing thread ends script quietly, by its signal" {
	make-scale stacks 30000 perf.data
	run -0 env --default-signal=PIPE bash -c 'perf script | head -c 8000000 | wc -c; echo "${PIPESTATUS[0]}"'
	assert_equal "$output" $'8000000\n141'
	run -0 bash -c 'trap "" PIPE; perf script | head -c 8000000 | wc -c; echo "${PIPESTATUS[0]}"'
	assert_equal "$output" $'8000000\n1'
}

@test "a file that fills up under the printing thread is an error" {
	make-scale stacks 30000 perf.data
	run -1 bash -c 'ulimit -f 8000; perf script >lines'
	assert_contains "$output" "cannot write to standard output: file too large"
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
