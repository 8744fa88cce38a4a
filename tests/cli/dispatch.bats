load ../support/common

@test "version names the release and the upstream release that it follows" {
	run -0 perf version
	[[ $output =~ ^perf\ version\ 6\.12\.0-perf-ng-[0-9.]+$ ]]
	assert_equal "$(perf --version)" "$output"
}

@test "a mistyped command gets a suggestion" {
	run -1 perf verison
	assert_contains "$output" "'verison' is not a perf-command"
	assert_contains "$output" "did you mean 'perf version'?"
}

@test "a command that only upstream has is refused by name" {
	run -1 perf c2c record
	assert_contains "$output" "'perf c2c' is not supported"
	run -129 perf script record syscall-counts
	assert_contains "$output" "'perf script record' is not supported"
}

@test "an option that only upstream has is refused in each of its spellings" {
	run -129 perf script -L
	assert_contains "$output" "option '-L': not supported"
	run -129 perf report --no-source
	assert_contains "$output" "option '--no-source': not supported"
	run -129 perf report --pretty=raw
	assert_contains "$output" "option '--pretty': not supported"
}

@test "every command answers -h" {
	for command in $(perf --list-cmds); do
		run -0 perf "$command" -h
		[[ ${lines[0]} == "usage: perf "* ]]
	done
}

@test "a mistyped option is refused by name" {
	run -129 perf version --verbsoe
	assert_contains "$output" "unknown option '--verbsoe'"
	assert_contains "$output" "did you mean '--verbose'?"
}

@test "help for a command equals its -h" {
	assert_equal "$(perf help version)" "$(perf version -h)"
	assert_equal "$(perf help --all sched map)" "$(perf sched map -h)"
}

@test "a failed write to standard output is an error" {
	run -1 bash -c 'perf version >/dev/full'
	assert_contains "$output" "cannot write to standard output: no space left on device"
}
