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

# make_busy_server FILE SAMPLES: 200 threads take turns for a minute. Each sample is a walk of 10 to 30
# calls among 3,000 functions, of which each has up to three callees, one of them much the hottest.
make_busy_server() {
	awk -v samples="$2" 'BEGIN {
		srand(1)
		for (i = 0; i < samples; i++) {
			if (i % 20 == 0)
				thread = 1000 + int(200 * rand())
			line = "main"
			at = thread % 10
			for (depth = 10 + int(21 * rand()); depth > 0; depth--) {
				chance = rand()
				at = (at * 7 + 1 + (chance > 0.92) + (chance > 0.98)) % 3000
				line = line ";function_" at
			}
			print line, "pid=" thread - thread % 50, "tid=" thread, "period=250000", "ms=" 1000 + int(i * 60000 / samples)
		}
	}' | make-profile "$1"
}

# Opens flamegraph.html in Chromium, runs the scenario on standard input, and prints what that says.
play() {
	node "$PROJECT/tests/support/drive_page.js" flamegraph.html
}
