# perf report prints what the reference prints, on every file of the corpus that the reference reads.
load ../support/common
load ../support/report

setup() {
	enter_test_directory
	need_corpus
	need_reference
	# No tool may find symbols, least of all this machine's. The reference must not make samples of
	# a hardware trace, which we do not decode.
	mkdir nothing
	OPTIONS=(-n --symfs nothing --no-inline)
	# shellcheck disable=SC2034 # read by assert_as_reference
	REFERENCE_OPTIONS=(--itrace=e)
}

# corpus_files TRAIT: the files with samples whose traits hold this text.
corpus_files() {
	corpus_index | awk -F '\t' -v trait="$1" '$2 > 0 && $3 == "yes" && index($6 " ", trait) { print $1 }'
}

# assert_file_as_reference FILE OPTION...: but for what the reference gets wrong in that file.
assert_file_as_reference() {
	local options=("${OPTIONS[@]}" "${@:2}") IGNORED=${IGNORED:-}
	# Its total leaves out the overflows of rings.
	IGNORED+=$'\n/Total Lost Samples/d'
	case $1 in
	hiperf/*) # It misses the names of the events.
		IGNORED+=$'\n'"s/ of event .*//" ;;
	simpleperf/perf_with_add_counter.data | simpleperf/perf_with_two_event_types.data | \
		simpleperf/perf_with_multiple_pids_and_tids.data) # It cuts a name to the length of a later one.
		options+=(-w "0,0,10") ;;
	simpleperf/perf.data) # The kernel's addresses were hidden, and it gives them to a random module.
		options+=(-s "comm,sym") ;;
	lnt/fib-aarch64.perf_data) # It lends a thread's first name to the samples from before that name.
		options+=(-s "dso,sym") ;;
	esac
	assert_as_reference -i "$PERF_CORPUS/$1" "${options[@]}"
}

@test "each file by command, object and address" {
	local file compared=0
	for file in $(corpus_files ' '); do
		assert_file_as_reference "$file" --no-branch-stack --no-children -g none
		((++compared))
	done
	assert_equal "$compared" 79
}

# A caller without a symbol is its offset in the object here, and its address in the process there,
# so the stacks are compared by their shapes and counts. Copies of stacks are left to stacks.bats:
# without the binaries, the reference gives up on them.
@test "each file's callchains, and the children's shares of each object" {
	local file compared=0
	for file in $(corpus_files callchain | grep -vxFf <(corpus_files dwarf-stack)); do
		assert_file_as_reference "$file" --no-branch-stack --children -s comm,dso -g none
		IGNORED='s/0x[0-9a-f]+/ADDRESS/g' assert_file_as_reference "$file" --no-branch-stack \
			--no-children -s pid,dso -g folded,0,count --max-stack 127
		((++compared))
	done
	assert_equal "$compared" 7
}

# The widths are forced, since the reference does not measure the objects of branches.
@test "each file's branches, by source and target" {
	local file compared=0
	for file in $(corpus_files branch-stack); do
		assert_file_as_reference "$file" -s comm,dso_from,dso_to,mispredict,in_tx,abort -w 0,0,16,40,40
		((++compared))
	done
	assert_equal "$compared" 9
	assert_file_as_reference quipper/perf.data.raw_callgraph_branch-3.4 -s comm,cycles
}
