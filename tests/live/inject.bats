# perf inject and perf archive, and the options of record and stat that other tools use.
load ../support/record

# Names and shares of the generated functions, with their first caller.
generated() {
	"$1" script -i "$2" -F ip,sym 2>/dev/null | grep -A1 -E '(first|second) version' |
		awk '$2 { print $2 }' | sort -u | xargs
}

@test "after inject --jit, every perf names generated code and its callers" {
	local tool
	perf record -q -z -k mono -g -e cpu-clock:u jit dump 50
	perf inject --jit -i perf.data -o injected.data
	perf inject --jit <perf.data | cat >piped.data
	rm jit-*.dump
	for tool in perf $(upstream_perfs); do
		assert_contains "$(generated "$tool" injected.data)" first
		assert_contains "$(generated "$tool" injected.data)" second
		assert_contains "$("$tool" script -i - -F ip,sym <piped.data)" "second version"
	done
	assert_equal "$(perf script -i injected.data -G -F time)" "$(perf script -G -F time)"
}

@test "stack copies are unwound through injected code" {
	need_x86
	local tool
	perf record -q -k mono --call-graph dwarf -e cpu-clock:u jit tables 50
	perf inject --jit -i perf.data -o injected.data
	rm jit-*.dump
	for tool in perf ${PERF_REFERENCE:+"$PERF_REFERENCE"}; do
		"$tool" script -i injected.data --no-inline -F ip,sym | awk '{ print $2 }' | tr '\n' ' ' >stacks
		grep -qE 'spin_a_little described [a-z_ ]*__libc_start' stacks
	done
}

@test "we name the code in a recording of ours that upstream has injected" {
	need_reference
	perf record -q -k mono -e cpu-clock:u jit dump 50
	reference inject --jit -i perf.data -o injected.data
	rm jit-*.dump
	assert_contains "$(perf report -i injected.data -s dso,sym 2>&1 | squeeze)" ".so [.] second version"
}

@test "inject copies, and adds the build-ids of what was sampled or mapped" {
	local id
	id=$(perf buildid-list -i "$WORKLOADS/split")
	perf record -q -B -e cpu-clock:u split 50
	perf inject -i perf.data -o plain.data
	assert_equal "$(perf script -i plain.data)" "$(perf script)"
	assert_upstream_agrees plain.data
	perf record -q -e cpu-clock:u -o - split 50 | perf inject -b -o sampled.data
	assert_contains "$(perf buildid-list -i sampled.data)" "$id"
	perf record -q -B -n split 1
	perf inject --buildid-all -i perf.data -o all.data
	assert_contains "$(perf buildid-list -i all.data)" "$id"
	run ! perf inject -i perf.data -o perf.data
}

@test "an archive lets another machine annotate" {
	cp "$WORKLOADS/split" program
	perf --buildid-dir cache record -q -e cpu-clock:u ./program 50
	rm program
	run ! perf annotate --stdio three_quarters
	perf --buildid-dir cache archive
	mkdir .debug
	tar xf perf.data.tar.bz2 -C .debug
	assert_contains "$(perf annotate --stdio three_quarters)" ret
	need_reference
	assert_contains "$(reference --buildid-dir "$PWD/.debug" annotate --stdio three_quarters)" ret
}

@test "a cache that is set with a tilde is in the home directory" {
	perf config 'buildid.dir=~/mine'
	mkdir elsewhere
	(cd elsewhere && perf record -q -e cpu-clock:u split 20)
	[[ -d mine/perf-ng/build-id ]]
}

@test "the key addr is the sampled address, and --full-source-path is absolute" {
	perf record -q -e cpu-clock:u split 30
	assert_equal "$(perf report --stdio -q -s addr | awk 'NF { print $2 }' | sort)" \
		"$(perf script -F ip | awk '{ print "0x" $1 }' | sort -u)"
	assert_contains "$(perf report --stdio -q -s srcfile --full-source-path -S three_quarters)" " /"
}

