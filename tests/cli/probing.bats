# What other programs ask perf before they use it, and its settings.
load ../support/common

@test "features are listed and checked as upstream's are" {
	run -0 perf version --build-options
	assert_contains "$output" $'\n                  zstd: [ on  ]  # HAVE_ZSTD_SUPPORT'
	assert_contains "$output" 'libpython: [ OFF ]'
	run -0 perf check feature DWARF,HAVE_LIBELF_SUPPORT
	run -1 perf check feature -q 'dwarf, libperl'
	assert_equal "$output" ""
	run -1 perf check feature nothing
	assert_contains "$output" "'nothing' is none of the features"
	need_reference
	assert_equal "$(perf version --build-options | sed '1d; s/\[.*\]//')" \
		"$(reference version --build-options | sed '1d; s/\[.*\]//')"
}

@test "the messages that clients match are upstream's" {
	run ! perf nothing
	assert_contains "$output" "'nothing' is not a perf-command"
	echo main | make-profile perf.data
	run ! perf script -F pid,event,addr,ip
	assert_contains "$output" \
		"Samples for 'cpu-clock' event do not have ADDR attribute set. Cannot print 'addr' field."
}

@test "settings apply through the options, which win, and those without effect are marked" {
	printf '%s\n' 'main;work count=3' main | make-profile perf.data
	printf '\xef\xbb\xbf# mine\r\n[Report]\r\n  children = No ; terse\r\n sort_order="comm, symbol"\r\n[colors]\r\ntop = red\r\n' >.perfconfig
	run -0 perf report --stdio -q -g none --kallsyms perf.data.kallsyms
	assert_equal "$(squeeze <<<"$output")" $'75.00% app [k] work\n25.00% app [k] main'
	run -0 perf report --stdio -q -g none --kallsyms perf.data.kallsyms --children -s sym
	assert_equal "$(squeeze <<<"$output")" $'100.00% 25.00% [k] main\n75.00% 75.00% [k] work'
	assert_equal "$(perf config --user)" \
		$'report.children=No\nreport.sort_order=comm, symbol\ncolors.top=red  # no effect in perf-ng'
	perf config report.children=yes
	assert_equal "$(perf config report.children)" report.children=yes
	echo '[report] children = no' >.perfconfig
	assert_equal "$(perf config --user)" report.children=no
}

@test "a wrong setting names its key, and a wrong file its line" {
	echo main | make-profile perf.data
	printf '[report]\nchildren = maybe\n' >.perfconfig
	run ! perf report --stdio
	assert_contains "$output" report.children
	printf '[report]\nchildren = no\n[oops\n' >.perfconfig
	run ! perf config
	assert_contains "$output" "line 3"
}

@test "root ignores the settings of another user" {
	need_root
	printf '[report]\nchildren = no\n' >.perfconfig
	chown 2000000 .perfconfig
	run --separate-stderr -0 perf config --user
	assert_equal "$output" ""
	# shellcheck disable=SC2154 # set by run
	assert_contains "$stderr" .perfconfig
}
