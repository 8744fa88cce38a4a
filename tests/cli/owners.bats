# Whose load it is, in CPUs; whose the idle task is not; and who else has the id 0.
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

ID=3f2a9c81d4e5b6a7c8d9e0f1a2b3c4d5e6f708192a3b4c5d6e7f8091a2b3c4d5

# In ten seconds, alice keeps a quarter of a CPU busy, and bob one CPU for the first half.
make_shared_machine() {
	local period=period=100000000
	make-profile perf.data "$@" <<-END
		main;crawl count=50 $period ms=1000 pid=20 user=bob uid=1002 cgroup=/system.slice/docker-$ID.scope/app
		main;build count=25 $period ms=7000 pid=10 user=alice uid=1001 cgroup=/batch
		main;build count=0 pid=11 uid=1001 cgroup=/batch/low
		start;default_idle count=125 $period ms=11000 pid=0 comm=swapper cgroup=/
	END
}

@test "cpus is a row's time over the time that was observed, and the idle task keeps none busy" {
	make_shared_machine
	assert_equal "$(rows -F cpus,user)" "0.50 bob 0.25 alice 0.00 [idle]"
	assert_equal "$(rows -F +cpus -s dso)" "100.00% 0.75 [kernel.kallsyms]"
	assert_equal "$(rows -F cpus,user --time 1,6)" "1.00 bob"
	assert_equal "$(rows -F time,cpus -s time --time-quantum 6s)" "0.000000 1.00 6.000000 0.50"
	assert_contains "$(rows --children -F +cpus -s symbol --kallsyms perf.data.kallsyms)" "0.75 [k] main"
}

@test "cpus is refused where no time follows from the event" {
	make_shared_machine page-faults
	run -1 perf report --stdio -F +cpus
	assert_contains "$output" "do not tell how long a CPU was busy"
	make_shared_machine cpu-clock page-faults
	assert_contains "$(rows --group --no-skip-empty -F cpus,user)" "0.50 - bob"
}

@test "--uid, --user and --users are one option in every command" {
	make_shared_machine
	local option
	for option in --uid --user --users -u; do
		assert_equal "$(rows -F sample $option alice)" 25
		assert_equal "$(perf script -F pid $option 1002 | uniq | xargs)" 20
		for command in record top stat "sched record"; do
			# shellcheck disable=SC2086
			assert_contains "$(perf $command $option no-such-user 2>&1)" "no-such-user'"
		done
	done
}

@test "a container is chosen by what a table shows, by its id, or by its path" {
	make_shared_machine
	local option name
	for option in --cgroups --containers --container; do
		for name in "${ID:0:12}" "${ID^^}" "system.slice/docker-$ID.scope/" \
			"/sys/fs/cgroup/system.slice/docker-$ID.scope" "/system.sl...scope/app" 1; do
			assert_equal "$(rows -F sample $option "$name")" 50
		done
	done
	assert_equal "$(rows -F sample --cgroups /)" 75
	assert_contains "$(perf report --stdio --containers / 2>&1)" "no selected sample has the container '/'"
}

@test "a recording without command lines says how to get them" {
	run -1 perf report --stdio -s cmdline
	assert_contains "$output" "record with --cmdlines"
}
