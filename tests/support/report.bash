# Helpers for the tests of report and diff.

# Runs report on what make-profile wrote to p.data.
report() {
	perf report --stdio -i p.data --kallsyms p.data.kallsyms "$@"
}

# The same without comments, empty lines, or more than one space in a row.
rows() {
	report "$@" | squeeze
}

# Takes out of a report what may differ from the reference's: the tip, the order of neighbouring rows
# that show the same weight, and what the sed script in IGNORED removes. A row stays together with its
# call graph; but each folded stack becomes a row of its own, so that their order does not count.
without_ties() {
	sed -E "${IGNORED:-}" | awk '/^# \(/ { next }
		{ sub(/\[\.\.\.\] \(inlined\)/, "[...]") } # the reference says so at random
		/^[0-9]+ / { printf "\n%09d\v%s", rank, row }
		/^#/ || /^ +[0-9]+\.[0-9][0-9]% +[^ ]/ || /^ +[0-9]+ / {
			rank += /^#/ || $1 != weight
			printf "\n%09d", rank
			weight = $1
			row = $0
		}
		{ printf "\v%s", $0 }' | sed 's/\v*$//' | LC_ALL=C sort | cut -c10- | tr '\v' '\n'
}

# assert_as_reference ARGUMENT...: both tools print the same report. The reference also gets
# REFERENCE_OPTIONS.
assert_as_reference() {
	perf report --stdio "$@" >ours 2>/dev/null </dev/null || fail "perf report $* failed"
	reference report --stdio "${REFERENCE_OPTIONS[@]}" "$@" >theirs 2>/dev/null </dev/null
	grep -q % theirs || fail "the reference shows nothing for: $*"
	diff -u <(without_ties <theirs) <(without_ties <ours) >difference ||
		fail "for: $*" "$(head -40 difference)"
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
