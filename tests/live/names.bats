# Names and whole stacks for native code that lacks what is usually there, and for JITs.
load ../support/runtimes

setup() {
	need_perf_events
	enter_test_directory
	unset DEBUGINFOD_URLS DEBUGINFOD_CACHE_PATH
}

# compile FLAG...
compile() {
	"${COMPILER:-gcc}" -O2 -pthread -fasynchronous-unwind-tables -Wl,--build-id -o app "$PROGRAMS/roots.c" "$@"
}

assert_whole() {
	assert_lacks "$(<said)." "end early"
}

@test "a fiber's first function is a root" {
	compile
	record -- ./app fiber
	assert_share '^leaf' '^leaf;run;[^;]*$' 99
	assert_whole
}

@test "so are musl's, of a program and of a thread" {
	need_program musl-gcc
	local linking mode
	for linking in -static -pie; do
		COMPILER=musl-gcc compile $linking
		for mode in main thread; do
			record -- ./app $mode
			assert_share '^leaf' '^leaf;run;' 99
			# musl's own code has no unwind tables, and a sample may fall there.
			grep -qE '^warning: [12] of .* end early' said || assert_whole
		done
	done
}

@test "without sections, the program headers lead to names and unwind tables" {
	local style
	for style in gnu sysv; do
		compile -rdynamic -Wl,--hash-style=$style
		remove_sections app
		record -- ./app
		assert_share . '^leaf;run;main;.*_start$' 90
	done
}

@test "code that was copied over itself keeps its names, started, attached and in a later file" {
	need_x86
	compile
	record -- ./app remapped
	assert_share . '^leaf;run;main;' 90
	attach 0.3 env ./app remapped for-long
	assert_share . '^leaf;run;main;' 90
	run perf record "${UNWIND[@]}" -o part --switch-output=1s -- timeout 1.5 ./app remapped for-long
	local parts=(part.*)
	fold -i "${parts[1]}"
	assert_share . '^leaf;run;main;' 90
}

@test "OCaml's names are spelled as the reference spells them" {
	compile "-Dleaf=camlQueue_ops__\$3e\$3d_84" -Drun=caml_start__program
	record -- ./app
	assert_share . '^Queue_ops.>=_84;caml_start__program;' 90
}

# assert_reads_package PACKER FLAG...
assert_reads_package() {
	"${COMPILER:-gcc}" -O2 -g -gsplit-dwarf -c "$PROGRAMS/roots.c" "${@:2}"
	echo 'int other(int n) { return n + 1; }' >other.c
	"${COMPILER:-gcc}" -O2 -g -gsplit-dwarf -c other.c "${@:2}"
	gcc -Wl,--build-id -pthread other.o roots.o -o app
	"$1" -o app.dwp other.dwo roots.dwo
	rm ./*.dwo
	record -- ./app
	assert_share . '^inlined_loop \(inlined\);leaf;' 90
	rm app.dwp
	fold
	assert_share . '^inlined_loop \(inlined\);leaf;' 90
}

@test "a DWARF package is read, and kept in the cache" {
	need_program dwp
	assert_reads_package dwp -gdwarf-4
}

@test "so is one of DWARF 5" {
	local packer
	packer=$(installed NONE /usr/lib/llvm-*/bin/llvm-dwp | tail -1)
	[[ -n $packer ]] || skip "llvm-dwp is not installed"
	COMPILER=clang assert_reads_package "$packer" -gdwarf-5
}

# Strips the program, and leaves its debug file in 'served' and its id in ID.
strip_program() {
	compile -g
	ID=$(readelf -n app | awk '/Build ID/ { print $3 }')
	mkdir served
	objcopy --only-keep-debug app served/app.debug
	strip app
}

@test "debuginfod's cache is used, and only a file with the right build-id" {
	strip_program
	export XDG_CACHE_HOME=$PWD/caches
	mkdir -p "caches/debuginfod_client/$ID"
	cp "$WORKLOADS/split" "caches/debuginfod_client/$ID/debuginfo"
	record -- ./app
	assert_share . 'leaf|main\b' 0 0
	cp served/app.debug "caches/debuginfod_client/$ID/debuginfo"
	fold
	assert_share . '^inlined_loop \(inlined\);leaf;run;main;' 90
}

