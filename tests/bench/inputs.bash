# The recordings that several rows share, made by the reference from a real compile job.

# compile_job CPU_SECONDS: prints a command that compiles this project's sources with gcc -O2, two
# at a time, until it has used that much CPU time.
compile_job() {
	echo "$PROJECT/tests/bench/compile $1"
}

# recorded FILE ARGUMENT...: has the reference record FILE, unless it is there already.
recorded() {
	local file=$1
	shift
	[[ ! -s $file ]] || return 0
	echo "recording $file ..." >&2
	"$PERF_REFERENCE" record -q -o "$file.part" "$@" >/dev/null
	mv "$file.part" "$file"
}

# shellcheck disable=SC2046 # the job is a command and its argument
{
	need_flat() { recorded flat.data -e cpu-clock -F 20000 -- $(compile_job 64); }
	need_stacks() { recorded stacks.data -e cpu-clock -F 20000 -g -- $(compile_job 18); }
	need_dwarf() {
		recorded dwarf.data -e cpu-clock -F 1500 -m 4096 --call-graph dwarf -- $(compile_job 23)
	}
}

# The reference follows the workload's own threads, so that nothing else on this machine is recorded.
# They are niced, or they would starve it.
need_sched() {
	recorded sched.data -m 4096 -c 1 -R -e sched:sched_switch,sched:sched_waking,sched:sched_wakeup_new \
		-e sched:sched_stat_runtime,sched:sched_migrate_task,sched:sched_process_fork -- \
		nice -n 19 pingpong 20 10000
}