@test "record takes -z=N, --threads, --synth, --namespaces and --buildid-all" {
	perf record -q -e cpu-clock:u -z=3 --threads=0/0 --synth=task --namespaces -- sh -c 'split 100 & split 100; wait'
	assert_spun three_quarters 150
	assert_upstream_agrees perf.data
	perf record -q -n --buildid-all split 10
	assert_equal "$(count_samples .)" 0
	assert_contains "$(perf buildid-list)" workloads/split
}

@test "record -s keeps the counts of children, for report -T" {
	perf record -q -s -e cpu-clock -- sh -c 'split 50; true'
	assert_between "$(perf report --stdio -T | awk 'END { print $3 / 1e6 }')" 45 500
}

@test "an event switches the output" {
	need_tracepoints
	perf record -q -e cpu-clock --switch-output-event syscalls:sys_enter_sync_file_range -- \
		sh -c 'split 50'
	assert_equal "$(find . -name 'perf.data.2*' | wc -l)" 1
	rm perf.data*
	perf record -q -e cpu-clock --switch-output-event syscalls:sys_enter_chdir -- \
		sh -c 'split 50; cd .; until ls perf.data.2* >/dev/null 2>&1; do sleep 0.05; done'
	assert_equal "$(find . -name 'perf.data.2*' | wc -l)" 2
}

@test "upstream's --threads directories are read" {
	need_reference
	local option
	for option in -g -z; do
		reference record -q --threads "$option" -e cpu-clock:u -o "parts$option" -- sh -c 'split 100 & split 100; wait'
		assert_spun three_quarters 150 -i "parts$option"
		assert_equal "$(perf script -i "parts$option" -G --ns -F tid,time,ip | sort)" \
			"$(reference script -i "parts$option" -G --ns -F tid,time,ip | sort)"
	done
	assert_spun three_quarters 300 -i parts-g -i parts-z
	assert_spun three_quarters 300 -i .
	run -1 perf inject -i parts-g -o parts-g/data.0
	assert_contains "$output" "is a part of the recording"
	perf data repair -q -i parts-g/
	assert_spun three_quarters 150 -i parts-g.repaired
}

@test "--to-json has the reference's samples" {
	need_reference
	reference record -q -e cpu-clock:u split 20
	perf data convert -q --to-json ours.json
	reference data convert --to-json theirs.json
	local part='.headers, (.samples[] | del(.callchain) + .callchain[0] | del(.symbol, .dso))'
	assert_equal "$(jq -S "$part" ours.json)" "$(jq -S "$part" theirs.json)"
	assert_contains "$(jq -c '.samples[].callchain[0]' ours.json)" '"symbol":"three_quarters","dso":"split"'
}

counts() {
	grep -oP '^ +\K[\d.]+ +(msec )?(task-clock|page-faults)' | tr -s ' '
}

@test "stat report prints what stat record counted, for us and for upstream" {
	local counted tool
	counted=$(perf stat record -o perf.data -e task-clock,page-faults -- split 20 secret 2>&1 | counts)
	assert_contains "$counted" page-faults
	for tool in perf ${PERF_REFERENCE:+"$PERF_REFERENCE"}; do
		assert_equal "$("$tool" stat report -i perf.data 2>&1 | counts)" "$counted"
		assert_contains "$(perf stat record -e page-faults true | "$tool" stat report 2>&1)" page-faults
	done
	run ! grep -q secret perf.data
	perf inject -q -i perf.data -o copy.data
	assert_equal "$(perf stat report -i copy.data 2>&1 | counts)" "$counted"
	perf stat -x, record -o perf.data -I 10 -e page-faults,cs split 35 2>live
	assert_equal "$(perf stat report -i perf.data -x, 2>&1)" "$(<live)"
	run ! perf stat report -i perf.data --per-core
	assert_contains "$output" "has no counts by CPU"
	need_reference
	counted=$(reference stat record -o perf.data -e task-clock,page-faults split 20 2>&1 | counts)
	assert_equal "$(perf stat report -i perf.data 2>&1 | counts)" "$counted"
}
