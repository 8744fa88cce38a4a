# Programs that drive perf, and the module for Python.
load ../support/runtimes

PYTHON_MODULE=$PROJECT/build/python

need_one_of() {
	CLIENT=$(installed NOTHING "$@" | tail -1)
	[[ -n $CLIENT ]] || skip "${1##*/} is not installed"
}

@test "perf2bolt makes a profile" {
	need_x86
	need_one_of /usr/lib/llvm-*/bin/llvm-bolt
	cc -I"$PROJECT" -O1 -no-pie -Wl,--emit-relocs -o split "$PROJECT/tests/workloads/split.c"
	perf record -q -e cpu-clock:u ./split 200
	"${CLIENT%/*}/perf2bolt" -nl -p perf.data -o profile ./split
	assert_between "$(awk '/three_quarters/ { hot += $NF } /quarter/ { all += $NF } END { print hot / all }' profile)" 0.7 0.8
}

@test "hotspot's parser reads every sample, and its recorder finds the options that it looks for" {
	need_one_of /usr/lib/*/libexec/hotspot-perfparser
	local word
	perf record -q --call-graph dwarf --sample-cpu --switch-events --aio -e cpu-clock:u split 50
	assert_contains "$("$CLIENT" --input perf.data --print-stats 2>&1)" "samples: $(count_samples .)"
	"$CLIENT" --input perf.data --output parsed
	grep -qa three_quarters parsed
	for word in --sample-cpu --switch-events --compression-level --aio; do
		assert_contains "$(perf record --help)" "$word"
	done
	assert_contains "$(perf version --build-options)" "aio: [ on  ]"
}

@test "node's recipes give its functions" {
	need_program node
	echo 'function hot(n) { let s = 0; while (n--) s += Math.sqrt(n); return s }
		for (let i = 0; i < 50; i++) hot(1e6)' >job.js
	perf record -q -e cycles:u -g -- node --perf-basic-prof job.js
	assert_contains "$(perf script 2>said)" "hot $PWD/job.js"
	rm "/tmp/perf-$(perf script -F pid | awk 'NR == 1 { print $1 }').map"
	perf record -q -g -k mono node --perf-prof --interpreted-frames-native-stack job.js
	perf inject -j -i perf.data -o perf.data.jitted
	assert_contains "$(perf report -i perf.data.jitted --no-children -g none | squeeze | head -1)" "hot $PWD/job.js"
}

@test "CPython's recipes give its functions, and nothing on standard error" {
	local python tried=0
	printf 'def inner():\n    sum(range(5000000))\n\ndef outer():\n    inner()\n\nouter()\n' >job.py
	for python in $(installed PERF_TEST_PYTHONS /usr/bin/python3); do
		"$python" -c 'import sys; sys.exit(sys.version_info < (3, 13))' || continue
		perf record -q -g --call-graph=dwarf,65528 -F999 -k1 -o perf.data -- "$python" -Xperf_jit job.py
		perf inject -j -i perf.data -o injected.data
		perf script -i injected.data >stacks 2>said
		assert_contains "$(<stacks)" "py::inner:"
		assert_contains "$(<stacks)" "py::outer:"
		assert_equal "$(<said)" ""
		rm -f /tmp/jit{-,ted.}"$(perf script -F pid | awk 'NR == 1 { print $1 }')".*
		((++tried))
	done
	((tried)) || skip "needs Python 3.13 in PERF_TEST_PYTHONS"
}

@test "a Python program watches the forks and exits of a user, and of nobody else" {
	make_spare_user
	mkfifo -m 666 go
	start exec_as_spare_user sh -c 'read -r _ <go; (./split 1); echo $$ >done; exec sleep 60'
	local shell=$STARTED_PID child
	wait_for pgrep -xu "$SPARE_UID" sh
	PYTHONPATH=$PYTHON_MODULE start /usr/bin/python3 "$PROJECT/python/watch_tasks.py" "$SPARE_UID" >seen
	wait_for grep -q watching seen
	/bin/true
	echo >go
	wait_for grep -q 'comm: sleep' seen
	wait_for grep -q 'type: exit' seen
	child=$(grep -oP 'type: fork, pid: \K\d+' seen)
	assert_equal "$(sed 's/, time: [0-9]*//' seen | sort)" "$(sort <<-END
		watching 1 threads
		{ type: fork, pid: $child, ppid: $shell, tid: $child, ptid: $shell}
		{ type: comm, pid: $child, tid: $child, comm: split }
		{ type: exit, pid: $child, ppid: $shell, tid: $child, ptid: $shell}
		{ type: comm, pid: $shell, tid: $shell, comm: sleep }
	END
	)"
}

@test "the module answers as upstream's does, to the calls that tuned makes" {
	local ours
	ours=$(PYTHONPATH=$PYTHON_MODULE /usr/bin/python3 "$PROJECT/tests/support/use_module.py")
	assert_equal "$ours" "$(printf '%s\n' '[0, 1, 5] 1 [-1] 1' 'True True renamed True' 'OSError OSError')"
	/usr/bin/python3 -c 'import perf' 2>/dev/null || skip "upstream's module is not installed"
	assert_equal "$(/usr/bin/python3 "$PROJECT/tests/support/use_module.py" | head -2)" "$(head -2 <<<"$ours")"
}

@test "the module's stubs are true" {
	/usr/bin/python3 -c 'import mypy' 2>/dev/null || skip "mypy is not installed"
	echo 'perf\..*\.__iter__' >allowed # sequences need none
	PYTHONPATH=$PYTHON_MODULE MYPYPATH=$PYTHON_MODULE /usr/bin/python3 -m mypy.stubtest perf --allowlist allowed
}
