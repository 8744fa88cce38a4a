# report's views of a recording itself: --header, --stats, --tasks, --mmaps and -D.
load ../support/common

# Upstream names PMUs and tracepoints after the machine that it runs on.
LOCAL_NAMES='s/(type = [0-9]+|config = 0x[0-9a-f]+) \([a-z][^)]*\)/\1/g'
# Upstream marks the records that its report ignores. Under each event, its dump counts branches as
# samples, and omits lost ones.
DUMP_NOISE='s/: unhandled!$//; /^(#.*)?$/d; /^ +(SAMPLE|LOST_SAMPLES) events: +[0-9]+$/d'

@test "--stats counts the sample records of every corpus file" {
	need_corpus
	local path samples counted files=0
	while IFS=$'\t' read -r path samples _; do
		counted=$(perf report -q --stats -f -i "$PERF_CORPUS/$path" |
			awk '/ stats:$/ && NR > 2 { exit } $1 == "SAMPLE" { n = $3 } END { print n + 0 }')
		assert_equal "$path $counted" "$path $samples"
		((++files))
	done < <(corpus_index)
	assert_equal "$files" 93
}

@test "--stats equals the reference's" {
	need_corpus
	need_reference
	for file in quipper/perf.data.{lost_samples-4.4,piped.target-3.8,hybrid_topology} \
		linux-perf-data/sleep.compressed.data simpleperf/perf_with_add_counter.data; do
		assert_prints_as_reference report -f -i "$PERF_CORPUS/$file" --stats
	done
}

@test "the header equals the reference's, with and without -I" {
	need_corpus
	need_reference
	for file in quipper/perf.data.{hybrid_topology,branch_stack_spec,group_desc-4.14} \
		quipper/perf.data.{numatopology-3.2,intel_pt-4.14} linux-perf-data/sleep.compressed.data; do
		IGNORED="$LOCAL_NAMES" assert_prints_as_reference report -f -i "$PERF_CORPUS/$file" --header-only -I
	done
	IGNORED="$LOCAL_NAMES" assert_prints_as_reference report -f \
		-i "$PERF_CORPUS/quipper/perf.data.hybrid_topology" --header-only
	IGNORED="$LOCAL_NAMES; /captured on/d" assert_prints_as_reference report -f \
		-i "$PERF_CORPUS/quipper/perf.data.piped.header_features_aligned-6.12" --header-only -I
}

@test "a damaged section of the header costs that section only" {
	make-rarities damaged-header perf.data
	run -0 --separate-stderr perf report --header-only -I
	assert_contains "$output" "# arch : x86_64"
	assert_contains "$output" '# hostname : two\nlines'
	assert_lacks "$output" "node0"
	for name in CPU_TOPOLOGY NUMA_TOPOLOGY PMU_MAPPINGS CACHE MEM_TOPOLOGY BPF_PROG_INFO BPF_BTF \
		CPU_PMU_CAPS CLOCK_DATA HYBRID_TOPOLOGY PMU_CAPS; do
		# shellcheck disable=SC2154 # run sets it
		assert_contains "$stderr" "the $name section is damaged"
	done
}

@test "the dump equals the reference's on the corpus" {
	need_corpus
	need_reference
	for file in quipper/perf.data.{ctx_switch_namespaces-4.14,lost_samples-4.4,branch_stack_spec} \
		quipper/perf.data.{hybrid_topology,piped.header_features_aligned-6.12} \
		simpleperf/perf_no_unwind.data; do
		IGNORED="$DUMP_NOISE; / dso: /d" assert_prints_as_reference report -f -i "$PERF_CORPUS/$file" -D
	done
}

@test "the dump equals the reference's for rare fields and records, on three architectures" {
	need_reference
	for arch in x86_64 aarch64 armv7l; do
		make-rarities records perf.data "$arch"
		IGNORED="$DUMP_NOISE" assert_prints_as_reference report -D
	done
}

@test "the dump shows our own records" {
	make-profile perf.data <<<'main pid=10 uid=1001 user=alice'
	run -0 perf report -D
	assert_contains "$output" "PERF_RECORD_EVENT_TYPE: perf-ng user 1001: alice"
	assert_contains "$output" "PERF_RECORD_EVENT_TYPE: perf-ng thread 10/10 uid: 1001"
	assert_contains "$output" "PERF_RECORD_SAMPLE(IP, 0x1): 10/10: "
}

@test "side-band records in script equal the reference's" {
	need_reference
	make-rarities records perf.data
	IGNORED='/PERF_RECORD/!d; s/.*PERF_RECORD/PERF_RECORD/' assert_prints_as_reference script -F comm \
		--show-{task,mmap,switch,lost,cgroup}-events
}

@test "--tasks equals the reference's" {
	need_corpus
	need_reference
	for file in quipper/perf.data.forkexit-3.8 autofdo/perf-kernel.data; do
		assert_prints_as_reference report -f -i "$PERF_CORPUS/$file" --tasks
	done
}

@test "--tasks lists every thread although reused tids make them their own ancestors" {
	make-rarities cycle perf.data
	run -0 perf report --tasks
	assert_equal "$(awk 'NR > 1 && $2 { print $2, $3 }' <<<"$output")" $'10 30\n20 10\n30 20'
}

@test "--mmaps shows a private mapping as private, where upstream calls it shared" {
	make-rarities records perf.data
	run -0 perf report --mmaps
	assert_contains "$output" "        10       11       -1 | two words
                                 400000-402000 r-xp 00000000 7 /bin/a
                                 500000-501000 r-xp 00003000 0 /b.so"
}
