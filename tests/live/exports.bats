# Flame graphs and exports of real programs.
load ../support/common
load ../support/exports

setup() {
	enter_test_directory
	need_perf_events
}

# The share that flamegraph.svg gives the widest box with a name.
drawn_share() {
	sed -n "s|^<g><title>$1 (\\([0-9.]*\\)%.*|\\1|p" flamegraph.svg | sort -rn | head -1
}

@test "flamegraph records a command, draws it and exits with its status" {
	run -3 perf flamegraph --format svg -e cpu-clock -- sh -c 'split 300; exit 3'
	assert_contains "$output" "wrote a flame graph to 'flamegraph.svg'"
	assert_between "$(drawn_share three_quarters)" 65 80
	assert_between "$(drawn_share one_quarter)" 20 30
	assert_between "$(drawn_share main)" 90 100
	assert_contains "$(<flamegraph.svg)" ">inlined</text>"
	assert_contains "$(<flamegraph.svg)" ">sh</text>"
}

@test "a command is not run if its graph cannot be written" {
	run -1 perf flamegraph -o missing/out.html -- touch ran
	assert_contains "$output" "cannot create 'missing/out.html'"
	[[ ! -e ran ]]
}

@test "flamegraph shows on-CPU time, off-CPU time or both" {
	need_root
	perf flamegraph -q --format svg --cpu-time both -- sh -c 'split 100; sleep 0.2'
	assert_between "$(drawn_share sleep)" 5 95
	assert_between "$(drawn_share split)" 5 95
	perf flamegraph -q --format svg --cpu-time on
	assert_between "$(drawn_share split)" 75 100
	perf flamegraph -q --format svg --cpu-time off --comms sleep
	assert_contains "$(<flamegraph.svg)" "nanosleep"
}

@test "--diff follows a renamed binary" {
	cp "$WORKLOADS/split" renamed
	perf record -q -e cpu-clock -g -o before.data -- split 100
	perf flamegraph -q --format svg --diff before.data -e cpu-clock --call-graph fp -- ./renamed 200
	assert_between "$(sed -n 's|^<g><title>three_quarters (.*before: \([0-9.]*\) ms.*|\1|p' flamegraph.svg |
		sort -rn | head -1)" 50 110
	run -1 perf flamegraph --diff perf.data -- true
	assert_contains "$output" "would replace 'perf.data'"
}

@test "pprof -top agrees with report, and has lines, inlines and build-ids" {
	need_pprof
	perf record -q -e cpu-clock --call-graph unwind -- split 200
	perf data convert -q --to-pprof cpu.pb.gz
	run -0 pprof -top -noinlines cpu.pb.gz
	assert_contains "$output" $'File: split\nBuild ID: '"$(perf buildid-list -i "$WORKLOADS/split")"
	assert_equal "$(awk '/quarter/ { print $2 + 0, $NF }' <<<"$output")" \
		"$(perf report -q --stdio --no-children --no-inline -g none -s sym | awk '/quarter/ { print $1 + 0, $NF }')"
	run -0 pprof -top -lines cpu.pb.gz
	[[ $output =~ spin_for_ms\ /[^\ ]*/tests/workloads/spin.h:[0-9]+\ \(inline\) ]]
}

@test "upstream reads the repaired copy of its own killed recording" {
	need_reference
	need_root
	# shellcheck disable=SC2016 # the workload's shell expands it
	run reference record -q -N -o perf.data -m 1 -g -e cpu-clock -e sched:sched_switch -- \
		sh -c 'split 150; kill -KILL $PPID'
	run -0 perf data repair
	assert_contains "$output" "lacks the formats of its tracepoints"
	run -0 reference script -i perf.data.repaired -F tid -G
	assert_equal "$(grep -c '^ *[0-9]\+ *$' <<<"$output")" "$(perf script -q -F tid -G | wc -l)"
	assert_contains "$(reference script -i perf.data.repaired)" three_quarters
}

@test "the timeline shows a stall, why it was, and who caused it" {
	need_program chromium
	need_program node
	need_root
	perf flamegraph -q --cpu-time both -- stall 1
	run -0 play <<-'EOF'
		const stalled = [];

		for (const event of ["cpu-clock", "offcpu-time", "on- and off-CPU"]) {
			await choose("#event", event);
			say(await value("#event") || "missing", event === "offcpu-time" ? await hue(box(0, 0.5)) : "");
		}
		// The janitor wakes one worker, and that the next.
		for (let worker = 0; worker < 4 && !stalled.length; worker++) {
			for (let share = 0.5; share < 1; share += 0.04) {
				if (/^lock cache_lock.*Length \d{3} ms.*Woken by janitor in compact_cache.*look_up/s.test(await hover(strip(worker, share))))
					stalled.push(share);
			}
		}
		await drag(strip(0, stalled[0]), strip(0, stalled.at(-1)));
		await choose("#event", await inPage("document.getElementById('event').options[0].text"));
		say(parseFloat((await search("compact_cache")).split(" ")[1]) > 90);
	EOF
	[[ $output == *$'\noffcpu-time teal\non- and off-CPU\ntrue' ]] || fail "$output"
}

@test "--to-firefox and --to-trace give a stall its length, stack and waker" {
	need_root
	perf record -q -e cpu-clock --off-cpu --call-graph unwind stall 1
	perf data convert -q --to-firefox firefox.json
	perf data convert -q --to-trace trace.json
	/usr/bin/python3 "$PROJECT/tests/support/check_viewers.py" firefox firefox.json >firefox.txt
	/usr/bin/python3 "$PROJECT/tests/support/check_viewers.py" trace trace.json >trace.txt
	assert_equal "$(grep -c '^sample' firefox.txt)" "$(perf script -G -F event | grep -c cpu-clock)"
	grep -qE '^lock worker [12][0-9]{2} janitor in compact_cache .*look_up' firefox.txt
	grep -qE '^lock worker [12][0-9]{2} janitor in compact_cache .*look_up' trace.txt
	assert_between "$(awk '$1 == "compact_cache" { sum += $4 } END { print sum }' trace.txt)" 20 400
	perf trace record -q -o calls.data -e clock_nanosleep -- sleep 0.1
	perf data convert -q -i calls.data --to-trace - | /usr/bin/python3 "$PROJECT/tests/support/check_viewers.py" trace /dev/stdin >trace.txt
	assert_between "$(awk '$1 == "clock_nanosleep" { print $3 }' trace.txt)" 100 10000
}

@test "a recording without times, among others, costs the page its timeline" {
	perf record -q -e cpu-clock:u -g -o 1.data split 20
	perf record -q -e cpu-clock:u -g -o 2.data --no-timestamp --per-thread split 20
	run -0 perf flamegraph -i 1.data 2.data
	assert_contains "$output" "has no timeline"
}

@test "a thread and its process go by the name that they had last" {
	# shellcheck disable=SC2016 # expanded by the inner shell
	perf record -q -e cpu-clock -F 4000 -g bash -c 'for name in first second first; do
		printf $name >/proc/$$/comm; for ((i = 0; i < 20000; i++)); do :; done; done'
	assert_contains "$(perf data convert -q --to-firefox - | jq -c '.threads[0] | [.name, .processName]' | tr -d '0-9() ')" \
		'["first","first"]'
}
