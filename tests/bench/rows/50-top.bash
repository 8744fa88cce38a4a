# top in the browser, on processes that these rows start.
top_tmux() {
	tmux -f /dev/null -S "$BENCH_DIR/top.tmux" "$@"
}

# open_top TOOL OPTION...: prints its pid.
open_top() {
	top_tmux new-session -d -x 120 -y 40 -P -F '#{pane_pid}' "$1" top "${@:2}"
}

# A dying server would still take the next client.
close_top() {
	top_tmux kill-server
	rm -f "$BENCH_DIR/top.tmux"
}

cpu_seconds_of() {
	awk -v hz="$(getconf CLK_TCK)" '{ printf "%.2f", ($14 + $15) / hz }' "/proc/$1/stat"
}

megabytes_of() {
	awk '$1 == "VmRSS:" { printf "%.1f", $2 / 1024 }' "/proc/$1/status"
}

# Both tools watch the same process at the same time, from their start.
top_cpu_row() {
	local job=$1 target ours theirs
	shift
	# It ends with the benchmark, even if that fails.
	setsid sh -c "while kill -0 $$; do split 100; ls -lR /usr/include >/dev/null; done" &
	target=$!
	ours=$(open_top "$PERF" -p "$target" "$@")
	theirs=$(open_top "$PERF_REFERENCE" -p "$target" "$@")
	sleep 10
	timings_row "$job" 2x "$(cpu_seconds_of "$ours") 0 $(megabytes_of "$ours")" \
		"$(cpu_seconds_of "$theirs") 0 $(megabytes_of "$theirs")"
	close_top
	kill -- "-$target"
	wait "$target" || true
}

# run_short_processes UID COUNT
run_short_processes() {
	# shellcheck disable=SC2016
	setpriv --reuid "$1" --regid "$1" --clear-groups sh -c 'for i in $(seq $0); do /bin/true; done' "$2"
	sleep 1
}

# The first batch fills what top keeps of the latest processes.
top_memory_row() {
	local uid=$((2000000 + $$)) top before after
	top=$(open_top "$PERF" --uid "$uid" -d 0.1)
	run_short_processes "$uid" 5000
	before=$(megabytes_of "$top")
	run_short_processes "$uid" 20000
	after=$(megabytes_of "$top")
	close_top
	row "top --uid, memory after 20,000 more processes" "$before MB" "" \
		"$(awk -v a="$after" -v b="$before" 'BEGIN { printf "%+.1f MB", a - b }')" flat "$after MB"
}

top_cpu_row "top, own CPU time in 10 s"
top_cpu_row "top -g, own CPU time in 10 s" -g
if ((EUID == 0)); then
	top_memory_row
fi
