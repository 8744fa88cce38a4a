# For tests of what is installed and packaged: load ../support/ship, after common.

# Runs make in the checkout, taking the perf under test as it is.
project_make() {
	env -u MAKEFLAGS -u MAKELEVEL make -s -C "$PROJECT" -o "$PERF" BUILD="$PERF_BUILD" "$@"
}

# records_and_reports PROGRAM: the main job, in the current directory.
records_and_reports() {
	need_perf_events
	"$1" record -q -o shipped.data "$WORKLOADS/split" 100
	assert_contains "$("$1" report --stdio -i shipped.data)" three_quarters
}
