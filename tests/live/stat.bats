load ../support/common

GETPPID=syscalls:sys_enter_getppid

setup() {
	enter_test_directory
	need_perf_events
}

teardown() {
	kill_started
	remove_spare_user
}

need_system_call_counts() {
	perf test tracepoints >/dev/null || skip "system call tracepoints cannot be counted here"
}

# The values of a CSV file, on one line.
values() {
	grep -v '^#' "$1" | cut -d, -f"${2:-1}" | xargs
}

# Starts 'perf stat ARGUMENT...' as STAT, writing CSV to 'counts', and returns once it counts.
start_stat() {
	mkfifo commands acks
	exec 8<>commands 9<>acks
	start "${STAT_PROGRAM:-perf}" stat -x, -o counts --control fifo:commands,acks "$@" 2>messages
	STAT=$STARTED_PID
	send ping
}

send() {
	echo "$1" >&8
	read -r -t 60 -u 9
}

@test "system calls, page faults and breakpoint hits are counted exactly" {
	need_system_call_counts
	perf test breakpoints >/dev/null || skip "this machine has no breakpoints"
	mkfifo commands acks
	perf stat -x, -o counts -D -1 --control fd:8,9 -e "$GETPPID,page-faults:u,mem:0x10000000:w:u" \
		countable 1234 567 89 control 8<>commands 9<>acks
	assert_equal "$(values counts)" "1234 567 89"
}

@test "children are counted unless -i, in groups too, and --filter narrows a tracepoint" {
	need_system_call_counts
	local script='countable 0 30 0; countable 0 12 0; :' event=syscalls:sys_enter_madvise
	perf stat -x, -o counts -e "{duration_time,$event,$event}" -e $event --filter 'start == 0' sh -c "$script"
	assert_equal "$(values counts | cut -d' ' -f2-)" "42 42 0"
	perf stat -x, -o counts -i -e $event sh -c "$script"
	assert_equal "$(values counts)" 0
	run -1 perf stat -e $event --filter 'nonsense == 1' true
	assert_contains "$output" "refuses the filter 'nonsense == 1'"
}

@test "--all-user and --all-kernel split the page faults" {
	need_root
	perf stat -x, -o user --all-user -e faults countable 0 1000 0
	perf stat -x, -o kernel --all-kernel -e faults countable 0 1000 0
	assert_between "$(values user)" 1000 1500
	assert_between "$(values kernel)" 0 500
}

@test "the table, CSV and JSON have the reference's layout" {
	need_reference
	shape() {
		"$@" 2>&1 | sed -E 's/ *[0-9]+(\.[0-9]+)?/N/g; s/[KMG]?\/sec */\/sec/; s/ *\( \+-.*//; s/ +$//'
	}
	local options events=task-clock,faults,duration_time
	for options in "" "-x, -r2" -j "-r2"; do
		# shellcheck disable=SC2086
		assert_equal "$(shape perf stat $options -e $events true)" "$(shape reference stat $options -e $events true)"
	done
	[[ -e /sys/bus/event_source/devices/cpu ]] ||
		assert_equal "$(shape perf stat -ddd true)" "$(shape reference stat -ddd true)"
}

@test "units and scales come from sysfs" {
	make_pmu sys meter type=1 events/pages=config=2 events/pages.scale=0.25 events/pages.unit=quads
	SYSFS_PATH=sys perf stat -x, -o counts -e '{faults:u,meter/pages/u}' true
	assert_equal "$(values counts 2)" quads
	assert_equal "$(values counts | awk '{ print $1 / $2 }')" 4
}

@test "the exit status is the workload's" {
	run -7 perf stat sh -c 'exit 7'
	run -137 perf stat sh -c 'kill -KILL $$'
	assert_contains "$output" "sh: Killed"
	echo earlier >counts
	run -127 perf stat -o counts no-such-command
	assert_contains "$output" "cannot run 'no-such-command'"
	assert_equal "$(<counts)" earlier
}

@test "a failed write is an error" {
	run -1 perf stat -o /dev/full true
	assert_contains "${output,,}" "no space left"
}

@test "the workload keeps its caller's signals, descriptors and descriptor limit" {
	# Signals 32 and 33 are left out: the C library keeps them for itself.
	# shellcheck disable=SC2016 # the inner shell expands it
	local script='grep -E "^Sig(Blk|Ign)" /proc/self/status | while read -r name mask; do
		echo "$name ${mask%?????????} $((0x${mask#???????} & ~(3 << 31)))"
	done; ulimit -n; ls /proc/self/fd'
	ulimit -Sn 300
	assert_equal "$(trap '' HUP && perf stat -o counts sh -c "$script")" "$(trap '' HUP && sh -c "$script")"
}

