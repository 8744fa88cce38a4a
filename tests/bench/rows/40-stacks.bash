# Inlined calls, and what --call-graph unwind saves.

# cxx_program NAME SOURCE FLAG...
cxx_program() {
	[[ -x $1 ]] || g++ -O2 -g -o "$1" "$PROJECT/tests/workloads/stacks/$2" "${@:3}"
}

# The reference's cost for inlined calls follows the number of distinct addresses. 'containers' has
# a few hundred, which is its best case; 'patterns' has thousands, as an application does.
cxx_program containers containers.cc
cxx_program containers-fp containers.cc -fno-omit-frame-pointer
cxx_program patterns patterns.cc
recorded inlines-dwarf.data -e cpu-clock -F 4000 -m 4096 --call-graph dwarf -- ./containers 2000
recorded inlines-fp.data -e cpu-clock -F 20000 -g -- ./containers-fp 2000
recorded inlines-wide.data -e cpu-clock -F 4000 -m 4096 --call-graph dwarf -- ./patterns 18000
compare "report -s srcline" 10x report --stdio -s srcline -g none --no-children -i inlines-wide.data

# inlines_rows KIND ARGUMENT...: against the reference, and against our own time with --no-inline.
# The first run on a machine also inflates the C library's DWARF, and keeps it in the cache.
inlines_rows() {
	local job="$2, C++ with inlined calls, $1" run with=() without=() first=() theirs=()
	set -- "${@:2}" -i "inlines-$1.data"
	for ((run = 0; run < RUNS; run++)); do
		rm -rf empty-cache
		first+=("$(XDG_CACHE_HOME=$PWD/empty-cache measure 1 "$PERF" "$@")")
		with+=("$(measure 1 "$PERF" "$@")")
		without+=("$(measure 1 "$PERF" "$@" --no-inline)")
		theirs+=("$(measure 1 "$PERF_REFERENCE" "$@")")
	done
	local ours plain reference
	ours=$(median_line "${with[@]}")
	plain=$(median_line "${without[@]}")
	reference=$(median_line "${theirs[@]}")
	timings_row "$job" 15x "$ours" "$reference"
	timings_row "  with an empty cache" "" "$(median_line "${first[@]}")" "$reference"
	row "  its cost, against our --no-inline" "${ours%% *} s" "${plain%% *} s" \
		"$(ratio "${ours%% *}" "${plain%% *}")" "<= 2x"
}

for kind in dwarf fp wide; do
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
