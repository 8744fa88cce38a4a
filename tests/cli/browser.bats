#!/usr/bin/env bats
# The browser on made-up recordings, in a real terminal.
load ../support/screen

teardown() {
	kill_started
	close_terminal
}

# browse COLUMNS ROWS [OPTIONS]: on the profile that was made last.
browse() {
	open_terminal "$1" "$2" "${ENVIRONMENT:-} perf report --kallsyms perf.data.kallsyms ${3:-}"
}

make_machine() {
	make-profile perf.data <<-EOF
		main;parse;read count=40 comm=db pid=10 uid=1001 user=alice cgroup=/db
		main;serve;read count=20 comm=web pid=20 uid=1002 user=bob cgroup=/web
		main;serve count=30 comm=web pid=20 uid=1002 user=bob cgroup=/web
		main;parse count=10 comm=db pid=10 tid=11 uid=1001 user=alice cgroup=/db
	EOF
}

make_list() {
	for i in {1..60}; do echo "function_$i count=$((61 - i))"; done | make-profile perf.data
}

# use_mouse BUTTON ROW: in the encoding that the browser asked for. 0 is the left button, 65 the wheel.
use_mouse() {
	if [[ $(private_tmux display-message -p '#{mouse_sgr_flag}') == 1 ]]; then
		press -l $'\e'"[<$1;1;$2M"
	else
		press -H 1b 5b 4d "$(printf %x $((32 + $1)))" 21 "$(printf %x $((32 + $2)))"
	fi
}

@test "a terminal gets the browser, with a title, bars, and the selected row on the status line" {
	make_machine
	browse 100 12 --no-children
	see "^ perf report +Samples: 100 of event 'cpu-clock'" \
		'Overhead +Command +Shared Object +Symbol' \
		'^▸ +40.00% █{12} +db +\[kernel.kallsyms\] +\[k\] read$' \
		'^▸ +20.00% █{6} +web .* read$' '^ db  \[kernel.kallsyms\]  \[k\] read$' 'q quit'
	press '?'
	see 'Keys' 'show only the rows that hold a text' '!freeze'
	press q q
	see_ended 0
}

@test "arrows, j and k, paging, the wheel and a click move the cursor" {
	make_list
	browse 80 13 '-s symbol'
	see '^ \[k\] function_1$'
	press Down j j k
	see '^ \[k\] function_3$'
	press PageDown
	see '^ \[k\] function_12$' '!function_9$'
	press End Up
	see '^ \[k\] function_59$'
	press Home
	use_mouse 65 5
	see '^ \[k\] function_4$' '!function_3$'
	use_mouse 0 6
	see '^ \[k\] function_7$'
}

@test "a search narrows the rows as it is typed, in any letter case" {
	make_list
	browse 80 20
	see function_1
	press / ION_5
	see 'Search: ION_5' function_5 function_59 '!function_1'
	press 5 Enter
	see '^ app .*function_55$' '!function_59'
	press Escape
	see function_59 '!Search'
}

@test "call graphs open and close, as callers or callees, by self or children" {
	make_machine
	browse 100 24 '-s symbol'
	see 'Children +Self' '^▸ +100.00% █+ +0.00% +\[k\] main' 'Graph: callees'
	press +
	see '50.00% .*├─▸ parse' '50.00% .*└─▸ serve'
	press e
	see '40.00% .*│ └─  read' '20.00% .*  └─  read'
	press C c Down +
	see 'Graph: callers' '^▾ +60.00% .* read' '40.00% .*├─▸ parse' '20.00% .*└─▸ serve'
	press S E
	see Overhead '!Children' '^▾ +30.00% .* serve' '^▾ +10.00% .* parse'
}

@test "it zooms into and out of a user, a cgroup, a thread and a DSO" {
	make_machine
	browse 120 16 '-s symbol --no-children'
	see '60.00% .* read'
	press u
	see 'Zoom into' '40.00% +alice' '20.00% +bob'
	press Enter
	see 'UID: alice' '\(50.0% of all\)' '40.00% .* read' '10.00% .* parse' '!serve'
	press Down t d
	see 'UID: alice +Thread: db \(11\) +DSO: \[kernel.kallsyms\]' '! read'
	press u Escape t
	see '60.00% .* read' '!UID|Thread|DSO:'
	press Home Down g %
	see 'Cgroup: /web' '60.00% .* serve' '40.00% .* read'
}

@test "the sort keys change without a restart, and a wrong one changes nothing" {
	make_machine
	browse 100 12 --no-children
	see Symbol
	press s 'user, cgroup' Enter
	see 'Overhead +User +Cgroup' '50.00% .*alice +/db' '50.00% .*bob +/web'
	press s simbol Enter
	see "unknown key 'simbol': did you mean 'symbol'" 'alice +/db'
	press H +
	see 'User / Cgroup' '▾ alice' '  ▸ /db' '!/web'
}

