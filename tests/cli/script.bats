load ../support/common

# Prints with single spaces and no warnings, for tests that are not about the layout.
words() {
	perf script -q "$@" | squeeze
}

@test "script follows fork, exec, overlaps, renames and pid reuse in time order" {
	make-session lifetimes perf.data
	assert_equal "$(words -F comm,pid,tid,ip,dsoff)" "$(
		cat <<-'END'
			shell 11/11 400010 (/no/shell+0x10)
			tool 11/11 400010 (/no/tool+0x10)
			tool 11/11 402010 ([unknown])
			shell 10/10 401010 (/no/plugin+0x10)
			shell 10/10 402010 (/no/shell+0x2010)
			two\nlines\x1b[m 10/12 401010 (/no/plugin+0x10)
			shell 11/11 401010 (/no/plugin+0x10)
			swapper 0/0 ffffffff81000000 ([kernel.kallsyms])
			shell 10/10 400000 ([unknown])
			:99 99/99 400000 ([unknown])
		END
	)"
}

@test "script lays out a line as upstream does" {
	make-session lifetimes perf.data
	run -0 --separate-stderr perf script
	assert_equal "${lines[0]}" \
		"           shell      11 [001]     0.003000:          1 cpu-clock:            400010 [unknown] (/no/shell)"
}

@test "script gives lost samples as a share, with the remedy" {
	make-session lifetimes perf.data
	run -0 perf script
	assert_contains "$output" "10 samples (50.00%) were lost"
	assert_contains "$output" "hint: record with larger rings (-m)"
}

@test "script -F comm,pid,cgroup prints each path, and 'unknown' for an id not in the table" {
	make-session owners perf.data
	run -0 perf script -F comm,pid,cgroup
	assert_equal "${lines[0]}" "           login      10  /"
	assert_equal "${lines[1]}" "           login      10  /web"
	assert_equal "${lines[4]}" "             :12      12  unknown"
}

@test "script refuses a field that the recording lacks, naming the record flag" {
	make-session lifetimes perf.data
	for pair in cgroup:--all-cgroups container:--all-cgroups user:--sample-uid addr:-d weight:-W \
		brstack:-b iregs:--intr-regs; do
		run -1 --separate-stderr perf script -F "comm,pid,${pair%%:*}"
		assert_equal "$output" ""
		# shellcheck disable=SC2154 # set by run
		assert_contains "$stderr" "hint: record with ${pair#*:}"
	done
}

@test "users follow setuid and fork, and containers get their short names" {
	make-session owners perf.data
	assert_equal "$(words -F pid,user,uid,container)" "$(
		cat <<-'END'
			10 root 0 /
			10 alice 1001 /web
			11 alice 1001 3f2a9c81d4e5
			11 1002 1002 cron.service
			12 unknown -1 unknown
		END
	)"
}

@test "--users takes names and numbers, and --cgroups a subtree" {
	make-session owners perf.data
	assert_equal "$(words -F time --users 'alice, 1002' | xargs)" "0.005000: 0.007000: 0.009000:"
	assert_equal "$(words -F time --users 1001 | xargs)" "0.005000: 0.007000:"
	assert_equal "$(words -F time --cgroups web/ | xargs)" "0.005000: 0.007000:"
	run -0 perf script --users carol
	assert_equal "$output" "warning: no selected sample has the user 'carol'"
}

@test "filters choose by command, object, pid, tid, CPU and time" {
	make-session lifetimes perf.data
	printf '\xef\xbb\xbftool\r\n\r\n swapper \r\n' >list
	assert_equal "$(words -F tid --comms file://list | xargs)" "11 11 0"
	assert_equal "$(words -F tid --dsos plugin | xargs)" "10 12 11"
	assert_equal "$(words -F tid --dsos /no/tool | xargs)" "11"
	assert_equal "$(words -F tid --pid 0xa | xargs)" "10 10 12 10"
	assert_equal "$(words -F tid --tid '12, 99' | xargs)" "12 99"
	assert_equal "$(words -F tid -C 1 | xargs)" "11 11 11 11 99"
	assert_equal "$(words -F tid --time 0.007,0.009 | xargs)" "11 10"
}

