# perf trace against strace, and on calls whose durations are planted.
load ../support/runtimes

setup() {
	need_root
	enter_test_directory
	[[ $(perf trace -e execve true 2>&1) == *'argv: ["true"]'* ]] || skip "BPF programs cannot be loaded"
}

teardown() {
	kill_started
	remove_spare_user
}

# Each prints "NAME CALLS ERRORS". How often threads meet, or memory is mapped, is a matter of timing.
comparable() {
	grep -vE '^(futex|munmap|mprotect|mmap|brk|total) ' | sort
}

counts_of_strace() {
	strace -f -c -U name,calls,errors -o counts "$@" >/dev/null
	awk '$2 ~ /^[0-9]+$/ { print $1, $2, $3 + 0 }' counts | comparable
}

counts_of() {
	perf trace -q -s --json -o counts "$@" >/dev/null
	jq -rs 'group_by(.name)[] | "\(.[0].name) \(map(.calls) | add) \(map(.errors) | add)"' counts | comparable
}

@test "counts and errors are strace's, through threads, signals, a restart and an exec, with BPF and without" {
	need_program strace
	local expected
	expected=$(counts_of_strace calls mixed)
	assert_contains "$expected" "rt_sigreturn 1 0"
	assert_equal "$(counts_of calls mixed)" "$expected"
	assert_equal "$(counts_of --no-bpf calls mixed)" "$expected"
}

@test "so are the counts and the paths of a build" {
	need_program strace
	local build=(gcc -O2 -c -save-temps -D_GNU_SOURCE "$PROJECT/tests/workloads/calls.c")
	"${build[@]}"
	assert_equal "$(counts_of "${build[@]}")" "$(counts_of_strace "${build[@]}")"
	strace -f -qq -e openat,access,execve -e signal=none -o theirs "${build[@]}"
	perf trace --json -o ours -e 'openat, ACCESS,exec?e' "${build[@]}"
	assert_equal "$(jq -r .args.filename ours | sort)" "$(grep -oP '^[^"]*"\K[^"]*' theirs | sort)"
}

@test "arguments are text, escaped, and a buffer's contents are never shown" {
	perf trace -o lines calls mixed
	grep -qE '^ +[0-9.]+ \( *[0-9.]+ ms\): calls/[0-9]+ connect\(fd: [0-9]+<socket:\[[0-9]+\]>, uservaddr: \{ INET 127.0.0.1:[0-9]+ \}, addrlen: 16\) = 0$' lines
	grep -qE 'write\(fd: [0-9]+<socket:\[[0-9]+\] 127.0.0.1:[0-9]+>, buf: 0x[0-9a-f]+, count: 6\)' lines
	grep -qE 'read\(fd: [0-9]+<pipe:\[[0-9]+\]>, .* = -1 ERESTARTSYS' lines
	assert_contains "$(squeeze <lines)" 'openat(dfd: CWD, filename: "no \"such\"\x1bfile", flags: RDONLY) = -1 ENOENT (No such file or directory)'
	assert_contains "$(<lines)" 'execve(filename: "/no/such/program", argv: ["first", "second word"], '
	assert_contains "$(<lines)" 'execve(filename: "/bin/true", argv: ["true", "an argument"], '
	assert_lacks "$(<lines)" secret
}

@test "--duration, --failure, '!' and --max-events choose lines, and tracepoints come between them" {
	assert_equal "$(perf trace --json --duration 150ms -e read calls mixed | jq -c '[.name, .error]')" '["read","ERESTARTSYS"]'
	assert_equal "$(perf trace --json --failure -e '!open*,access,read' calls mixed | jq -r .args.filename)" /no/such/program
	assert_equal "$(perf trace --json --max-events 3 calls many 1e9 2>/dev/null | wc -l)" 3
	assert_equal "$(perf trace --json -e 'exit_group,sched:sched_process_exit' true | jq -r .name | xargs)" "exit_group sched:sched_process_exit"
	run -3 perf trace -e close sh -c 'exit 3'
}

@test "planted durations come out as p50 and p99, and the slow calls with their stacks" {
	perf trace --func 'serv?' --percentiles --json calls planted >row
	assert_equal "$(jq -c '[.name, .calls]' row)" '["serve",100]'
	assert_between "$(jq .p50 row)" 0.00098 0.0011
	assert_between "$(jq .p99 row)" 0.0196 0.1
	perf trace --func serve --duration 19 --call-graph unwind --json calls planted >slow
	assert_equal "$(jq -c 'select(.result % 25 == 0) | [.result, .stack[:3][].sym]' slow | xargs)" \
		"[0,serve,plant,main] [25,serve,plant,main] [50,serve,plant,main] [75,serve,plant,main]"
}

