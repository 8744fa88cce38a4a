# Helpers for the tests of report and diff.

# Runs report on what make-profile wrote to p.data.
report() {
	perf report --stdio -i p.data --kallsyms p.data.kallsyms "$@"
}

# The same without comments, empty lines, or more than one space in a row.
rows() {
	report "$@" | squeeze
}

# Takes out of a report what may differ from the reference's: the tip and the order of rows. Each
# row stays together with its call graph, and with its event.
without_order() {
	awk '/^# \(/ { next }
		{ sub(/\[\.\.\.\] \(inlined\)/, "[...]") } # the reference says so at random
		/^#/ { events += /Samples:/ }
		/^#/ || /^ +[0-9]+\.[0-9][0-9]% +[^ ]/ || /^ +[0-9]+ / { printf "\n%d", events }
		{ printf "\v%s", $0 }' | sed 's/\v*$//' | LC_ALL=C sort
}

# assert_as_reference ARGUMENT...: both tools print the same report.
assert_as_reference() {
	local ours theirs
	ours=$(perf report --stdio "$@" 2>/dev/null </dev/null) || fail "perf report $* failed"
	theirs=$(reference report --stdio "$@" 2>/dev/null </dev/null)
	[[ $theirs == *%* ]] || fail "the reference shows nothing for: $*"
	assert_equal "$(without_order <<<"$ours" | tr '\v' '\n')" \
		"$(without_order <<<"$theirs" | tr '\v' '\n')" || fail "for: $*"
}

# random_profile SEED STACKS [FUNCTIONS [DEPTH [EVENTS]]]: a description for make-profile, with
# recursion, stacks that end inside others, and no two weights alike.
random_profile() {
	awk -v seed="$1" -v stacks="$2" -v functions="${3:-6}" -v depth="${4:-6}" -v events="${5:-1}" '
	BEGIN {
		srand(seed)
		for (i = 0; i < stacks; i++) {
			stack = rand() < 0.9 ? "main" : "start_thread"
			for (left = int(rand() * depth); left > 0; left--)
				stack = stack ";fn" int(rand() * rand() * functions)
			task = int(rand() * 3)
			printf "%s count=%d period=%d comm=worker-%d pid=100 tid=%d cpu=%d ms=%d event=%d\n",
				stack, 1 + rand() * 3, 1 + rand() ^ 4 * 1e7, task / 2, 100 + task,
				rand() * 4, 1000 + i * 7, rand() * events
		}
	}'
}