@test "-F takes +, -, types, spaces and any letter case" {
	make-session lifetimes perf.data
	assert_equal "$(words -F ' COMM, Tid' | head -1)" "shell 11"
	assert_equal "$(words -F +misc,-cpu,-period,-dso -F sw:-time | head -1)" \
		"shell 11 U cpu-clock: 400010 [unknown]"
	assert_equal "$(words -F sw:tid -F trace:comm | head -1)" "11"
	assert_prints_nothing perf script -q -F sw:
	run -129 perf script -F comm,+pid
	assert_contains "$output" "mixes plain fields"
	run -129 perf script -F comm,cgruop
	assert_contains "$output" "did you mean 'cgroup'?"
	run -129 perf script -F insn
	assert_contains "$output" "the field 'insn' is not supported"
}

@test "times can be exact, relative or differences" {
	make-session owners perf.data
	assert_equal "$(words -F time --ns | head -1)" "0.002000000:"
	assert_equal "$(words -F time --reltime | xargs)" "0.000000: 0.003000: 0.005000: 0.007000: 0.008000:"
	assert_equal "$(words -F time --deltatime | xargs)" "0.000000: 0.003000: 0.002000: 0.002000: 0.001000:"
}

@test "--json gives one valid object for each sample, with the raw names" {
	make-session lifetimes perf.data
	perf script -q --json -F +pid >samples.json
	assert_equal "$(jq -s length samples.json)" 10
	assert_equal "$(jq -j 'select(.tid == 12) | .comm' samples.json)" $'two\nlines\033[m'
	assert_equal "$(head -1 samples.json)" \
		'{"time":0.003000000,"pid":11,"comm":"shell","cpu":1,"period":1,"tid":11,"event":"cpu-clock","ip":"0x400010","sym":null,"dso":"/no/shell"}'
}

@test "a sleep weighs its length, and one still open lasts to the end" {
	make-session sleeps perf.data
	assert_equal "$(words -F tid,period,event --cpu-time off | xargs)" \
		"10 30000000 offcpu-time: 11 70000000 offcpu-time:"
	assert_equal "$(words -F tid,period --cpu-time on | xargs)" "10 1000 11 1000"
	assert_equal "$(words -F event --cpu-time both | uniq -c | xargs)" "4 wall-time:"
}

@test "--time and the key time cut a sleep at their bounds" {
	make-session sleeps perf.data
	assert_equal "$(words -F tid,period --cpu-time off --time 0.035,0.040 | xargs)" "10 5000001 11 5000001"
	assert_equal "$(words -F tid,period --cpu-time off --time '0.010,0.025 0.045,0.060' | xargs)" \
		"10 5000001 10 5000000 11 15000001"
	assert_equal "$(perf report --stdio -q --cpu-time off -s time,tid --time-quantum 40ms -F time,period,tid | squeeze | cut -d: -f1 | sort | xargs)" \
		"0.000000 10000000 11 0.000000 20000000 10 0.040000 10000000 10 0.040000 40000000 11 0.080000 20000000 11"
}

@test "--latency divides a sample by the number of running threads" {
	make-session sleeps perf.data
	assert_equal "$(words -F tid,period --cpu-time on --latency | xargs)" "10 500 11 1000"
	make-session owners perf.data
	run -1 perf script --latency
	assert_contains "$output" "hint: record with --latency"
}

@test "a deferred callchain completes the samples that wait for it" {
	make-session deferred perf.data
	assert_equal "$(perf script -q --json -F ip | jq -r '[.stack[].ip] | join(" ")')" "$(
		cat <<-'END'
			0xffffffff81000001 0x400001 0x400002
			0xffffffff81000002 0x400001 0x400002
			0xffffffff81000003
		END
	)"
	run -0 perf script
	assert_contains "$output" "1 stacks lack their user half"
}

