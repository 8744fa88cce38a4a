# One event on two kinds of core: a tenth of its samples are on the small ones, which come first.
load ../support/screen
load ../support/exports

setup() {
	enter_test_directory
	make-profile perf.data cpu_{atom,core}/cycles/P cpu_{atom,core}/instructions/ <<-END
		main;small count=10 event=0
		main;large count=90 event=1
		main;large count=7 event=3
	END
	SYMBOLS=(--kallsyms perf.data.kallsyms)
}

teardown() {
	close_terminal
}

folded() {
	perf data convert -q --to-folded - "${SYMBOLS[@]}" "$@" | sed 's/_\[k\]//g' | xargs
}

@test "exports add up the kinds of core, and -e takes the name that was typed or one kind" {
	both='app;main;large 90000 app;main;small 10000'
	assert_equal "$(folded)" "$both"
	assert_equal "$(folded -e cycles)" "$both"
	assert_equal "$(folded -e CYCLES:P)" "$both"
	assert_equal "$(folded -e instructions)" 'app;main;large 7000'
	assert_equal "$(folded -e cpu_core/cycles/P)" 'app;main;large 90000'
	assert_equal "$(folded -e cpu_atom/cycles/)" 'app;main;small 10000'
	assert_equal "$(folded --no-hybrid-merge)" 'app;main;small 10000'
	run -0 perf flamegraph -o graph.svg "${SYMBOLS[@]}"
	assert_contains "$output" "only the samples of 'cycles:P' are written, not those of 'instructions'"
	grep -E 'large.*90\.0+%' graph.svg
}

@test "a flame graph compares the sums" {
	run -0 perf flamegraph --diff perf.data -o graph.svg "${SYMBOLS[@]}"
	assert_contains "$output" "total cycles:P: 100 k events before, 100 k events after"
}

@test "text keeps a table for each kind, and offers the sum" {
	run -0 perf report --stdio -g none --no-children -s sym "${SYMBOLS[@]}"
	assert_equal "$(grep -c '^# Samples' <<<"$output")" 3
	assert_contains "$output" "'cycles:P' has a table for each kind of core; --hybrid-merge"
	run -0 perf report --stdio -g none --no-children -s sym "${SYMBOLS[@]}" --hybrid-merge --no-skip-empty
	assert_equal "$(grep -oP "^# Samples: \K.*" <<<"$output" | xargs)" "100 of event cycles:P 7 of event instructions"
	assert_equal "$(squeeze <<<"$output" | xargs)" "90.00% [k] large 10.00% [k] small 100.00% [k] large"
	assert_contains "$(perf diff --hybrid-merge "${SYMBOLS[@]}" perf.data perf.data | squeeze)" "90.00% +0.00%"
}

@test "the browser shows the sum" {
	open_terminal 100 20 "perf report --no-children ${SYMBOLS[*]}"
	see "Samples: 100 of event 'cycles:P' \(1 of 2\)" '90.00%.*large' '10.00%.*small'
}

@test "raw codes, other modifiers and a second event on one PMU stay apart" {
	make-profile perf.data cpu_{atom,core}/event=0x3c/ cpu_core/cycles/{u,u,k} cpu_atom/cycles/u \
		cpu_{atom,core}/branches,period=5/k < <(printf 'work event=%d\n' {0..7})
	assert_equal "$(perf script --hybrid-merge -F event | xargs)" "$(echo \
		cpu_{atom,core}/event=0x3c/: cycles:u: cpu_core/cycles/{u,k}: cycles:u: branches/period=5/k:{,})"
}
