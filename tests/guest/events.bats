load guest

setup_file() {
	boot_guest 2
}

# columns FILE FIELDS: some columns of stat's CSV, on one line.
columns() {
	grep -v '^status 0' "$GUEST_OUT/$1" | cut -d, -f"$2" | xargs
}

says() {
	assert_contains "$(<"$GUEST_OUT/$1")" "$2"
}

@test "-a, -A and -C count on the right CPUs" {
	assert_equal "$(columns cpus 1,2)" "CPU0,100 CPU1,30"
	assert_equal "$(columns one-cpu 1)" 30
}

@test "counts are summed by core, socket and node" {
	assert_equal "$(columns core 1-3)" "S0-D0-C0,1,100 S0-D0-C1,1,30"
	assert_equal "$(columns socket 1-3)" "S0,2,130"
	assert_equal "$(columns node 1-3)" "N0,2,130"
	says table "#           time socket cpus             counts unit events"
	grep -qE '^ +[0-9]+\.[0-9]{9} S0        2 +[0-9.]+ msec cpu-clock ' "$GUEST_OUT/table"
}

@test "uncore units count on their cpumask, and are merged" {
	assert_equal "$(columns uncore 1)" 60
	assert_equal "$(columns unmerged 1)" "30 30 130"
}

@test "-G and --for-each-cgroup count each cgroup's own" {
	assert_equal "$(columns cgroup 1,4)" "44,/sys/fs/cgroup/db 77,"
	assert_equal "$(columns each-cgroup 1,4 | xargs -n1 | sort | xargs)" "11,web1 22,web2 44,db"
	says no-controller "has no perf_event controller"
}

@test "root has every ability but the PMU" {
	assert_equal "$(awk '/Unavailable|FAILED/ { print $2 }' "$GUEST_OUT/root")" hardware
	says root "this virtual machine has no hardware counters"
	says root "status 0"
}

@test "each level of perf_event_paranoid is explained" {
	assert_equal "$(grep -c ': Ok' "$GUEST_OUT"/paranoid{3,2,0} -h | xargs)" "0 1 3"
	assert_equal "$(grep -o 'paranoid=.' "$GUEST_OUT/paranoid3" | xargs)" "paranoid=2 paranoid=1 paranoid=0"
}

@test "kptr_restrict, the locked-memory limit and tracefs are told apart" {
	says kptr "kernel.kptr_restrict is 2"
	says locked "the locked-memory limit allows 72 KiB"
	says unreadable "cannot read tracefs"
	says unmounted "tracefs is not mounted"
	says mounted "status 0"
}
