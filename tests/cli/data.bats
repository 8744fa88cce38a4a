load ../support/common
load ../support/exports

convert() {
	perf data convert -q --kallsyms perf.data.kallsyms "$@"
}

# The number of samples that upstream finds in a file.
upstream_samples() {
	"$1" script -f -i "$2" -F tid -G 2>upstream.log | grep -c '^ *-\?[0-9]'
}

@test "folded stacks are weighted by period, merged and sorted" {
	make_known_stacks
	assert_equal "$(convert --to-folded -)" "batch;[JIT] tid 20 50000000
batch;[lib.so];main 100000000
batch;main;$HOSTILE 250000000
server;main;parse;parse 100000000
server;main;serve 200000000
server;main;serve;parse 300000000"
}

@test "folded stacks take an event, a grouping and filters" {
	make_known_stacks
	assert_equal "$(convert --to-folded - -e page-faults --group-by none)" "main;touch 7"
	assert_equal "$(convert --to-folded - --group-by user --pid 11)" "alice;main;parse;parse 100000000"
	assert_equal "$(convert --to-folded - --group-by cgroup --time 1.0,1.2)" \
		"/web;main;serve;parse 300000000"
}

@test "a name cannot split a folded line" {
	printf 'main comm=a;b\033c period=5\n' | make-profile perf.data
	assert_equal "$(convert --to-folded -)" 'a:b\x1bc;main 5'
}

@test "pprof finds the samples, labels and mappings" {
	need_pprof
	make_known_stacks
	convert --to-pprof cpu.pb.gz
	assert_equal "$(stat -c %a cpu.pb.gz)" 600
	run -0 pprof -top -unit ms cpu.pb.gz
	assert_contains "$output" "Type: cpu"
	assert_equal "$(awk '$1 ~ /ms$/ { print $1, $4, $6 }' <<<"$output")" "400ms 400ms parse
250ms 250ms $HOSTILE
200ms 500ms serve
100ms 950ms main
50ms 50ms [perf-20.map]"
	run -0 pprof -raw cpu.pb.gz
	assert_contains "$output" "samples/count cpu/nanoseconds"
	assert_contains "$output" "cgroup:[/web] comm:[server] container:[/web] pid:[11] user:[alice]"
	assert_contains "$output" "/missing/lib.so 61207477656e74792d62797465206e756d626572"
}

@test "a failed export leaves the earlier file whole, and nothing else behind" {
	[[ ${PERF_SANITIZE:-} != thread ]] || trap '' XFSZ # it writes a file before main() begins
	make_known_stacks
	mkdir out
	echo earlier >out/file
	ln -s file out/link
	for format in --to-folded --to-pprof; do
		for name in out/file out/link; do
			run -1 convert "$format" "$name" --comms nobody
			run -1 bash -c "ulimit -f 0; perf data convert $format $name"
			assert_contains "$output" "file too large"
		done
	done
	run -1 bash -c "ulimit -f 0; perf data convert --to-trace out/file"
	run -1 bash -c "ulimit -f 1; perf data repair -o out/file"
	assert_equal "$(cat out/*)" $'earlier\nearlier'
	run -1 convert --to-folded /dev/full
	assert_contains "$output" "no space left on device"
}

@test "mistakes on the command line are named" {
	make_known_stacks
	run -129 perf data
	run -1 perf data covert
	assert_contains "$output" "did you mean 'perf data convert'?"
	run -129 convert --to-folded a --to-pprof b
	run -129 convert --to-trace a --group-by user
	run -129 convert --to-json a --group-by user
	run -1 perf data repair -o perf.data
	assert_contains "$output" "is the recording that is being read"
}

@test "repair keeps every complete record of a copy that is cut anywhere" {
	make_known_stacks
	local start size
	start=$(perf report --header-only | awk '/data offset/ { print $NF }')
	for size in 900 5003 11000; do
		head -c $((start + size)) perf.data >cut.data
		run -0 perf data repair -i cut.data
		assert_contains "$output" "no complete record"
		perf script -q -i cut.data -F tid,time,ip >expected
		perf script -i cut.data.repaired -F tid,time,ip >actual 2>warnings
		[[ -s expected ]]
		cmp expected actual
		run -1 grep unfinished warnings
	done
}

@test "a file that shrinks under a repair is an error, not damage to leave out" {
	echo 'main;leaf count=400000' | make-profile perf.data
	perf data repair -o - 2>errors | {
		head -c 1
		truncate -s 5000 perf.data
		cat
	} >/dev/null
	assert_equal "${PIPESTATUS[0]}" 1
	assert_contains "$(<errors)" "error: 'perf.data' shrank while it was being read"
}

@test "damage stops an export, and repair saves what comes before it" {
	make_known_stacks
	local offset
	offset=$(perf report -D | awk '/PERF_RECORD_SAMPLE/ && ++n == 41 { print $3 }')
	printf '\0\0' | dd of=perf.data bs=1 seek=$((offset + 6)) conv=notrunc status=none
	run -1 convert --to-folded folded
	assert_contains "$output" "damaged at offset $offset"
	assert_contains "$output" "perf data repair"
	[[ ! -e folded ]]
	run -0 perf data repair -o whole.data
	assert_contains "$output" "damaged at offset $offset"
	assert_contains "$output" "wrote 40 samples to 'whole.data'"
	assert_equal "$(convert -i whole.data --to-folded -)" "server;main;serve 100000000
server;main;serve;parse 300000000"
}

@test "upstream reads repaired copies of files that it refuses" {
	need_corpus
	need_reference
	local path samples
	head -c 300000 "$PERF_CORPUS/quipper/perf.data.callgraph-3.8" >cut.data
	samples=$(perf script -q -i cut.data -F tid -G | wc -l)
	((samples > 0))
	perf data repair -q -i cut.data
	assert_equal "$(upstream_samples reference cut.data.repaired)" "$samples"
	assert_equal "$(perf data repair -q -i cut.data -o - | upstream_samples reference -)" "$samples"
	for path in linux-perf-data/{fibo.compressed2.pipe,sleep.compressed2}.data \
		simpleperf/perf_{for_build_id_check,with_trace_offcpu}.data; do
		samples=$(awk -v path="$path" '$1 == path { print $2 }' "$PERF_CORPUS/INDEX.tsv")
		perf data repair -q -f -i "$PERF_CORPUS/$path" -o copy.data
		assert_equal "$path $(upstream_samples reference copy.data)" "$path $samples"
	done
}
