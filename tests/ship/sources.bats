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

@test "the program builds for arm64 without a warning, and there reads a recording as here" {
	local command words
	need_program aarch64-linux-gnu-gcc
	need_program qemu-aarch64
	project_make arm64
	cp "$PROJECT/tests/recordings/format-v1.data" perf.data
	for command in 'report --stdio' 'report -D' 'script' 'script --json' 'data convert --to-folded -'; do
		read -ra words <<<"$command"
		perf "${words[@]}" >native
		qemu-aarch64 -L "$PROJECT/build/arm64-root" "$PROJECT/build/arm64/perf" "${words[@]}" >emulated
		[[ -s native ]]
		cmp native emulated
	done
}
