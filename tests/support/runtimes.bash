# For tests of Python, Java and Go: load ../support/runtimes
load ../support/record
load ../support/stacks

PROGRAMS=$PROJECT/tests/workloads/runtimes
UNWIND=(-q -e cpu-clock:u -F 1000 --call-graph unwind)

# installed VARIABLE PATH...: the programs among the paths, and those that the variable lists.
installed() {
	local more each
	read -ra more <<<"${!1:-}"
	for each in "${@:2}" "${more[@]}"; do
		[[ ! -x $each ]] || realpath "$each"
	done | awk '!seen[$0]++'
}

# Leaves the stacks of perf.data in the file 'folded', and what was said of them in 'said'.
fold() {
	stacks -f "$@" >folded 2>said
}

record() {
	perf record "${UNWIND[@]}" "$@" >/dev/null
	fold -i perf.data
}

commonest_stacks() {
	sort folded | uniq -c | sort -rn | cut -c1-400 | head -12
}

# assert_share AMONG WANTED LEAST [MOST]: in percent of the stacks that match the first pattern.
assert_share() {
	assert_between "$(percent_matching folded "$1" "$2")" "$3" "${4:-100}" ||
		fail "wanted $2 among $1 in:" "$(commonest_stacks)"
}

# assert_split PREFIX ROOT: most stacks are in heavy and light, three to one, under both and a root.
assert_split() {
	local either="(^|;)$1(heavy|light);"
	assert_share . "$either" 60
	assert_share "$either" "$1heavy;" 71 79
	assert_share "$either" "$either$1both;.*$2" 98
}

# attach SECONDS RUNNER COMMAND...: starts the command, and records it once it has used some time.
attach() {
	local runner=$2
	start "${runner/#as_/exec_as_}" "${@:3}"
	wait_for has_run "$STARTED_PID"
	"$runner" perf record "${UNWIND[@]}" -p "$STARTED_PID" -- sleep "$1"
	kill_started
	fold -i perf.data
}

has_run() {
	(($(cut -d' ' -f14 "/proc/$1/stat") >= 20))
}

# line_of FILE MARK
line_of() {
	echo "$1:$(grep -n "$2" "$PROGRAMS/$1" | cut -d: -f1)"
}

# hints_of COMMAND...: what report advises about runtimes for a flat recording of it.
hints_of() {
	perf record -q -e cpu-clock:u -F 1000 -- "$@" >/dev/null
	perf report --stdio 2>&1 >/dev/null | grep '^hint'
}

# As sstrip does, to a 64-bit file.
remove_sections() {
	dd if=/dev/zero of="$1" bs=1 seek=40 count=8 conv=notrunc status=none
	dd if=/dev/zero of="$1" bs=1 seek=60 count=4 conv=notrunc status=none
}
