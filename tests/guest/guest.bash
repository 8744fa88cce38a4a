# For tests that observe a whole machine or change a sysctl. NAME.bats calls boot_guest in its
# setup_file(), which runs NAME.sh in the guest once; the tests then look at $GUEST_OUT.
load ../support/common

GUEST_OUT=$BATS_FILE_TMPDIR/out

guest_obstacle() {
	if [[ -n ${PERF_SANITIZE:-} ]]; then
		echo "the sanitizers are too slow under emulation"
	elif [[ $(uname -m) != x86_64 ]] || ! command -v qemu-system-x86_64 >/dev/null; then
		echo "needs x86-64 and QEMU"
	fi
}

# boot_guest CPUS [FILE...]: the guest also has perf, the workloads and, if there is one, 'reference'.
boot_guest() {
	local cpus=$1 files=("$PERF" "$WORKLOADS"/*) status=0
	shift
	GUEST_OBSTACLE=$(guest_obstacle)
	export GUEST_OBSTACLE
	[[ -z $GUEST_OBSTACLE ]] || return 0
	if [[ -x ${PERF_REFERENCE:-} ]]; then
		ln -s "$PERF_REFERENCE" "$BATS_FILE_TMPDIR/reference"
		files+=("$BATS_FILE_TMPDIR/reference")
	fi
	"$BATS_TEST_DIRNAME/boot" "$cpus" "${BATS_TEST_FILENAME%.bats}.sh" "$GUEST_OUT" \
		"${files[@]}" "$@" || status=$?
	if ((status == 77)); then
		GUEST_OBSTACLE="apt offers no kernel for the guest"
		return 0
	fi
	[[ $status == 0 && $(<"$GUEST_OUT/status") == 0 ]] ||
		fail "the guest's job failed:" "$(cat "$GUEST_OUT/log")"
}

setup() {
	[[ -z $GUEST_OBSTACLE ]] || skip "$GUEST_OBSTACLE"
	enter_test_directory
}