# serve HANDLER: a server on loopback, in Python. It notes each path that is asked for.
serve() {
	need_program /usr/bin/python3
	start /usr/bin/python3 -c "
import http.server, os, time
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        print(self.path, file=open('asked', 'a'))
        $1
server = http.server.ThreadingHTTPServer(('127.0.0.1', 0), Handler)
print(server.server_port, file=open('port', 'w'))
server.serve_forever()" 2>/dev/null
	wait_for test -s port
	export DEBUGINFOD_URLS no_proxy=127.0.0.1
	DEBUGINFOD_URLS=http://127.0.0.1:$(<port)
}

@test "debuginfod's servers are asked by readers, and only for what was hit" {
	strip_program
	serve 'self.send_error(404)'
	perf record -q -e cpu-clock:u -F 100 -- ./app
	[[ ! -e asked ]]
	run -0 perf report --stdio -s comm
	[[ ! -e asked ]]
	run -0 perf report --stdio -d app
	assert_contains "$(<asked)" "/buildid/$ID/debuginfo"
	assert_lacks "$output" debuginfod
	assert_between "$(wc -l <asked)" 1 "$(perf buildid-list -H | wc -l)"
}

@test "Debian's debuginfod gives the debug file, and the program too" {
	need_program debuginfod
	need_program unshare
	need_root
	strip_program
	perf record "${UNWIND[@]}" -B -- ./app
	mv app served
	# It listens on every address, so it gets a network that has only loopback.
	cat >ask.sh <<'END'
busybox ip link set lo up
debuginfod -d :memory: -p 8002 -F served 2>/dev/null &
export DEBUGINFOD_URLS=http://127.0.0.1:8002 no_proxy=127.0.0.1
for try in $(seq 300); do
	rm -rf probe
	DEBUGINFOD_CACHE_PATH=probe debuginfod-find debuginfo "$1" &&
		DEBUGINFOD_CACHE_PATH=probe debuginfod-find executable "$1" && break
	sleep 0.1
done >/dev/null 2>&1
perf script -F ip,sym >asked
kill -KILL $!
END
	unshare --net sh ask.sh "$ID" 3>&-
	assert_contains "$(<asked)" "inlined_loop (inlined)"
	fold
	assert_share . '^inlined_loop \(inlined\);leaf;run;main;' 90
}

@test "Ctrl-C skips a download, and a server that fails is named once" {
	strip_program
	perf record -q -e cpu-clock:u -F 100 -- ./app
	serve 'time.sleep(60)'
	start env --default-signal=INT perf report --stdio >table 2>said
	wait_for test -s asked
	kill -INT "$STARTED_PID"
	wait "$STARTED_PID"
	assert_contains "$(<said)" "no more is fetched from debuginfod: interrupted"
	assert_contains "$(<table)" " app "

	kill_started
	rm -rf .cache/debuginfod_client
	run -0 perf report --stdio
	assert_equal "$(grep -c "no more is fetched from debuginfod" <<<"$output")" 1
}

@test "a jitdump's unwind tables and lines are used, by the recorder and by readers" {
	need_x86
	local mode
	for mode in unwind dwarf; do
		perf record -q -e cpu-clock:u -F 1000 -k mono --call-graph $mode -- jit tables 300 >/dev/null
		fold
		assert_share . ';described;(run_described[^;]*;)?main;.*_start$' 80
		assert_contains "$(perf script -F ip,sym,srcline | grep -A1 described)" "script.txt:12"
	done
}

@test "node's hint gives the flags that work, and its jitdump gives lines" {
	need_program node
	cat >crunch.js <<'END'
function crunch(n) { let s = 0;
	for (let i = 0; i < n; i++) s += i % 7;
	return s; }
for (const end = Date.now() + 500; Date.now() < end;) crunch(1e7);
END
	local flags
	read -ra flags < <(hints_of node crunch.js | grep -oP "(?<='node )[^']*")
	record -- node "${flags[@]}" crunch.js
	assert_share 'crunch ' '_start$' 95
	record -k mono -- node --perf-prof --perf-prof-unwinding-info crunch.js
	assert_share 'crunch ' '_start$' 95
	assert_equal "$(perf report --stdio -q --no-children -g none -s srcline | awk 'NR == 1 { print $2 }')" crunch.js:2
}
