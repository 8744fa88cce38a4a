#!/usr/bin/env bats
load ../support/common
load ../support/symbols

setup_file() {
	build_example_programs
}

setup() {
	enter_test_directory
	cp "$BATS_FILE_TMPDIR"/{first,second,anonymous} .
	FIRST="$(build_id first) $(realpath first)"
	SECOND="$(build_id second) $(realpath second)"
}

age() {
	touch -d "$2" ".cache/perf-ng/build-id/$(build_id "$1")"
}

@test "an added binary is listed, private, and gives names after the original has gone" {
	assert_prints_nothing perf buildid-cache --list
	sweep-code perf.data 4 "$PWD/first"
	perf buildid-cache --add first
	assert_equal "$(perf buildid-cache)" "$FIRST"
	assert_equal "$(stat -c %a .cache/perf-ng)" 700
	rm first
	assert_named first_hot
}

@test "a debug file can be added for a stripped binary" {
	objcopy --only-keep-debug first symbols
	strip first
	sweep-code perf.data 4 "$PWD/first"
	perf buildid-cache -a symbols
	assert_named first_hot
}

@test "an unstripped copy replaces a stripped one, and names the stripped binary" {
	cp first whole && strip first
	sweep-code perf.data 4 "$PWD/first"
	perf buildid-cache -a first,whole
	assert_named first_hot
}

@test "entries are removed by file, by build-id, by path, or all at once" {
	perf buildid-cache -a 'first, second'
	assert_equal "$(perf buildid-cache -r first -l)" "$SECOND"
	assert_prints_nothing perf buildid-cache -r "$(build_id second | tr a-f A-F)" -l
	cp first app && perf buildid-cache -a app
	cp second app && perf buildid-cache -u app
	assert_equal "$(perf buildid-cache | grep -c '/app$')" 2
	assert_equal "$(perf buildid-cache --purge app -a first -l)" "$FIRST"
	assert_prints_nothing perf buildid-cache --purge-all -l
}

@test "pruning keeps what was used last" {
	local room=$(($(stat -c %s first) + 2000))
	perf buildid-cache -a first,second
	age second '1 day ago'
	assert_equal "$(perf buildid-cache --prune -l)" "$FIRST
$SECOND"
	assert_equal "$(perf buildid-cache --limit "$room" -l)" "$FIRST"
	age first '1 day ago'
	assert_equal "$(PERF_BUILDID_CACHE_LIMIT=$room perf buildid-cache -a second -l)" "$SECOND"
}

@test "what cannot be cached is refused with its cause" {
	run ! perf buildid-cache -a anonymous
	assert_contains "$output" "'anonymous' has no build-id"
	run ! perf buildid-cache -a /dev/null
	assert_contains "$output" "not a regular file"
	run ! perf buildid-cache -r first
	assert_contains "$output" "'first' is not in the cache"
	PERF_BUILDID_CACHE_LIMIT=1k run ! perf buildid-cache -a first
	assert_contains "$output" "larger than the whole build-id cache"
	PERF_BUILDID_CACHE_LIMIT=lots run ! perf buildid-cache -a first
	assert_contains "$output" "PERF_BUILDID_CACHE_LIMIT"
	assert_prints_nothing perf buildid-cache
}

@test "root does not write into another user's home" {
	need_root
	mkdir theirs && chown 2000007 theirs
	HOME=$PWD/theirs run ! perf buildid-cache -a first
	assert_contains "$output" "belongs to another user"
	assert_equal "$(ls -A theirs)" ""
}
