# The reference follows the workload's own threads, so that nothing else on this machine is recorded.
# They are niced, or they would starve it.
recorded sched.data -m 4096 -c 1 -R -e sched:sched_switch,sched:sched_waking,sched:sched_wakeup_new \
	-e sched:sched_stat_runtime,sched:sched_migrate_task,sched:sched_process_fork -- \
	nice -n 19 pingpong 20 10000
events=$("$PERF" script -F time -i sched.data | wc -l)
((events >= 1000000)) || echo "warning: sched.data holds only $events events" >&2
compare "sched map" 6x sched -i sched.data map
compare "sched latency" 6x sched -i sched.data latency
compare "sched timehist" 6x sched -i sched.data timehist
compare "script, scheduler events" 6x script -i sched.data
