# Whose load the idle task is not, and who else has the id 0.
load ../support/common
load ../support/exports

setup() {
	enter_test_directory
	make-profile perf.data <<-END
		start;default_idle count=90 pid=0 comm=swapper user=root uid=0 cgroup=/
		main;work count=10 pid=5 user=root uid=0 cgroup=/
	END
}

rows() {
	perf report --stdio -q -g none --no-children "$@" | squeeze | xargs
}

@test "the idle task's user, cgroup and container are [idle] in tables and filters" {
	assert_equal "$(rows -s user,cgroup,container)" "90.00% [idle] [idle] [idle] 10.00% root / /"
	assert_equal "$(rows -s uid)" "90.00% -1 10.00% 0"
	for filter in --users={root,0} --cgroups=/; do
		assert_equal "$(rows -s comm "$filter")" "10.00% app"
	done
	assert_equal "$(rows -s comm --users '[idle]')" "90.00% swapper"
}

@test "so they are in script and exports, but for script's own cgroup field" {
	assert_equal "$(perf script -F user,container,cgroup | squeeze | uniq | xargs)" "[idle] [idle] / root / /"
	assert_equal "$(perf script --json -F user,cgroup | head -1)" '{"user":"[idle]","cgroup":"[idle]"}'
	for key in user cgroup container; do
		assert_contains "$(perf data convert -q --to-folded - --group-by $key)" "[idle];"
	done
	need_pprof
	perf data convert -q --to-pprof profile
	assert_equal "$(pprof -tags profile | grep -c '90.00%): \[idle\]')" 3
}

@test "a task without an id that runs in user space is outside the pid namespace, and not idle" {
	make-profile perf.data <<-END
		default_idle count=3 pid=0 comm=renamed cgroup=/
		[lib] count=6 pid=0 cgroup=/other
		default_idle count=1 pid=0 cgroup=/
	END
	assert_equal "$(rows -s comm,cgroup,dso)" \
		"60.00% [outside] /other [unknown] 40.00% swapper [idle] [kernel.kallsyms]"
}
