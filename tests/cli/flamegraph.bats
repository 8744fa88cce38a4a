load ../support/common
load ../support/exports

draw() {
	perf flamegraph -q --kallsyms perf.data.kallsyms "$@"
}

# The tooltips of a drawing, in order of name.
tooltips() {
	sed -n 's|^<g><title>\(.*\)</title>.*|\1|p' "$1" | LC_ALL=C sort
}

# The fill of the box with a name.
fill_of() {
	sed -n "s|^<g><title>$1 (.*fill=\"\\([^\"]*\\)\".*|\\1|p" flamegraph.svg
}

@test "a drawing gives each box its share, and keeps a hostile name as text" {
	make_known_stacks
	draw -o out.SVG --comms server,batch
	assert_equal "$(tooltips out.SVG)" "&#60;/script&#62;&#60;b&#62; (25.00%, 250 ms, 25 samples)
[JIT] tid 20 (5.00%, 50.0 ms, 5 samples)
[lib.so] (10.00%, 100 ms, 10 samples)
all (100.00%, 1.00 s, 100 samples)
batch (40.00%, 400 ms, 40 samples)
main (10.00%, 100 ms, 10 samples)
main (25.00%, 250 ms, 25 samples)
main (60.00%, 600 ms, 60 samples)
parse (10.00%, 100 ms, 10 samples)
parse (10.00%, 100 ms, 10 samples)
parse (30.00%, 300 ms, 30 samples)
serve (50.00%, 500 ms, 50 samples)
server (60.00%, 600 ms, 60 samples)"
	assert_contains "$(grep '<title>server ' out.SVG)" 'x="482.40" y="116" width="704.60"'
}

@test "a drawing takes filters, a grouping and the inverted view" {
	make_known_stacks
	draw --format svg --users alice --symbols parse --group-by PID --inverted
	assert_equal "$(tooltips flamegraph.svg | cut -d, -f1)" "all (100.00%
main (25.00%
main (75.00%
parse (25.00%
parse (25.00%
parse (75.00%
serve (75.00%
server (10) (75.00%
server (11) (25.00%"
}

@test "a drawing holds one event, and names the others" {
	make_known_stacks
	run -0 perf flamegraph --kallsyms perf.data.kallsyms --format svg
	assert_contains "$output" "not those of 'page-faults:u'"
	draw --format svg -e ' Page-Faults'
	assert_contains "$(tooltips flamegraph.svg)" "touch (100.00%, 7 events, 7 samples)"
	run -1 draw -e cycles
	assert_contains "$output" "it has samples of 'cpu-clock', 'page-faults:u'"
}

@test "a drawing is well-formed XML whatever the names hold" {
	need_program xmllint
	printf ']]>;<!--;%s comm=a\033"&\xff\xef\xbf\xbf\n' "$(printf 'é%.0s' {1..300})" |
		make-profile perf.data
	draw --format svg --title $'<&\001>'
	xmllint --noout flamegraph.svg
}

@test "--diff colours what changed beyond noise, and gives both totals" {
	make_changed_stacks
	run -0 perf flamegraph --kallsyms perf.data.kallsyms --format svg --diff before.data
	assert_contains "$output" "total cpu-clock: 1.00 s before, 1.22 s after (+22.0%)"
	assert_contains "$(<flamegraph.svg)" "1.00 s before, 1.22 s after"
	assert_contains "$(tooltips flamegraph.svg)" \
		"grows.constprop.0 (65.57%, 800 ms, 800 samples; before: 400 ms, 400 samples)"
	assert_equal "$(fill_of stays) $(fill_of grows.constprop.0)" "#dcdee3 #ec8b84"
}

@test "what cannot be drawn is an error that leaves an earlier page whole" {
	make_known_stacks
	echo earlier >flamegraph.html
	run -1 draw --comms nobody
	assert_contains "$output" "no sample of 'perf.data' passes the filters"
	run -1 draw -i missing.data
	run -129 draw --group-by colour
	run -129 draw --off-cpu
	run -129 draw -i perf.data -- true
	run -129 draw -o - -- true
	make-rarities cycle empty.data
	run -1 draw -i empty.data
	assert_contains "$output" "holds no samples"
	run -1 draw -i empty.data --group-by user
	assert_contains "$output" "--sample-uid"
	assert_equal "$(cat flamegraph.html*)" earlier
}

@test "the recording is never the output" {
	make_known_stacks
	cp perf.data copy
	ln -s perf.data link
	for name in ./perf.data link; do
		run -1 draw -o "$name"
		assert_contains "$output" "is the recording that is being read"
	done
	cmp perf.data copy
}

@test "the page refers to nothing outside itself, and no name can end its script" {
	make_known_stacks
	draw -o - --title "$HOSTILE" >page
	assert_lacks "$(<page)" "$HOSTILE"
	run -1 grep -E 'https?:|src=|href=|url\(|@import' page
}