@test "Tab switches between events, and the title names the filters" {
	printf 'one count=3 event=0\ntwo count=5 event=1\n' | make-profile perf.data faults switches
	browse 100 10 '--comms app'
	see "Samples: 3 of event 'faults' \(1 of 2\) +Command: app" one
	press Tab
	see "Samples: 5 of event 'switches' \(2 of 2\)" two '!one'
}

@test "a long name loses its middle, wide characters line up, and control characters stay text" {
	local long
	long=head$(printf '_middle%.0s' {1..12})_tail
	printf '%s count=3 comm=日本語\nshort count=2 comm=abcdef\nother comm=a\e[2Jb\n' "$long" |
		make-profile perf.data
	browse 60 12 '-s comm,symbol'
	see '日本語     \[k\] head_mid.*….*dle_tail$' 'abcdef     \[k\] short' 'a\\x1b\[2Jb'
	assert_contains "$(tail -2 <<<"$SCREEN" | tr -d ' \n')" "$long"
}

@test "it needs neither colour nor UTF-8" {
	make_machine
	ENVIRONMENT='env LC_ALL=C TERM=vt100' browse 100 24 '-s symbol'
	see '^\+ +100.00% #+ '
	press +
	see '\|-\+ parse' '`-\+ serve'
	close_terminal
	ENVIRONMENT='env NO_COLOR=1' browse 100 24
	see main
	[[ ! $(private_tmux capture-pane -p -e) =~ $'\e'\[([0-9]+\;)*[34][0-8] ]]
	close_terminal
	ENVIRONMENT='env TERM=dumb PAGER=cat' browse 100 90
	see '^# Samples: 100' 'ended with 0'
}

@test "it survives any size of window" {
	make_machine
	browse 100 20
	see main
	for size in 1x1 2x30 200x2 9x3 20x5; do
		private_tmux resize-window -x "${size%x*}" -y "${size#*x}"
		press E '?' End q u / x BSpace Enter C-l
		sleep 0.05
	done
	private_tmux resize-window -x 90 -y 40
	press Escape
	see '^ perf report' 'q quit'
	assert_equal "$(tail -1 <<<"$SCREEN" | cut -c1-7)" ' ? help'
}

@test "the terminal is restored whatever signal ends the browser" {
	make_machine
	for signal in INT:0 TERM:143 HUP:129 QUIT:131 USR1:138 ABRT:134; do
		browse 80 10
		see 'q quit'
		kill "-${signal%:*}" "$(<pid)"
		see_ended "${signal#*:}"
		close_terminal
	done
}

@test "the browser ends when its terminal goes away" {
	make_machine
	# With SIGHUP ignored, it has to notice by itself. A leak check would outlast the terminal.
	ENVIRONMENT='env --ignore-signal=HUP ASAN_OPTIONS=detect_leaks=0' browse 80 10
	see 'q quit'
	STARTED+=("$(<pid)")
	private_tmux kill-server
	rm -f tmux
	has_ended() { [[ ! -e /proc/$(<pid)/exe ]]; }
	wait_for has_ended
	STARTED=()
}

@test "a warning is shown in the browser, and printed when it ends" {
	make_machine
	browse 100 14 '--comms db,nobody'
	see '1 warning: press w' '^ warning: .*nobody'
	press w
	see '│ warning: .*nobody' '!press w'
	press q q
	see_ended 0
	see '^warning: .*nobody'
}

@test "--tui without a terminal is refused" {
	make_machine
	run -1 perf report --tui
	assert_contains "$output" "--tui needs a terminal"
}

@test "on a terminal, a long path loses its middle and leaves room for the other columns" {
	local path
	path=/kubepods$(printf '/%s' {a..z}-long-name)/end
	make-profile long.data <<<"work cgroup=$path comm=after"
	open_terminal 80 24 "perf --no-pager report --stdio -i long.data -s cgroup,comm"
	see '^ +100.00%  /kubepods/a-long[^ ]+\.\.\.[^ ]+/end +after'
	assert_contains "$(perf report --stdio -i long.data -s cgroup,comm)" "$path  after"
}

@test "F keeps the stacks through a function, I drops them, and Esc undoes either" {
	make_machine
	browse 100 14 "-s sym"
	press / serve Enter F Escape
	see "Focus: serve +\(50.0% of all\)" "20.00% .* read" '!parse'
	press Escape / read Enter I Escape
	see "Ignored: read +\(40.0% of all\)" "10.00% .* parse" '!Focus'
	press Escape
	see "60.00% .* read" '!Ignored'
}

@test "the browser opens where the work fans out, below the frames of start-up" {
	for i in {1..20}; do echo "_start;libc_start;libc_call;main;work_$i"; done | make-profile perf.data
	browse 100 12 "-s sym"
	see "100.00% .* main" "work_" '!_start' '!libc_'
	press Home
	see " _start"
}
