# Unwinding, inlined calls, and what --call-graph unwind saves.
need_dwarf
compare "script, DWARF stacks" 30x script --no-inline -i dwarf.data
compare "report, DWARF stacks" 30x report --stdio --no-inline -i dwarf.data

[[ -x containers ]] || g++ -O2 -g -o containers "$PROJECT/tests/workloads/stacks/containers.cc"
[[ -x containers-fp ]] || g++ -O2 -g -fno-omit-frame-pointer -o containers-fp \
	"$PROJECT/tests/workloads/stacks/containers.cc"
recorded inlines-dwarf.data -e cpu-clock -F 4000 -m 4096 --call-graph dwarf -- ./containers 2000
recorded inlines-fp.data -e cpu-clock -F 20000 -g -- ./containers-fp 2000

# inlines_rows KIND ARGUMENT...: against the reference, and against our own time with --no-inline.
inlines_rows() {
	local kind=$1 with without
	shift
	with=$(measure "$RUNS" "$PERF" "$@" -i "inlines-$kind.data")
	without=$(measure "$RUNS" "$PERF" "$@" -i "inlines-$kind.data" --no-inline)
	timings_row "$1, C++ with inlined calls, $kind" 15x "$with" \
		"$(measure "$RUNS" "$PERF_REFERENCE" "$@" -i "inlines-$kind.data")"
	row "  its cost, against our --no-inline" "${with%% *} s" "${without%% *} s" \
		"$(ratio "${with%% *}" "${without%% *}")" "<= 2x"
}

for kind in dwarf fp; do
	inlines_rows "$kind" script
	inlines_rows "$kind" report --stdio
done

# The job keeps two cores busy, and both tools sample it at 1 kHz.
unwind_rows() {
	local job ours theirs samples lost
	read -ra job <<<"$(compile_job 10)"
	"$PERF" record -q -e cpu-clock -F 1000 --call-graph unwind -o unwind.data -- "${job[@]}"
	recorded dwarf-1khz.data -e cpu-clock -F 1000 -m 4096 --call-graph dwarf -- "${job[@]}"
	ours=$(stat -c %s unwind.data)
	theirs=$(stat -c %s dwarf-1khz.data)
	row "size of an unwind file, against dwarf" "$((ours >> 10)) KB" "$((theirs >> 10)) KB" \
		"$(ratio "$theirs" "$ours")" 20x
	samples=$("$PERF" script -q -G -F tid -i unwind.data | wc -l)
	lost=$("$PERF" report --stdio -s comm -g none -i unwind.data 2>/dev/null |
		awk '/Total Lost Samples/ { print $NF }')
	row "  samples that it lost" "$lost" "" \
		"$(awk -v a="$lost" -v b="$samples" 'BEGIN { printf "%.2f%%", 100 * a / (a + b) }')" "< 1%"
}

unwind_rows
