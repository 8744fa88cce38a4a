# shellcheck shell=bash
# Small programs with known function names, for the tests of symbols.

# build OUTPUT FUNCTION [GCC OPTION...]: a program that spins in FUNCTION for $1 or 60 milliseconds
build() {
	local output=$1 function=$2
	shift 2
	gcc -O1 -fno-omit-frame-pointer -I"$PROJECT" -Wl,--build-id "$@" -o "$output" -x c - <<-EOF
		#include "tests/workloads/spin.h"
		long strtol(const char *, char **, int);
		static PROFILED void $function(int time) { spin_for_ms(time); }
		int main(int argc, char **argv) { $function(argc > 1 ? strtol(argv[1], 0, 10) : 60); }
	EOF
}

# For setup_file(): 'first' and 'second' have debug information, and 'anonymous' has no build-id.
build_example_programs() {
	cd "$BATS_FILE_TMPDIR" || return
	build first first_hot -g
	build second second_hot -g
	build anonymous anonymous_hot -Wl,--build-id=none
}

build_id() {
	readelf -n "$1" 2>/dev/null | awk '/Build ID/ { print $3 }'
}

# names [SCRIPT OPTION...]: the distinct symbols of a recording, one to a line
names() {
	perf script -F ip,sym "$@" | sed -E 's/^\s*[0-9a-f]+ //' | sort -u
}

# assert_named SYMBOL [SCRIPT OPTION...]
assert_named() {
	local found
	found=$(names "${@:2}")
	grep -qxF -- "$1" <<<"$found" || fail "no symbol '$1' among:" "$found"
}

# assert_nameless REASON [OPTION...]: nothing has a name, and the report says why
assert_nameless() {
	assert_equal "$(names "${@:2}")" "[unknown]"
	assert_contains "$(perf report --stdio "${@:2}" 2>&1)" "$1"
}
