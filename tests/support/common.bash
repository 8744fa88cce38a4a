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
STARTED=()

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

# need_paranoid LEVEL: for tests of what an ordinary user may do.
need_paranoid() {
	[[ $(</proc/sys/kernel/perf_event_paranoid) == "$1" ]] ||
		skip "needs kernel.perf_event_paranoid=$1"
}

need_x86() {
	[[ $HOSTTYPE == x86_64 ]] || skip "needs the tools of x86-64"
}

need_program() {
	command -v "$1" >/dev/null || skip "$1 is not installed"
}

# The rows of the corpus's index: path, samples, whether the reference reads it, arch, mode, traits.
corpus_index() {
	tail -n +2 "$PERF_CORPUS/INDEX.tsv" | cut -f1-6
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

# Replaces the shell, so that 'start' learns the command's own pid.
exec_as_spare_user() {
	HOME=$SPARE_HOME PATH=$SPARE_HOME:/usr/bin:/bin \
		exec setpriv --reuid "$SPARE_UID" --regid "$SPARE_UID" --clear-groups "$@"
}

as_spare_user() (
	exec_as_spare_user "$@"
)

# start COMMAND...: runs it in the background as $STARTED_PID. Call kill_started in teardown().
start() {
	"$@" 3>&- &
	STARTED_PID=$!
	STARTED+=("$STARTED_PID")
}

# adopt PID: has kill_started end a process that a started one has started.
adopt() {
	STARTED+=("$1")
}

kill_started() {
	((${#STARTED[@]} == 0)) || kill -KILL "${STARTED[@]}" 2>/dev/null || true
}

# wait_for COMMAND...: until it succeeds, for up to a minute.
wait_for() {
	local deadline=$((SECONDS + 60))
	until "$@"; do
		((SECONDS < deadline)) || fail "gave up waiting for: $*" || return
		sleep 0.02
	done
}

# make_pmu ROOT NAME FILE=TEXT...: a PMU in a made-up sysfs, for SYSFS_PATH=ROOT.
make_pmu() {
	local directory=$1/bus/event_source/devices/$2 pair
	mkdir -p "$directory/events"
	for pair in "${@:3}"; do
		echo "${pair#*=}" >"$directory/${pair%%=*}"
	done
}

# Drops comments, empty lines, and all spaces but one between words.
squeeze() {
	sed -E '/^#/d; s/[ \t]+/ /g; s/^ //; s/ $//; /^$/d'
}

fail() {
	printf '%s\n' "$@" >&2
	return 1
}

assert_equal() {
	[[ $1 == "$2" ]] || diff -u --label expected --label actual <(echo "$2") <(echo "$1") >&2
}

# assert_prints_nothing COMMAND...: and succeeds, which a crash does not.
assert_prints_nothing() {
	local printed
	printed=$("$@") || fail "$* ended with status $?" || return
	assert_equal "$printed" ""
}

assert_contains() {
	[[ $1 == *"$2"* ]] || fail "expected to find: $2" "in: $1"
}

# An empty text fails too: it is what a command that failed leaves behind.
assert_lacks() {
	[[ -n $1 ]] || fail "there is no text that could hold: $2" || return
	[[ $1 != *"$2"* ]] || fail "did not expect to find: $2" "in: $1"
}

# assert_prints_as_reference COMMAND ARGUMENT...: byte for byte, after the sed script in IGNORED. The
# reference also gets REFERENCE_OPTIONS.
assert_prints_as_reference() {
	reference "$1" "${REFERENCE_OPTIONS[@]}" "${@:2}" 2>/dev/null </dev/null | sed -E "${IGNORED:-}" >expected
	[[ -s expected ]] || fail "the reference prints nothing for: $*"
	perf "$@" >actual 2>errors </dev/null || fail "perf $* failed:" "$(<errors)"
	sed -E "${IGNORED:-}" actual | diff -u expected - >difference || fail "for: $*" "$(head -20 difference)"
}

# assert_between VALUE LEAST MOST, for decimal numbers
assert_between() {
	awk -v v="$1" -v a="$2" -v b="$3" 'BEGIN { exit !(v != "" && v + 0 >= a && v + 0 <= b) }' ||
		fail "'$1' is not between $2 and $3"
}
