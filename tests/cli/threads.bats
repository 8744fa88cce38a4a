# Recordings that are large enough for the reader and the workers to start threads. With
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
@test "a pipe that closes under the workers ends script quietly, by its signal" {
	make-scale stacks 30000 perf.data
	run -0 env --default-signal=PIPE bash -c 'perf script | head -c 8000000 | wc -c; echo "${PIPESTATUS[0]}"'
	assert_equal "$output" $'8000000\n141'
	run -0 bash -c 'trap "" PIPE; perf script | head -c 8000000 | wc -c; echo "${PIPESTATUS[0]}"'
	assert_equal "$output" $'8000000\n1'
}

@test "a file that fills up under the workers is an error" {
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

# same_for_any_jobs ARGUMENT...: output, warnings and status.
same_for_any_jobs() {
	local jobs status
	for jobs in 1 2 8; do
		status=0
		perf "$@" --jobs "$jobs" >"out.$jobs" 2>"log.$jobs" || status=$?
		echo "$status" >>"log.$jobs"
		cmp out.1 "out.$jobs" || fail "$jobs jobs print otherwise: perf $*"
		diff log.1 "log.$jobs" || fail "$jobs jobs warn otherwise: perf $*"
	done
}

@test "1, 2 and 8 jobs print the same bytes" {
	local kind
	for kind in processes threads mappings stacks; do
		make-scale "$kind" 6000 perf.data
		same_for_any_jobs script
		same_for_any_jobs script --json --time 0.001,0.004
		same_for_any_jobs data convert --to-folded -
		same_for_any_jobs report --stdio -s tid,dso,sym
		(($(wc -c <out.8) > 1000))
	done
}

@test "1, 2 and 8 jobs print the same bytes for the whole corpus" {
	need_corpus
	local path tried=0
	while read -r path _; do
		same_for_any_jobs script -f -i "$PERF_CORPUS/$path"
		same_for_any_jobs report --stdio -f -i "$PERF_CORPUS/$path"
		((++tried))
	done < <(corpus_index)
	((tried > 50))
}

# threads_started ARGUMENT...: of a script that is held up by a full pipe.
threads_started() {
	mkfifo lines
	"$@" >lines &
	{
		head -c 1000000 >/dev/null
		find "/proc/$!/task" -mindepth 1 -maxdepth 1 | wc -l
		cat >/dev/null
	} <lines
	wait
	rm lines
}

@test "threads follow --jobs, the CPUs that may be used, and the size of the file" {
	[[ ${PERF_SANITIZE:-} != thread ]] || skip "ThreadSanitizer has a thread of its own"
	make-scale samples 15000 small.data
	make-scale samples 200000 perf.data
	assert_equal "$(threads_started perf script --jobs 1)" 1
	assert_equal "$(threads_started perf script --jobs 2)" 2
	assert_equal "$(threads_started taskset -c 0 perf script)" 1
	assert_equal "$(threads_started perf script -i small.data)" 1
	run -129 perf script --jobs 0
	assert_contains "$output" "option '--jobs': 0 is below the least value, 1"
}

@test "a chunk with more text than a worker keeps is written in its turn" {
	make-scale long-names 3000 perf.data
	same_for_any_jobs script -F time,ip,dso
	assert_equal "$(grep -c ' (/no/x*)$' out.8)" 36000
	grep : out.8 | sort -c
}

@test "a large program is taken by function, and each address keeps its own offset" {
	local kind
	awk 'BEGIN {
		for (f = 0; f < 40; f++) {
			printf ".globl f%d\n.type f%d, @function\nf%d: .fill 700\n", f, f, f
			printf ".type in%d, @function\nin%d: .fill 5\n.size in%d, 5\n", f, f, f
			printf ".fill 295\n.size f%d, 1000\n.fill 24\n", f
		}
	}' | cc -shared -nostdlib -x assembler -o program -
	make-scale sweep 200000 perf.data "$PWD/program"
	same_for_any_jobs script -F ip,sym,symoff
	mv out.8 by-function
	perf script -q -F ip,sym,symoff,dsoff | sed 's/ (.*//' | cmp - by-function
	assert_equal "$(awk '$2 ~ /^f7\+/ { print $2 }' by-function | sort -u | wc -l)" 995
	same_for_any_jobs report --stdio -F sample,sym
	for kind in f7 in7; do
		assert_equal "$(awk -v name=$kind '$3 == name { print $1 }' out.8)" "$(grep -c " $kind+" by-function)"
	done
}

@test "a report by time needs memory for its rows, not for each address in each of them" {
	[[ -z ${PERF_SANITIZE:-} ]] || skip "the sanitizers take memory of their own"
	local small large
	make-scale samples 200000 small.data
	make-scale samples 1600000 perf.data
	read -r _ _ small < <(measure 1 perf report --stdio -s time --time-quantum 1ms -i small.data)
	read -r _ _ large < <(measure 1 perf report --stdio -s time --time-quantum 1ms)
	((${large%.*} < ${small%.*} * 3 / 2))
}
