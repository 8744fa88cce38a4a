#!/usr/bin/env bats
# perf top on a whole machine with two users. top.sh is what runs there.
load guest

setup_file() {
	need_program tmux
	boot_guest 2 "$(command -v tmux)" /lib/terminfo /usr/lib/locale/C.utf8
}

@test "top --uid alice shows her later process, and nothing of bob's" {
	cd "$GUEST_OUT"
	grep -q '(uid: alice, 2 CPUs)$' alice
	grep -Eq '% +alices-job +\[\.\] three_quarters' alice
	run -1 grep bobs-job alice
	assert_equal "$(<alice.status)" 143
}

@test "plain top shows the whole machine, by user and cgroup if asked" {
	cd "$GUEST_OUT"
	grep -q '(all, 2 CPUs)$' machine
	grep -Eq '% +alice +/web +alices-job' machine
	grep -Eq '% +bob +/batch +bobs-job' machine
}

@test "-G and -C narrow it" {
	cd "$GUEST_OUT"
	grep -q '(all, cgroup: batch, CPUs: 0,1)$' cgroup
	grep -q bobs-job cgroup
	run -1 grep alices-job cgroup
}

@test "the browser of plain top zooms into a user" {
	cd "$GUEST_OUT"
	grep -q bobs-job screen-all
	grep -q 'UID: alice' screen-zoomed
	grep -q alices-job screen-zoomed
	run -1 grep bobs-job screen-zoomed
}
