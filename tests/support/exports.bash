# Recordings with known stacks, for the tests of exports: load ../support/exports

# A function's name that would end the page's script, were it not escaped.
HOSTILE='</script><b>'

# One second of cpu-clock in perf.data, of which "parse" has 40%, and 7 page faults.
make_known_stacks() {
	local server='comm=server uid=1001 user=alice cgroup=/web period=10000000'
	local batch='comm=batch pid=20 uid=1002 cgroup=/jobs'
	make-profile perf.data cpu-clock page-faults:u <<-EOF
		main;serve;parse count=30 pid=10 $server ms=1000
		main;serve count=20 pid=10 $server ms=1300
		main;parse;parse count=10 pid=11 $server
		main;$HOSTILE count=25 $batch period=10000000
		[lib];main count=5 $batch period=10000000
		[lib];main count=5 $batch period=10000000
		[jit] count=5 $batch period=10000000
		main;touch count=7 $batch period=1 event=1
	EOF
}

# From before.data to perf.data, "grows" doubles, "goes" ends, and "stays" varies by chance.
make_changed_stacks() {
	local functions='main;grows;grows.constprop.0;stays;goes count=0'
	make-profile before.data <<-EOF
		$functions
		main;grows count=400 period=1000000
		main;stays count=400 period=1000000
		main;goes count=200 period=1000000
	EOF
	make-profile perf.data <<-EOF
		$functions pid=20
		main;grows.constprop.0 count=800 period=1000000 pid=20
		main;stays count=420 period=1000000 pid=20
	EOF
}

need_pprof() {
	go tool -n pprof >/dev/null 2>&1 || skip "'go tool pprof' is not installed"
}

# The profile must hold all that pprof shows, so pprof may not look for symbols itself.
pprof() {
	go tool pprof -symbolize=none "$@"
}
