load ../support/screen
load ../support/ship

setup() {
	enter_test_directory
	need_program lowdown
}

teardown() {
	close_terminal
}

# complete_in_bash LINE: what bash offers for the last word, which it breaks at a colon or an equals sign.
complete_in_bash() {
	COMP_LINE=$1 COMP_POINT=${#1} bash -c '. "$0"; _perf_ng perf "$1"; echo "${COMPREPLY[*]}"' \
		"$PROJECT/packaging/completion.bash" "${1##*[ :=]}"
}

@test "make install gives a working perf with its manual, and uninstall takes all of it away" {
	need_program man
	local page root="$PWD/staged here"
	project_make install DESTDIR="$root" PREFIX=/opt/perf
	records_and_reports "$root/opt/perf/bin/perf"
	for page in "$PROJECT"/Documentation/perf{,-*}.md; do
		grep -qx NAME "$root/opt/perf/share/man/man1/$(basename "$page" .md).1"
	done
	assert_contains "$(man -M "$root/opt/perf/share/man" perf-stat)" "--for-each-cgroup"
	assert_contains "$(man -M "$root/opt/perf/share/man" perf-test)" "perf_event_open(2)"
	assert_contains "$(man -M "$root/opt/perf/share/man" perf-browser)" "perf-top(1)"
	project_make uninstall DESTDIR="$root" PREFIX=/opt/perf
	assert_equal "$(find "$root" ! -type d)" ""
}

@test "the systemd unit is installed but not enabled, and systemd and the recorder accept it" {
	need_program systemd-analyze
	local unit=$PWD/opt/lib/systemd/system/perf-ng.service command
	project_make install PREFIX="$PWD/opt"
	run -0 env MANPATH="$PWD/opt/share/man" systemd-analyze verify "$unit"
	assert_equal "$output" ""
	assert_equal "$(find opt -name '*.wants')" ""
	read -ra command <<<"$(sed -n '/^ExecStart=/ { s///; N; s/\\\n//; p }' "$unit")"
	assert_equal "${command[0]}" "$PWD/opt/bin/perf"
	((EUID != 0)) || "${command[@]}" --dry-run
}

@test "the Debian package works under both names, and has no file that linux-perf has" {
	need_program dpkg-shlibdeps
	[[ -z ${PERF_SANITIZE:-} ]] || skip "a sanitized build is not packaged"
	project_make deb DIST_DIR="$PWD"
	dpkg-deb -x perf-ng_*.deb root
	assert_contains "$(dpkg-deb -f perf-ng_*.deb Depends)" libpfm4
	records_and_reports root/usr/bin/perf-ng
	root/usr/lib/perf-ng/perf test symbols
	assert_equal "$(find root ! -type d | grep -v perf-ng)" ""
	assert_contains "$(zcat root/usr/share/man/man1/perf-ng-stat.1.gz)" "perf-ng-events(7)"
	assert_contains "$(zcat root/usr/share/man/man1/perf-ng-stat.1.gz)" "perf-ng stat -u alice"
	assert_contains "$(zcat root/usr/share/man/man1/perf-ng-test.1.gz)" 'Upstream'\''s \fBperf test'
	assert_contains "$(<root/usr/share/bash-completion/completions/perf-ng)" "-F _perf_ng perf-ng"
}

@test "the tarball holds every file of the repository" {
	git -C "$PROJECT" rev-parse 2>/dev/null || skip "this is not a git checkout"
	project_make dist DIST_DIR="$PWD"
	assert_equal "$(git -C "$PROJECT" ls-files | grep -vxFf <(tar tzf perf-ng-*.tar.gz | cut -d/ -f2-))" ""
}

@test "bash completes commands, options, events and users" {
	assert_equal "$(complete_in_bash 'perf --no-pager sta')" stat
	assert_equal "$(complete_in_bash 'perf stat -a --per-s')" --per-socket
	assert_equal "$(complete_in_bash 'perf sched -i file ma')" map
	assert_equal "$(complete_in_bash 'perf sched map --color-p')" --color-pids
	assert_equal "$(complete_in_bash 'perf record -e cs,task-')" cs,task-clock
	assert_equal "$(complete_in_bash 'perf record -u roo')" root
	assert_equal "$(complete_in_bash 'perf report -i ')" ""
	assert_equal "$(complete_in_bash 'perf --no-p')" --no-pager
	assert_equal "$(complete_in_bash 'perf record --event=task-')" task-clock
	assert_equal "$(complete_in_bash 'perf top --uid=roo')" root
	assert_equal "$(complete_in_bash 'perf record -g -- make-prof')" make-profile
	assert_equal "$(complete_in_bash 'perf record -- make --a')" ""
	((EUID != 0)) || assert_equal "$(complete_in_bash 'perf stat -e sched:sched_swi')" sched_switch
}

@test "zsh completes commands, options and events" {
	need_program zsh
	cp "$PROJECT/packaging/completion.zsh" _perf
	echo 'fpath[1,0]=(~); autoload compinit; compinit -uD; PS1="ready "' >.zshrc
	# zsh passes over a directory of PATH that has ".." in it.
	PATH=$(realpath "$PERF_BUILD"):$(realpath "$PERF_BUILD/tools"):$PATH open_terminal 200 24 'zsh -d'
	see ready
	press 'perf sch' Tab 'rec' Tab '--all-cp' Tab '-e cs,task-' Tab '--event=task-' Tab '-- make-prof' Tab
	see "perf sched record --all-cpus -e cs,task-clock --event=task-clock -- make-profile"
}
