need_sched
events=$("$PERF" script -F time -i sched.data | wc -l)
((events >= 1000000)) || echo "warning: sched.data holds only $events events" >&2
compare "sched map" 8x sched -i sched.data map
compare "sched latency" 8x sched -i sched.data latency
compare "sched timehist" 12x sched -i sched.data timehist
compare "script, scheduler events" 10x script -i sched.data
