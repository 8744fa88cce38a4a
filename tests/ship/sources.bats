# Whole builds, which take too long for "make test": "make distcheck" runs them.
load ../support/common
load ../support/ship

build_install_and_use() {
	env -u MAKEFLAGS -u MAKELEVEL make -s -C "$1" CFLAGS=-O0 install PREFIX="$PWD/prefix"
	rm -rf "$1"
	records_and_reports prefix/bin/perf
}

@test "the tarball builds, installs, records and reports" {
	project_make dist DIST_DIR="$PWD"
	tar xzf perf-ng-*.tar.gz
	build_install_and_use perf-ng-*/
}

@test "a clone builds, installs, records and reports" {
	git -C "$PROJECT" rev-parse 2>/dev/null || skip "this is not a git checkout"
	git clone -q --depth 1 "file://$PROJECT" clone
	build_install_and_use clone
}

@test "every source compiles for arm64 without a warning" {
	need_program aarch64-linux-gnu-gcc
	project_make arm64
	assert_contains "$(readelf -h "$PROJECT/build/arm64/perf.o")" AArch64
}
