load ../support/common

@test "script runs on every file of the corpus" {
	need_corpus
	while IFS=$'\t' read -r path samples _; do
		perf script -i "$PERF_CORPUS/$path" >out 2>err </dev/null || fail "$path" "$(<err)"
		((samples == 0)) || [[ -s out ]] || fail "$path: no output"
	done < <(corpus_index)
}

# Symbols are left out: upstream lends this machine's to a recording from another.
@test "script equals the reference on the corpus" {
	need_corpus
	need_reference
	local compared=0 options
	# The reference must not make samples of a hardware trace, which we do not decode.
	# shellcheck disable=SC2034 # read by assert_prints_as_reference
	local REFERENCE_OPTIONS=(--itrace=e --kallsyms /dev/null) IGNORED='/^ instruction trace error /d'
	while IFS=$'\t' read -r path _ readable _ _ traits; do
		[[ $readable == yes ]] || continue
		options=(--no-inline --max-stack 127 -F '-sym,-symoff')
		# The reference unwinds only its own architecture, and misses hiperf's event names.
		[[ $traits != *dwarf-stack* ]] || options+=(-G)
		[[ $path != hiperf/* ]] || options+=(-F -event)
		# Where the kernel's addresses were hidden, it gives kernel samples to a random module.
		[[ $path != simpleperf/perf@(|_with_mini_debug_info).data ]] || options+=(-F -dso)
		assert_prints_as_reference script "${options[@]}" -i "$PERF_CORPUS/$path"
		compared=$((compared + 1))
	done < <(corpus_index)
	assert_equal "$compared" 79
}

@test "branch, register, memory and side-band fields equal the reference's" {
	need_corpus
	need_reference
	while read -ra words; do
		assert_prints_as_reference script -i "$PERF_CORPUS/${words[0]}" "${words[@]:1}"
	done <<-'END'
		quipper/perf.data.branch-4.14 -F ip,brstack,dso
		quipper/perf.data.branch-4.14 -F brstacksym
		quipper/perf.data.branch_stack_spec -F brstack
		quipper/perf.data.weight_struct -F pid,tid,addr,weight,data_src,ins_lat,misc
		simpleperf/perf_with_arm_regs.data -F uregs
		simpleperf/perf_with_add_counter.data -F tid,period,event
		quipper/perf.data.ctx_switch_namespaces-4.14 -F +misc,-sym,-symoff --show-task-events --show-mmap-events --show-switch-events --show-namespace-events
		haskell-linux-perf/noargs.perf.data -F comm,tid,time --show-lost-events
		quipper/perf.data.callgraph-3.8 -F comm,ip --max-stack 3 --comms chrome
		quipper/perf.data.forkexit-3.8 -F comm,tid,cpu,time --ns --deltatime -C 1
		linuxtracepoints/perf.data -F trace:comm,trace --reltime
	END
}
