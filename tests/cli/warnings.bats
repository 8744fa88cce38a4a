# What matches nothing, or was lost, is said: by every command, and where it is seen.
load ../support/screen
load ../support/sched
load ../support/exports

setup() {
	enter_test_directory
	make-profile perf.data <<-END
		main;_ZN2ns5parseEi count=6 user=alice uid=1001 cgroup=/web cpu=1 ms=1000
		main;_ZN2ns4sortIiEEvT_ count=3 uid=1001 cgroup=/web cpu=1
		main;plain.cold count=1 uid=1001 cgroup=/web cpu=1
	END
	SYMBOLS=(--kallsyms perf.data.kallsyms)
}

teardown() {
	close_terminal
}

# Prints the warnings of a command.
warnings() {
	perf "$@" </dev/null 2>&1 >/dev/null | grep -E '^warning: no(thing| selected)' || true
}

@test "every command warns of each item of each filter that matched nothing, and of no other" {
	while read -ra command; do
		while read -r option good bad; do
			echo "${command[*]} $option"
			assert_equal "$(warnings "${command[@]}" "${SYMBOLS[@]}" "$option" "$good")" ""
			said=$(warnings "${command[@]}" "${SYMBOLS[@]}" "$option" "$good,$bad")
			assert_equal "$(wc -l <<<"$said")" 1
			assert_contains "$said" "$bad"
			assert_contains "$(warnings "${command[@]}" "${SYMBOLS[@]}" "$option" "$bad")" "$bad"
		done <<-END
			--comms app typo
			--dsos [kernel.kallsyms] typo
			--symbols ns::parse typo
			--pid 100 77
			--tid 100 77
			--users alice typo
			--cgroups /web /typo
			--cpu 0-1 4-5
		END
		assert_contains "$(warnings "${command[@]}" --time '0,2 7,8')" "in the time 7.000000,8.000000"
	done <<-END
		report --stdio
		script
		annotate
		diff perf.data perf.data
		flamegraph -o graph.html
		data convert --to-folded -
		data convert --to-pprof profile
	END
	assert_contains "$(warnings report --stdio "${SYMBOLS[@]}" --symbol-filter typo)" "holds 'typo'"
	assert_equal "$(warnings report --stdio "${SYMBOLS[@]}" --symbol-filter pars)" ""
}

@test "so do the scheduler's views" {
	build_small_trace
	for command in 'map --cpus' 'latency -C' 'timehist -C' 'why -C'; do
		# shellcheck disable=SC2086 # two words
		assert_equal "$(warnings sched $command 0,7)" "warning: nothing was found on CPU 7"
		assert_contains "$(warnings sched "${command% *}" --time 7,8)" "in the time 7.000000,8.000000"
	done
	assert_equal "$(warnings sched timehist --prio 120,3-5)" "warning: nothing was found at priority 3-5"
	assert_contains "$(warnings data convert --to-trace - --comms sh,typo)" "comm 'typo'"
}

@test "a function is found without its arguments, its return type or a clone's suffix" {
	while read -r name count; do
		assert_equal "$(perf script "${SYMBOLS[@]}" -F tid -S "$name" </dev/null | wc -l)" "$count"
	done <<-END
		ns::parse 6
		ns::parse(int) 6
		_ZN2ns5parseEi 6
		ns::sort 3
		ns::sort<int> 3
		plain 1
		ns::pars 0
	END
	assert_contains "$(perf diff "${SYMBOLS[@]}" -S ns::parse perf.data perf.data | squeeze)" "60.00% +0.00%"
}

@test "a name may have commas between its brackets, and leave out an ABI tag" {
	make-profile perf.data <<<$'_Z3twoic count=2\n_Z4nameB5cxx11i count=3\nplain'
	assert_equal "$(perf script "${SYMBOLS[@]}" -F tid -S 'two(int,char), plain' | wc -l)" 3
	assert_equal "$(perf script "${SYMBOLS[@]}" -F tid -S name | wc -l)" 3
}

@test "diff does not warn of a function that only one side has" {
	make-profile old.data <<<'main;_ZN2ns5parseEi'
	assert_equal "$(warnings diff "${SYMBOLS[@]}" -S ns::sort old.data perf.data)" ""
}

# The lines that a command gives its pager must begin with a warning, which is not said again.
assert_warns_on_top() {
	open_terminal 100 20 "env PAGER='cat >paged' perf $1"
	see "ended with 0"
	close_terminal
	assert_contains "$(head -1 paged)" "$2"
	assert_equal "$(grep -cF "$2" paged)" 1
	assert_between "$(wc -l <paged)" 5 1000
}

@test "in a pager, warnings come first" {
	assert_warns_on_top "report --stdio -c app,typo" "'typo'"
	assert_warns_on_top "script -c app,typo" "'typo'"
	assert_warns_on_top "diff -C app,typo perf.data perf.data" "'typo'"
	build_small_trace
	assert_warns_on_top "sched map --color-pids 999" "has the id 999"
	assert_warns_on_top "sched why -p 11,999" "has the id 999"
	assert_warns_on_top "sched latency -C 0,7" "CPU 7"
	assert_warns_on_top "sched timehist -p 10,11,999" "'999'"
}

@test "every figure of lost samples is the same, and leaves out what a filter dropped" {
	make-profile perf.data <<<'main;work count=75 lost=25 filtered=1000'
	run -0 perf report --stdio
	assert_contains "$output" "25 samples (25.00%) were lost"
	assert_contains "$output" "Total Lost Samples: 25"
	assert_contains "$(perf report --stats | squeeze)" "LOST_SAMPLES (BPF) events: 1000"
	assert_contains "$(perf flamegraph -q --format svg -o -)" "25 samples lost"
	need_pprof
	perf data convert -q --to-pprof profile
	assert_equal "$(pprof -comments profile)" "25 samples lost"
}