@test "-r runs the hooks around each run, and stops when one fails" {
	perf stat -r 3 --table -o counts --pre 'echo -n "(" >>order' --post 'echo -n ")" >>order' sh -c 'echo -n x >>order'
	assert_equal "$(<order)" "(x)(x)(x)"
	assert_equal "$(grep -cE '^ +[0-9.]+ \([-+][0-9.]+\) #+$' counts)" 3
	run -1 perf stat --pre 'exit 3' touch ran
	assert_contains "$output" "--pre 'exit 3' failed with status 3"
	[[ ! -e ran ]]
}

@test "intervals add up to the summary, and limits end the workload" {
	perf stat -x, -o counts -I 5 --summary -e faults countable 0 20000 0
	assert_equal "$(awk -F, '/^[0-9]/ { sum += $2 } END { print sum }' counts)" "$(grep ^summary counts | cut -d, -f2)"
	perf stat -x, -o counts -I 10 --interval-count 3 -e cs sleep 100
	assert_equal "$(grep -c ,cs counts)" 3
	assert_equal "$(perf stat -I 10 true 2>&1 | sed 1q)" "#           time             counts unit events"
	perf stat -x, -o counts --timeout 30 -e duration_time sleep 100
	assert_between "$(values counts)" 30000000 60000000000
}

@test "-D leaves out the start" {
	perf stat -x, -o counts -D 100s -e faults countable 0 100 0
	assert_equal "$(values counts)" "<not counted>"
	perf stat -x, -o counts -D 1 -e task-clock timeout 0.2 sh -c 'while :; do :; done' || true
	assert_between "$(values counts)" 0.01 60000
}

@test "user_time and system_time are the workload's" {
	perf stat -x, -o counts -e user_time,system_time,task-clock split 100
	assert_between "$(values counts | awk '{ print ($1 + $2) / 1e6 / $3 }')" 0.5 2
}

@test "-o, --append and --log-fd" {
	perf stat -x, -o counts -e cs:u true
	perf stat -x, -o counts --append -e faults:u true
	assert_equal "$(values counts 3)" "cs:u faults:u"
	perf stat -x '\t' --log-fd 7 -e cs:u true 7>counts
	assert_equal "$(cut -f3 counts)" cs:u
}

@test "-p ends with its process, and a hostile name stays text in JSON" {
	need_program jq
	mkfifo ready go
	local name=$'a"\n\033[b'
	ln -s /bin/sh "$name"
	start "./$name" -c 'echo >ready; read x <go; countable 0 1000 0'
	local target=$STARTED_PID
	read -r <ready
	start perf stat -j -o counts --per-thread -e faults -p "$target" -I 10 --summary
	wait_for test -s counts
	echo >go
	wait "$STARTED_PID"
	assert_equal "$(tail -1 counts | jq -r .thread)" "$name-$target"
	assert_between "$(tail -1 counts | jq -r '."counter-value"')" 1000 2000
}

@test "SIGTERM prints the counts and reaches the workload" {
	start_stat -e faults sleep 100
	kill "$STAT"
	wait "$STAT" || status=$?
	assert_equal "$status" 143
	assert_contains "$(values counts 3)" faults
}

# A user's task that was there before, one that comes later, and an orphan make 123 calls in all.
count_calls_of_spare_user() {
	mkfifo -m 666 ready old new orphan
	# Held open, since a reader that opens it anew may meet the last writer's end of file.
	exec {ready}<>ready
	cat >task <<-'END_OF_TASK'
		echo >ready
		read -r _ <"$1"
		countable 0 "$2" 0
		if [ "$1" = old ]; then (sh task orphan 3 &); else echo >ready; fi
	END_OF_TASK
	start exec_as_spare_user sh task old 100
	read -r -t 100 -u "$ready"
	start_stat -v -u "$SPARE_UID" -e syscalls:sys_enter_madvise
	start exec_as_spare_user sh task new 20
	read -r -t 100 -u "$ready"
	wait_for grep -qE 'method: bpf|now counting 2' messages
	countable 0 5000 0
	for name in new old orphan; do
		# An orphan looks like a newcomer, unless it is seen before its parent exits.
		[[ $name != orphan ]] || timeout 3 sh -c "until grep -qE 'bpf \(|counting 1\>' messages; do sleep 0.01; done" || true
		echo >$name
		read -r -t 100 -u "$ready"
	done
	send stop
	wait "$STAT"
	assert_equal "$(values counts)" 123
}

need_bpf_counters() {
	make_spare_user
	[[ $(perf stat -v -u "$SPARE_UID" -e task-clock true 2>&1) == *"method: bpf"* ]] ||
		skip "counters cannot be split by a BPF program here"
}

@test "-u counts present threads, descendants and newcomers once, and nobody else" {
	need_system_call_counts
	need_bpf_counters
	count_calls_of_spare_user
}

