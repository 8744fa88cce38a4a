# Recordings with known stacks, for the tests of exports: load ../support/exports

# A function's name that would end the page's script, were it not escaped.
HOSTILE='</script><b>'

# One second of cpu-clock in perf.data, of which "parse" has 40%, and 7 page faults.
make_known_stacks() {
	make-stacks perf.data symbols <<-EOF
		server 10 1001 /web cpu-clock 30 10000000 main;serve;parse
		server 10 1001 /web cpu-clock 20 10000000 main;serve
		server 11 1001 /web cpu-clock 10 10000000 main;parse;parse
		batch 20 1002 /jobs cpu-clock 25 10000000 main;$HOSTILE
		batch 20 1002 /jobs cpu-clock 10 10000000 lib;main
		batch 20 1002 /jobs cpu-clock 5 10000000 jit
		batch 20 1002 /jobs page-faults 7 1 main;touch
	EOF
}

# From before.data to after.data, "grows" doubles, "goes" ends, and "stays" varies by chance.
make_changed_stacks() {
	make-stacks before.data symbols <<-EOF
		app 10 0 / cpu-clock 400 1000000 main;grows
		app 10 0 / cpu-clock 400 1000000 main;stays
		app 10 0 / cpu-clock 200 1000000 main;goes
	EOF
	make-stacks after.data symbols <<-EOF
		app 20 0 / cpu-clock 800 1000000 main;grows.constprop.0
		app 20 0 / cpu-clock 420 1000000 main;stays
	EOF
}

need_pprof() {
	go tool -n pprof >/dev/null 2>&1 || skip "'go tool pprof' is not installed"
}

# The profile must hold all that pprof shows, so pprof may not look for symbols itself.
pprof() {
	go tool pprof -symbolize=none "$@"
}
