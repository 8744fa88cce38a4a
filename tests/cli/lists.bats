# perf evlist and perf buildid-list.
load ../support/common

@test "evlist names the events, and -F gives their rates" {
	make-profile perf.data cpu-clock page-faults:u </dev/null
	assert_equal "$(perf evlist)" $'cpu-clock\npage-faults:u'
	assert_equal "$(perf evlist -F)" $'cpu-clock: sample_freq=4000\npage-faults:u: sample_period=1'
	assert_equal "$(perf evlist -i - <perf.data)" $'cpu-clock\npage-faults:u'
}

@test "evlist -v spells every field of an attr as the reference does" {
	need_reference
	make-rarities attrs perf.data
	run -0 perf evlist -v
	assert_contains "$output" "|WEIGHT_STRUCT|TRANSACTION, "
	assert_equal "${output/|TRANSACTION/}" "$(reference evlist -v)"
}

@test "evlist equals the reference on groups and tracepoints" {
	need_corpus
	need_reference
	local groups=$PERF_CORPUS/quipper/perf.data.lost_samples-4.4
	local tracepoints=$PERF_CORPUS/linuxtracepoints/perf.data
	assert_equal "$(perf evlist -f -g -i "$groups")" "$(reference evlist -f -g -i "$groups")"
	for flags in --trace-fields '-F --trace-fields'; do
		# shellcheck disable=SC2086 # several flags
		assert_equal "$(perf evlist -f $flags -i "$tracepoints")" \
			"$(reference evlist -f $flags -i "$tracepoints")"
	done
}

@test "evlist -v names a PMU after the recorded machine" {
	need_corpus
	run -0 perf evlist -f -v -i "$PERF_CORPUS/quipper/perf.data.intel_pt-4.14"
	assert_contains "$output" "type: 6 (intel_pt)"
}

@test "evlist refuses -g with -v" {
	run -129 perf evlist -g -v
	assert_contains "$output" "--group cannot be combined"
}

@test "buildid-list equals the reference" {
	need_corpus
	need_reference
	for file in quipper/perf.data.{callgraph-3.8,i686-3.4,hybrid_topology} lnt/segments-dyn.perf_data; do
		run -0 perf buildid-list -f -i "$PERF_CORPUS/$file"
		assert_equal "$(sort <<<"$output")" \
			"$(reference buildid-list -f -i "$PERF_CORPUS/$file" | sort)"
	done
}

@test "buildid-list -H leaves out what was mapped but not hit" {
	make-profile perf.data <<<'[lib];main'
	assert_equal "$(perf buildid-list -q -H)" \
		"61207477656e74792d62797465206e756d626572 /missing/lib.so
                                         [kernel.kallsyms]"
}

@test "buildid-list gives the build-id of an ELF file" {
	need_program readelf
	assert_equal "$(perf buildid-list -i "$WORKLOADS/split")" \
		"$(readelf -n "$WORKLOADS/split" | awk '/Build ID/ { print $3 }')"
	objcopy --remove-section .note.gnu.build-id "$WORKLOADS/split" bare
	run -1 perf buildid-list -i bare
	assert_contains "$output" "'bare' has no build-id"
}

@test "buildid-list -k equals the reference" {
	need_reference
	local expected
	expected=$(reference buildid-list -k) && [[ $expected ]] || skip "this kernel shows no build-id"
	assert_equal "$(perf buildid-list -k)" "$expected"
}