@test "-u counts the same thread by thread, where the kernel cannot split counters" {
	need_system_call_counts
	make_spare_user
	PERF_MACHINE='none 4.18' STAT_PROGRAM=imitated-perf count_calls_of_spare_user
	assert_contains "$(<messages)" "uid method: threads"
}

@test "-u with privilege misses no short process, and counts none while it is another user's" {
	need_system_call_counts
	need_bpf_counters
	perf stat -x, -o counts -u "$SPARE_UID" -e $GETPPID -- sh -c "for i in \$(seq 50); do
		setpriv --reuid $SPARE_UID ./countable 7 0 0; ./countable 1000 0 0; done"
	assert_equal "$(values counts)" 350
	perf stat -x, -o counts -u "$SPARE_UID" -e task-clock chameleon real "$SPARE_UID" 100
	assert_between "$(values counts)" 99 190
}

@test "-u thread by thread stops counting a process that changes to another user" {
	make_spare_user
	PERF_MACHINE='none 4.18' imitated-perf stat -x, -o counts -u "$SPARE_UID" -e task-clock \
		chameleon real "$SPARE_UID" 600
	assert_between "$(values counts)" 200 1000
}

@test "an ordinary user counts user space, and is told why not more" {
	need_paranoid 2
	make_spare_user
	as_spare_user perf stat -x, -o counts -e faults countable 0 1000 0
	assert_equal "$(values counts 3)" faults:u
	assert_between "$(values counts)" 1000 1500
	run -1 as_spare_user perf stat -e faults:k true
	assert_contains "$output" "perf_event_paranoid is 2"
	run -1 as_spare_user perf stat -p $$ true
	assert_contains "$output" "you may not observe thread $$"
}

@test "the locale groups digits in the table alone" {
	need_program localedef
	printf '%s\n' LC_NUMERIC 'decimal_point ","' 'thousands_sep "."' 'grouping 3' 'END LC_NUMERIC' >definition
	localedef -c -i ./definition ./dots 2>/dev/null || [[ -s dots/LC_NUMERIC ]] || skip "localedef cannot make a locale"
	in_locale() {
		LOCPATH=$PWD LC_ALL='' LC_NUMERIC=dots perf stat -e faults,task-clock "$@" countable 0 1100 0 2>&1
	}
	[[ $(in_locale) =~ \ 1\.[0-9]{3}\ +faults ]]
	[[ $(in_locale --no-big-num) =~ \ 1[0-9]{3}\ +faults ]]
	[[ $(in_locale -x,) =~ ^1[0-9]{3},,faults.*,100\.00, ]]
	[[ $(in_locale -j) =~ \"1[0-9]{3}\.000000\" ]]
}

@test "mistakes are refused by name before anything runs" {
	local line
	while IFS='|' read -r line cause; do
		# shellcheck disable=SC2086
		run ! perf stat $line touch ran
		assert_contains "$output" "$cause"
		[[ ! -e ran ]]
	done <<-'END'
		-u no-such-user|no user 'no-such-user'
		-p 2147483647|no running process 2147483647
		-C 8191|CPU 8191 is not online
		-u 4242 -G /|for threads or for a cgroup
		-e cs --filter x|'cs' is not a tracepoint
		--exclude-perf|'--exclude-perf': it must follow the -e
		-A|need -a or -C
		--per-thread|needs -p, -t, -u
		-x, -j|exclude each other
		--interval-count 2|need -I
		-I soon|'soon' is not a time
		-e cs/call-graph=fp/|only for sampling
		--control pipe:x|is not fifo:
		--log-fd 77|descriptor 77
		-M ipc|metric formulas
	END
}

@test "--per-user counts each user of -u apart" {
	need_system_call_counts
	need_bpf_counters
	local other=$((SPARE_UID + 5000000))
	chmod 755 .
	perf stat -x, -o counts --per-user -u "$SPARE_UID,$other" -e $GETPPID -- sh -c "
		setpriv --reuid $SPARE_UID ./countable 70 0 0; setpriv --reuid $other ./countable 9 0 0"
	assert_equal "$(grep getppid counts | cut -d, -f1,2 | xargs)" "$SPARE_UID,70 $other,9"
	run -129 perf stat --per-user true
}

@test "--per-user does so thread by thread too" {
	make_spare_user
	local other=$((SPARE_UID + 5000000))
	start exec_as_spare_user split 100000
	start setpriv --reuid $other sleep 100
	wait_for pgrep -U "$SPARE_UID" split
	wait_for pgrep -U $other sleep
	PERF_MACHINE='none 4.18' imitated-perf stat -j -o counts --per-user -u "$SPARE_UID,$other" -e task-clock sleep 0.3
	assert_equal "$(grep '^{' counts | jq -r '"\(.user) \((."counter-value" | tonumber? // 0) > 10)"' | xargs)" \
		"$SPARE_UID true $other false"
}
