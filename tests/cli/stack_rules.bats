# The options that choose or cut samples by their stacks, or by other samples.
load ../support/common

setup() {
	enter_test_directory
	make-profile perf.data <<-END
		main;serve;parse;copy count=4
		main;serve;reply;copy count=3
		main;idle count=2
		start;load
	END
}

rows() {
	perf report --stdio -q -g none --no-children --kallsyms perf.data.kallsyms "$@" | squeeze
}

stacks() {
	perf data convert -q --to-folded - --group-by none --kallsyms perf.data.kallsyms "$@" | cut -d' ' -f1 | xargs
}

@test "--focus keeps the stacks that pass through a function, and --ignore drops them" {
	assert_equal "$(stacks --focus serve)" "main;serve;parse;copy main;serve;reply;copy"
	assert_equal "$(stacks --focus '^(idle|load)$')" "main;idle start;load"
	assert_equal "$(stacks --focus main --ignore pars)" "main;idle main;serve;reply;copy"
	assert_equal "$(rows -s sym --focus reply)" "30.00% [k] copy"
	assert_equal "$(rows -s sym --focus reply --percentage relative)" "100.00% [k] copy"
	assert_equal "$(perf script -F comm --kallsyms perf.data.kallsyms --ignore serve | grep -c app)" 3
	run -0 perf report --stdio --kallsyms perf.data.kallsyms --focus nowhere
	assert_contains "$output" "no function in any stack matches 'nowhere'"
}

@test "a pattern may be a name as it is shown, and is given once" {
	printf '%s\n' 'main;operator()' 'main;operator+' 'main;add' 'main;[lib]' | make-profile perf.data
	assert_equal "$(stacks --focus 'operator()')" "main;operator()"
	assert_equal "$(stacks --focus 'add (inlined)')" "main;add"
	local nameless
	nameless=$(stacks --ignore 'operator|add')
	assert_contains "$nameless" "main;["
	assert_equal "$(stacks --focus "${nameless#main;}")" "$nameless"
	run -129 perf report --stdio --focus main --focus add
	assert_contains "$output" "join the patterns with '|'"
}

@test "a choice that leaves nothing, or has no stacks to go by, is warned of" {
	assert_contains "$(perf report --stdio --kallsyms perf.data.kallsyms --ignore 'main|start' 2>&1)" "no stack is left"
	echo main | make-profile perf.data
	assert_contains "$(perf report --stdio --kallsyms perf.data.kallsyms --focus main 2>&1)" "has no stacks, so --focus"
}

@test "--parent names the nearest caller that matches" {
	assert_equal "$(rows -s parent -p 'parse|reply')" $'40.00% parse\n30.00% [other]\n30.00% reply'
	assert_equal "$(rows -s sym -p 'parse|reply' -x)" $'40.00% [k] copy parse\n30.00% [k] copy reply'
}

@test "--ignore-callees and --stop-bt cut stacks" {
	assert_equal "$(stacks --ignore-callees serve)" "main;idle main;serve start;load"
	assert_equal "$(perf script -F ip,sym --kallsyms perf.data.kallsyms --stop-bt serve |
		awk 'NF { print $2 }' | head -4 | xargs)" "copy parse serve copy"
}

@test "--switch-on and --switch-off bound what counts" {
	printf '%s\n' before 'mark event=1' 'between count=2' 'mark event=2' after |
		make-profile perf.data cpu-clock page-faults context-switches
	assert_equal "$(perf script -F ip,sym --kallsyms perf.data.kallsyms --switch-on page-faults \
		--switch-off context-switches | awk '{ print $2 }' | xargs)" "between between"
}

@test "--per-event-dump writes a file for each event" {
	printf '%s\n' 'one count=2' 'two event=1' | make-profile perf.data cpu-clock page-faults
	perf script --per-event-dump -F event
	assert_equal "$(wc -l <perf.data.cpu-clock.dump) $(wc -l <perf.data.page-faults.dump)" "2 1"
}

@test "the keys of memory accesses give the reference's rows" {
	need_corpus
	need_reference
	local key file=$PERF_CORPUS/quipper/perf.data.weight_struct
	for key in mem snoop tlb locked blocked local_weight local_ins_lat; do
		assert_equal "$(perf report -q --stdio --mem-mode -i "$file" -s "$key" | squeeze | sort)" \
			"$(reference report -q --stdio --mem-mode -i "$file" -s "$key" 2>/dev/null | squeeze | sort)"
	done
}
