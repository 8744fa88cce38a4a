# Loaded by every .bats file: load ../support/common
# Each test starts in an empty directory that is also its HOME. The perf under test comes first on
# PATH, followed by the workloads and the test tools.
bats_require_minimum_version 1.5.0

PROJECT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
PERF_BUILD=${PERF_BUILD:-$PROJECT/build/release}
PERF=$PERF_BUILD/perf
WORKLOADS=$PERF_BUILD/workloads
export PROJECT PERF WORKLOADS PATH=$PERF_BUILD:$WORKLOADS:$PERF_BUILD/tools:$PATH
export LC_ALL=C.UTF-8 TZ=UTC
unset NO_COLOR PAGER PERF_PAGER XDG_CACHE_HOME

# A file that defines its own setup() calls this first.
enter_test_directory() {
	cd "$BATS_TEST_TMPDIR" || return
	export HOME=$BATS_TEST_TMPDIR
}

setup() {
	enter_test_directory
}

need_corpus() {
	[[ -f ${PERF_CORPUS:-}/INDEX.tsv ]] || skip "PERF_CORPUS does not name the corpus of recordings"
}

need_reference() {
	[[ -x ${PERF_REFERENCE:-} ]] || skip "PERF_REFERENCE does not name upstream perf 6.12"
}

need_root() {
	((EUID == 0)) || skip "needs root"
}

need_perf_events() {
	((EUID == 0 || $(</proc/sys/kernel/perf_event_paranoid) <= 2)) ||
		skip "kernel.perf_event_paranoid forbids profiling for this user"
}

need_program() {
	command -v "$1" >/dev/null || skip "$1 is not installed"
}

reference() {
	"$PERF_REFERENCE" "$@"
}

# Picks a uid that has no passwd entry and no processes, as SPARE_UID, and moves to a directory that
# it may write to, with copies of perf and the workloads. Call remove_spare_user in teardown().
make_spare_user() {
	need_root
	SPARE_UID=$((2000000 + BASHPID))
	SPARE_HOME=$(mktemp -d /tmp/perf-ng-user.XXXXXX)
	cp "$PERF" "$WORKLOADS"/* "$SPARE_HOME"
	chown "$SPARE_UID:$SPARE_UID" "$SPARE_HOME"
	cd "$SPARE_HOME" || return
}

remove_spare_user() {
	[[ -z ${SPARE_HOME:-} ]] || rm -rf "$SPARE_HOME"
}

as_spare_user() {
	HOME=$SPARE_HOME PATH=$SPARE_HOME:/usr/bin:/bin \
		setpriv --reuid "$SPARE_UID" --regid "$SPARE_UID" --clear-groups "$@"
}

fail() {
	printf '%s\n' "$@" >&2
	return 1
}

assert_equal() {
	[[ $1 == "$2" ]] || diff -u --label expected --label actual <(echo "$2") <(echo "$1") >&2
}

assert_contains() {
	[[ $1 == *"$2"* ]] || fail "expected to find: $2" "in: $1"
}

assert_lacks() {
	[[ $1 != *"$2"* ]] || fail "did not expect to find: $2" "in: $1"
}

# assert_between VALUE LEAST MOST, for decimal numbers
assert_between() {
	awk -v v="$1" -v a="$2" -v b="$3" 'BEGIN { exit !(v != "" && v + 0 >= a && v + 0 <= b) }' ||
		fail "'$1' is not between $2 and $3"
}