@test "recursion, longjmp, tail calls and exceptions give no false duration" {
	perf trace --func descend,leave -s --json calls jumps >rows 2>said
	assert_equal "$(jq -c '[.name, .calls, .max < 0.09]' rows | sort | xargs)" "[descend,100,true] [leave,5,true]"
	assert_contains "$(<said)" "5 calls of functions were not seen to return"
	cat >app.cc <<'END'
#include <unistd.h>
namespace app {
[[gnu::noinline]] int work(int i) { usleep(30000); if (i % 2) throw i; return i; }
[[gnu::noinline]] int pass_on(int i) { return work(i + 2); }
[[gnu::noinline]] int doze(int i) { return usleep(i + 1); }
}
int main() { for (int i = 0; i < 4; i++) try { app::pass_on(i); } catch (int) { app::doze(i); } }
END
	g++ -O2 -o app app.cc
	perf trace -q --func app::pass_on --json ./app >lines
	assert_equal "$(jq -c '[.name, .result, .duration > 0.03]' lines | xargs)" "[app::pass_on,2,true] [app::pass_on,4,true]"
	assert_equal "$(perf stat -x, -e uretprobe:./app:app::work ./app 2>&1 | cut -d, -f1)" 2
	run -1 perf trace --func app::doze ./app
	assert_contains "$output" "an exception that passed through it would crash"
}

@test "a return probe is refused in Go" {
	need_program go
	echo 'package main; func main() {}' >main.go
	go build -o app main.go
	run -1 perf trace --func main.main ./app
	assert_contains "$output" "is a Go program"
	run -1 perf stat -e uretprobe:./app:main.main ./app
	assert_contains "$output" "is a Go program"
}

@test "two tracers at once see the same, and nothing of a process beside the target" {
	cp "$WORKLOADS/calls" .
	start bash -c 'while :; do ./calls planted; done'
	perf trace -q --func ./calls:serve -e read -s --json -o outer \
		perf trace -q --func serve -e read -s --json -o inner ./calls planted
	assert_equal "$(jq -c '[.name, .calls]' inner | xargs)" "[serve,100] [read,1]"
	assert_equal "$(jq -c 'select(.comm == "calls") | [.name, .calls]' outer | xargs)" "[serve,100] [read,2]" # one before its exec
	assert_equal "$(perf stat -x, -e uprobe:./calls:serve,mem:g_served:w ./calls planted 2>&1 | cut -d, -f1 | xargs)" "100 100"
	perf record -q -e uprobe:./calls:serve sh -c './calls planted; true'
	assert_equal "$(perf script -F sym,ip | grep -c serve)" 100
}

@test "a thread that hangs is shown in its call" {
	start calls stuck
	wait_for grep -q '^State:.S' /proc/"$STARTED_PID"/status
	start perf trace -o lines -p "$STARTED_PID"
	wait_for grep -qsE 'read\(fd: [0-9]+<pipe:\[[0-9]+\]>, .*\) \.\.\.$' lines
}

@test "-u sums by user, from the moment that a process is hers" {
	make_spare_user
	perf trace -q -u "$SPARE_UID" --by user -e read --json -- \
		sh -c "./calls many 7; setpriv --reuid $SPARE_UID ./calls many 5000" 2>/dev/null >row
	assert_equal "$(jq -r .user row)" "$SPARE_UID"
	assert_between "$(jq .calls row)" 5001 5003
	need_paranoid 2
	run -1 as_spare_user perf trace true
	assert_contains "$output" "hint: run as root, or allow it"
	run -1 as_spare_user perf stat -e uprobe:./calls:serve true
	assert_contains "$output" "a probe needs CAP_SYS_ADMIN"
}

@test "a recording keeps texts only if asked, and upstream's is read" {
	perf trace record -q calls mixed
	assert_lacks "$(strings perf.data)" "second word"
	assert_equal "$(counts_of -i perf.data | grep ^execve)" "execve 3 1"
	perf trace record -q --texts calls mixed
	assert_contains "$(perf trace -i perf.data 2>&1)" "second word"
	need_reference
	reference trace record -q -- calls many 100 >/dev/null
	assert_equal "$(counts_of -i perf.data | grep ^read)" "read 101 0"
	assert_equal "$(perf trace -i perf.data -s 2>&1 | sed -n 6,8p)" "$(reference trace -s true 2>&1 | sed -n 6,8p)"
}

@test "PostgreSQL's markers fire" {
	local programs=(/usr/lib/postgresql/*/bin) nobody=(setpriv --reuid nobody --regid nogroup --clear-groups)
	[[ -x ${programs[0]}/initdb ]] || skip "PostgreSQL is not installed"
	make_spare_user
	chown nobody .
	"${nobody[@]}" "${programs[0]}/initdb" -N data >/dev/null
	assert_contains "$(perf list "usdt:${programs[0]}/postgres")" ":postgresql:query__start "
	printf 'select %d\n' 1 2 3 | perf stat -x, -o count -e "usdt:${programs[0]}/postgres:postgresql:query__start" \
		"${nobody[@]}" "${programs[0]}/postgres" --single -D data postgres &>/dev/null
	assert_equal "$(tail -1 count | cut -d, -f1)" 3
}

@test "a summary keeps to the stacks that are chosen" {
	local program=(sh -c 'cd .; cd .; umask 022')
	assert_equal "$(counts_of --focus chdir "${program[@]}")" "chdir 2 0"
}
