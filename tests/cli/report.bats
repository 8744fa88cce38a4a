# perf report on recordings with known profiles.
load ../support/common
load ../support/report

flat_profile() {
	make-profile p.data <<-END
		parse count=5 comm=app pid=100 cpu=0 ms=1000 user=alice uid=1000 cgroup=/web/front.service
		parse count=1 comm=helper pid=100 tid=101 cpu=1 ms=1010 uid=1000 cgroup=/web/front.service
		write count=3 comm=db pid=200 cpu=1 ms=1100 user=bob uid=1001 cgroup=/db/docker-$(printf 'ab%.0s' {1..32}).scope
		idle count=1 comm=db pid=200 cpu=2 ms=1250 uid=4242 cgroup=/web
	END
}

stack_profile() {
	make-profile p.data <<-END
		main;parse;read count=4
		main;parse count=3
		main;write;read count=2
		main;walk;walk;walk count=1
	END
}

@test "the default table" {
	flat_profile
	assert_equal "$(report | sed 's/ *$//; /^# (Tip/d')" "$(
		cat <<-END
			# To display the perf.data header info, please use --header/--header-only options.
			#
			#
			# Total Lost Samples: 0
			#
			# Samples: 10  of event 'cpu-clock'
			# Event count (approx.): 10000
			#
			# Overhead  Command  Shared Object      Symbol
			# ........  .......  .................  .........
			#
			    50.00%  app      [kernel.kallsyms]  [k] parse
			    30.00%  db       [kernel.kallsyms]  [k] write
			    10.00%  db       [kernel.kallsyms]  [k] idle
			    10.00%  helper   [kernel.kallsyms]  [k] parse


			#
			#
		END
	)"
}

@test "each sort key" {
	flat_profile
	assert_equal "$(rows -s pid)" $'50.00% 100:app\n40.00% 200:db\n10.00% 101:helper'
	assert_equal "$(rows -s tid)" "$(rows -s pid)"
	assert_equal "$(rows -s tgid)" $'60.00% 100:app\n40.00% 200:db'
	assert_equal "$(rows -s cpu)" $'50.00% 000\n40.00% 001\n10.00% 002'
	assert_equal "$(rows -s time,overhead)" $'60.00% 1.000000\n30.00% 1.100000\n10.00% 1.200000'
	assert_equal "$(rows -s time --time-quantum 1s --ns)" '100.00% 1.000000000'
	assert_equal "$(rows -s period,dso)" '100.00% 10000 [kernel.kallsyms]'
	assert_equal "$(rows -s user,uid)" $'60.00% alice 1000\n30.00% bob 1001\n10.00% 4242 4242'
	assert_equal "$(rows -s container)" $'60.00% front.service\n30.00% abababababab\n10.00% /web'
	assert_equal "$(rows -s cgroup | head -1)" '60.00% /web/front.service'
}

@test "keys may be typed in any case, cut short, spaced out, repeated or added" {
	flat_profile
	assert_equal "$(report -s ' COMM , Sy,comm')" "$(report -s comm,symbol)"
	assert_equal "$(report -s c,p,t)" "$(report -s comm,pid,time)"
	assert_equal "$(report -s +cpu)" "$(report -s comm,dso,symbol,cpu)"
}

@test "a key that is unknown or was not recorded is refused with a hint" {
	make-profile p.data <<<parse
	run -129 report -s symbl
	assert_contains "$output" "did you mean 'symbol'?"
	run -129 report -F overhed
	assert_contains "$output" "did you mean 'overhead'?"
	run -129 report -s ,
	run -129 report -t .
	run -1 report -s cgroup
	assert_contains "$output" --all-cgroups
	run -1 report -s user
	assert_contains "$output" --sample-uid
	run -129 report -s symbol_to
	assert_contains "$output" "record with -b"
	run -1 report -g graph
	assert_contains "$output" "record with -g"
}

@test "threads that had the same id in turn keep their own rows" {
	printf '%s\n' 'a count=3 comm=first pid=7 fork=1' 'a comm=second pid=7 fork=1' | make-profile p.data
	assert_equal "$(rows -s pid)" $'75.00% 7:first\n25.00% 7:second'
}

@test "columns" {
	flat_profile
	assert_equal "$(rows -s sym -n --show-total-period | head -1)" '60.00% 6 6000 [k] parse'
	assert_equal "$(rows -F sym,sample)" $'[k] idle 1\n[k] parse 6\n[k] write 3'
	assert_equal "$(rows -s comm --show-cpu-utilization | head -1)" '50.00% 50.00% 0.00% app'
	assert_equal "$(rows -s comm -w 0,2 | tail -1)" '10.00% he'
	assert_equal "$(rows -s comm -t p | head -1)" '50.00% pa..'
	assert_equal "$(rows -s comm --percent-limit 40%)" $'50.00% app\n40.00% db'
	assert_lacks "$(report -q)" '#'
}

@test "filters keep the total, and ranges narrow it" {
	flat_profile
	assert_equal "$(rows -s sym --comms db,helper)" \
		$'30.00% [k] write\n10.00% [k] idle\n10.00% [k] parse'
	assert_equal "$(rows -s sym --comms db --percentage relative)" $'75.00% [k] write\n25.00% [k] idle'
	assert_equal "$(rows -s comm --symbols parse)" $'50.00% app\n10.00% helper'
	assert_equal "$(rows -s comm --pid 100)" $'50.00% app\n10.00% helper'
	assert_equal "$(rows -s comm --tid 101)" '10.00% helper'
	assert_equal "$(rows -s comm --users bob)" '30.00% db'
	assert_equal "$(rows -s sym --cgroups /web)" $'60.00% [k] parse\n10.00% [k] idle'
	assert_equal "$(rows -s sym rit)" '30.00% [k] write'
	assert_equal "$(rows -s comm -C 1)" $'75.00% db\n25.00% helper'
	assert_equal "$(rows -s sym --time 1.05,1.2)" '100.00% [k] write'
}