@test "malformed records are counted, and the rest is still printed" {
	make-session malformed perf.data
	run -1 perf script -F time
	assert_contains "$output" "0.002000:"
	assert_contains "$output" "1 records of unknown types were skipped"
	[[ $output =~ 1\ malformed\ records\ were\ skipped,\ the\ first\ at\ offset\ 0x ]]
}

@test "a recording is read from standard input, redirected or piped" {
	make-session owners file.data
	assert_equal "$(words -i - <file.data)" "$(words -i file.data)"
	assert_equal "$(words < <(cat file.data))" "$(words -i file.data)"
}

has_lines() {
	(($(wc -l <"$2") == $1))
}

@test "what a pipe has brought is printed while the pipe stays open" {
	make-session burst burst.data
	# shellcheck disable=SC2094 # the writer waits for the reader's output
	{
		cat burst.data
		wait_for has_lines 10 printed >&2
	} | perf script -i - >printed
	assert_equal "${PIPESTATUS[*]}" "0 0"
}

# trickle COMMAND...: feeds it burst.data through a non-blocking pipe, with a pause near the end.
trickle() {
	{
		head -c -100 burst.data
		sleep 0.2
		tail -c 100 burst.data
	} | {
		dd iflag=nonblock count=0 status=none
		"$@"
	}
}

@test "a pause in a non-blocking pipe is not taken for its end" {
	make-session burst burst.data
	# Rounds, which have the reader start on the samples, and then the samples again.
	tail -c 576 burst.data >again
	cat again >>burst.data
	assert_equal "$(perf script -i burst.data | wc -l)" 20
	assert_equal "$(trickle perf script -i - | wc -l)" 20
	assert_contains "$(trickle perf report --stdio -i -)" "Samples: 20 "
}

@test "a missing, empty or foreign file gets its own error" {
	run -1 perf script
	assert_contains "$output" "make a recording with 'perf record'"
	touch perf.data
	run -1 perf script
	assert_contains "$output" "'perf.data' is empty"
	echo "this is some other kind of file" >perf.data
	run -1 perf script
	assert_contains "$output" "'perf.data' is not a perf.data file"
}

@test "another user's recording is refused without -f" {
	need_root
	make-session owners perf.data
	chown 4242 perf.data
	run -1 perf script
	assert_contains "$output" "belongs to uid 4242"
	run -0 perf script -f
}

@test "a full disk is an error, and a closed pipe ends quietly" {
	make-session owners perf.data
	run -1 bash -c 'perf script >/dev/full'
	assert_contains "$output" "no space left on device"
	mkfifo pipe
	run ! bash -c 'trap "" PIPE; exec 3<>pipe 4>pipe 3<&-; perf script >&4'
	assert_equal "$output" ""
}

@test "each address outside all mappings is shown as it is" {
	make-profile perf.data <<<'0x10;0x20;leaf'
	assert_equal "$(words --kallsyms perf.data.kallsyms -F ip,sym | xargs)" \
		"ffffffff81000048 leaf 20 [unknown] 10 [unknown]"
	assert_equal "$(words --kallsyms perf.data.kallsyms -F ip,inline | xargs)" \
		"ffffffff81000048 leaf 20 0x0000000000000020 10 0x0000000000000010"
}

@test "events that are shown with different fields do not borrow each other's" {
	printf 'main event=%d\n' 0 1 0 1 | make-profile perf.data cpu-clock raw
	assert_equal "$(words --kallsyms perf.data.kallsyms -F sw:ip,sym -F raw:ip,dso | xargs)" \
		"$(printf 'ffffffff81000048 %s\n' main '([kernel.kallsyms])' main '([kernel.kallsyms])' | xargs)"
}
