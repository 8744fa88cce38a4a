#!/usr/bin/env bats
# Several recordings that are read as one, and times of day.
load ../support/common
load ../support/exports

MIDNIGHT=1798761600 # 2027-01-01 UTC

# minute FILE MINUTES LINE: a recording whose samples begin so long after midnight.
minute() {
	make-profile "$1" "${@:4}" <<<"$3 host=web wall=$MIDNIGHT ms=$(($2 * 60000 + 1))"
	mv "$1.kallsyms" kallsyms
}

setup() {
	enter_test_directory
	mkdir night
	minute night/b 174 'work count=10 comm=early uid=1 user=alice'
	minute night/a 175 'work count=20 comm=late uid=1 user=alice'
	minute night/c 176 'work count=30 comm=late uid=2 user=bob'
}

rows() {
	perf report --stdio -q -F sample "$@" | squeeze | xargs
}

@test "a repeated -i, a glob and a directory give the sum" {
	local input
	for input in "night" "night/" "$(echo night/*)" "night/c -i night/a --input night/b" "night -i night/a"; do
		# shellcheck disable=SC2086
		assert_equal "$(rows -s comm -i $input)" "10 early 50 late"
	done
	assert_equal "$(rows -s tid -i night | wc -w)" 2
}

@test "a word that is no recording is still the symbol filter" {
	assert_equal "$(rows --kallsyms kallsyms -s symbol -i night/* wor)" "60 [k] work"
	assert_equal "$(rows --kallsyms kallsyms -s symbol -i night/* other)" ""
}

@test "script prints the files in order of time, with the reader's time of day" {
	assert_equal "$(perf script -i night -F comm | uniq -c | xargs)" "10 early 50 late"
	assert_equal "$(TZ=CET-1 perf script -i night/a -F tod | uniq | xargs)" "2027-01-01 03:55:00.001000"
	assert_contains "$(TZ=CET-1 perf script -i night/a -F tod --json)" '"tod":"2027-01-01T02:55:00.001'
}

@test "flamegraph and data convert add them up too" {
	assert_equal "$(perf data convert -q --kallsyms kallsyms -i night/* --to-folded - | xargs)" \
		"early;work 10000 late;work 50000"
	perf flamegraph -q --kallsyms kallsyms -i night/* -o page.html
	assert_contains "$(<page.html)" early
	assert_contains "$(<page.html)" late
}

@test "--time takes times of day, and the key time shows them" {
	assert_equal "$(rows -i night --time 02:55,03:10 -s time,user --time-quantum 1m)" \
		"20 2027-01-01 02:55:00 alice 30 2027-01-01 02:56:00 bob"
	assert_equal "$(TZ=EST5 rows -i night --time '2026-12-31 21:54,21:55' -s comm)" "10 early"
	assert_equal "$(rows -i night/a --time 02:55,02:56 -s comm)" "20 late"
	run -0 perf report --stdio -i night --time 04:00,05:00
	assert_contains "$output" "2027-01-01 02:54:00"
}

@test "a file outside --time is not read" {
	dd if=/dev/zero of=night/b bs=1 seek=700 count=100 conv=notrunc status=none
	assert_contains "$(perf report --stdio -i night 2>&1)" "night/b"
	assert_lacks "$(perf report --stdio -i night --time 02:55,03:10 2>&1)" "night/b"
}

@test "an empty, damaged or foreign file is named and skipped" {
	: >night/host.2027010102570000
	head -c 120 night/a >night/cut
	echo text >night/notes.data
	run -0 --separate-stderr perf report --stdio -F sample -s comm -i night
	assert_equal "$(squeeze <<<"$output" | xargs)" "10 early 50 late"
	for name in host.2027010102570000 cut notes.data; do
		# shellcheck disable=SC2154
		assert_contains "$stderr" "night/$name"
	done
	mkdir none
	run -1 perf report --stdio -i none
	assert_contains "$output" "'none'"
}

@test "hosts, boots and events combine, and one pid is not taken for another" {
	make-profile night/d <<<"work count=5 comm=query host=db boot=2 wall=$MIDNIGHT"
	make-profile night/e page-faults cpu-clock <<<"work count=7 comm=again host=web boot=3 wall=$((MIDNIGHT + 90000))"
	rm night/*.kallsyms
	assert_equal "$(rows -i night -s host,comm)" "5 db query 10 web early 50 web late 7 web again"
	assert_equal "$(perf script -i night -F host,event | sort | uniq -c | xargs)" \
		"5 db cpu-clock: 60 web cpu-clock: 7 web page-faults:"
}

@test "what describes one file refuses several" {
	local command
	for command in "report --stats" "report --header-only" evlist buildid-list "sched latency"; do
		# shellcheck disable=SC2086
		run ! perf $command -i night/a -i night/b
		assert_contains "$output" "one recording"
	done
}

@test "recordings joined by cat are refused" {
	run -1 perf report --stdio -i <(cat night/a night/b)
	cat night/a night/b >joined
	run -1 perf report --stdio -i joined
	assert_contains "$output" "-i"
}

@test "a recording without samples exports as an empty profile" {
	make-profile perf.data <<<"work count=0"
	assert_prints_nothing perf data convert -q --to-folded -
	perf data convert -q --to-pprof profile
	need_pprof
	assert_contains "$(pprof -raw profile)" "cpu/nanoseconds"
}