@test "children count a recursive function once, and filters choose rows" {
	stack_profile
	assert_equal "$(rows -s sym -g none)" "$(
		cat <<-END
			100.00% 0.00% [k] main
			70.00% 30.00% [k] parse
			60.00% 60.00% [k] read
			20.00% 0.00% [k] write
			10.00% 10.00% [k] walk
		END
	)"
	assert_equal "$(rows -s sym -g none --symbols write)" '20.00% 0.00% [k] write'
}

@test "call graphs in each form" {
	stack_profile
	assert_equal "$(report -q --symbol-filter main -s dso,sym | sed '1d; s/ *$//')" "$(
		cat <<-END
			            |
			            ---main
			               |
			               |--70.00%--parse
			               |          |
			               |           --40.00%--read
			               |
			               |--20.00%--write
			               |          read
			               |
			                --10.00%--walk
			                          walk
			                          walk
		END
	)"
	assert_equal "$(rows -s sym --no-children -g fractal read | grep -e --)" \
		$'|--66.67%--parse\n--33.33%--write'
	assert_equal "$(rows -s sym --no-children -g folded,count,caller read)" \
		$'60.00% [k] read\n4 main;parse;read\n2 main;write;read'
	assert_equal "$(rows -s sym --no-children -g flat,30,period read)" \
		$'60.00% [k] read\n4000\nread\nparse\nmain'
	run -129 report -g graph,sideways
	assert_contains "$output" "unknown word 'sideways'"
}

@test "a hierarchy names the functions in its call graphs" {
	stack_profile
	assert_equal "$(rows --hierarchy -s comm,sym -g folded --percent-limit 35)" \
		$'100.00% app\n60.00% [k] read\n40.00% main;parse;read'
	run -129 report --hierarchy --children
}

@test "every frame of a very deep stack is shown" {
	seq -f 'f%g' -s ';' 8000 | make-profile p.data
	ulimit -s 256
	assert_equal "$(rows --no-children -s comm | wc -l)" 8002
	assert_equal "$(rows -g none | wc -l)" 8000
	assert_equal "$(rows -g none --max-stack 127 | wc -l)" 127
}

@test "events get a table each, or share one" {
	printf '%s\n' 'a count=3' b 'b event=1' | make-profile p.data faults switches unused
	assert_equal "$(rows -s sym)" $'75.00% [k] a\n25.00% [k] b\n100.00% [k] b'
	assert_equal "$(rows -s sym --group)" $'75.00% 0.00% [k] a\n25.00% 100.00% [k] b'
	assert_equal "$(rows -s sym --group --group-sort-idx 1 | head -1)" '25.00% 100.00% [k] b'
	assert_lacks "$(report)" unused
	assert_contains "$(report --no-skip-empty)" "Samples: 0  of event 'unused'"
}

@test "shares are red from 5% and green from 0.5%, when asked" {
	printf '%s\n' 'a period=9401' 'b period=500' 'c period=50' 'd period=49' | make-profile p.data
	assert_equal "$(rows -s sym --color=always | tail -3)" \
		$'\e[31m 5.00%\e[m [k] b\n\e[32m 0.50%\e[m [k] c\n0.49% [k] d'
	assert_lacks "$(report)" $'\e'
}

@test "control characters in names stay text" {
	printf 'main;evil\e[2J comm=bell\a\n' | make-profile p.data
	assert_contains "$(rows)" 'bell\x07 [kernel.kallsyms] [k] evil\x1b[2J'
	assert_lacks "$(report)" $'\e'
}

@test "what went unresolved is listed on standard error, with its share" {
	printf '%s\n' 'known count=3' 0x1234 | make-profile p.data
	run -0 --separate-stderr report
	assert_contains "$output" '[k] 0x0000000000001234'
	# shellcheck disable=SC2154 # run sets it
	assert_contains "$stderr" '25.00%  [unknown]: no recorded mapping'
	assert_equal "$(report -s comm 2>&1 >/dev/null)" ''
	assert_equal "$(rows -s sym -U 2>/dev/null)" '100.00% [k] known'
}

@test "a missing recording suggests record, and an empty one says so" {
	run -1 perf report </dev/null
	assert_contains "$output" 'perf record'
	make-profile p.data </dev/null
	run -0 report
	assert_contains "$output" 'has no samples'
	run -129 perf report p.data
	assert_contains "$output" '-i p.data'
}

@test "a failed write is an error" {
	flat_profile
	run -1 bash -c 'perf report -i p.data >/dev/full'
	assert_contains "$output" 'no space left'
}

@test "every file of the corpus is reported, with all its samples" {
	need_corpus
	local path samples traits shown
	while IFS=$'\t' read -r path samples _ _ _ traits; do
		perf report -i "$PERF_CORPUS/$path" -qn --no-children --no-group --no-branch-stack >table ||
			fail "for $path"
		shown=$(awk '/^ +[0-9.]+% +[0-9]+ / { sum += $2 } END { print sum + 0 }' table)
		[[ $traits == *sample-read* ]] || assert_equal "$path $shown" "$path $samples"
	done < <(corpus_index)
}
