# inject --jit on 100,000 generated functions. Each tool starts in a directory without their files.
bench_inject() {
	local tool times=()
	for tool in "$PERF" "$PERF_REFERENCE"; do
		mkdir -p inject
		cd inject || return
		HOME=$PWD "$PERF_REFERENCE" record -q -k mono -g jit many 100000
		times+=("$(HOME=$PWD measure 1 "$tool" inject --jit -i perf.data -o injected.data)")
		cd ..
		rm -rf inject
	done
	timings_row "inject --jit, 100,000 functions" 10x "${times[@]}"
}

bench_inject
