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

# Opens flamegraph.html in Chromium, runs the script on standard input, and prints what that says.
play() {
	local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
		--disable-background-networking --disable-component-update --user-data-dir="$PWD/browser")
	((EUID)) || flags+=(--no-sandbox)
	{
		cat flamegraph.html
		echo "<script>$(<"$PROJECT/tests/support/drive_page.js") play(() => { $(cat) });</script>"
	} >driven.html
	chromium "${flags[@]}" --window-size=1200,800 --dump-dom "file://$PWD/driven.html" 2>browser.log |
		sed -n '/^BEGIN$/,/^END$/ { //d; s/&lt;/</g; s/&gt;/>/g; p }'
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

@test "the page shows, zooms, searches, inverts and regroups" {
	need_program chromium
	make_known_stacks
	draw --title "$HOSTILE"
	run -0 play <<-'EOF'
		say(document.title, document.querySelectorAll("b").length, text("totals"), text("legend"));
		say(hover(3, 0.1), hue(3, 0.1));
		say(hover(2, 0.02), hue(2, 0.02));
		say(hover(3, 0.2));
		say(hover(3, 0.9));
		say(hover(6, 0.5));
		say(type("PARSE"), type("^serve$|<b>"), type("[lib"));
		mouse("click", 3, 0.9);
		say(hover(4, 0.5), type("parse"));
		press("Escape");
		type("");
		for (const key of ["ArrowUp", "ArrowUp", "ArrowLeft"])
			press(key);
		say(tooltip());
		choose("grouping", "user");
		say(hover(1, 0.9));
		choose("grouping", "cgroup");
		say(hover(1, 0.1));
		choose("grouping", "process");
		say(hover(1, 0.95));
		choose("grouping", "none");
		press("i");
		say(hover(1, 0.1), "<-", hover(2, 0.1));
		choose("event", "page-faults:u");
		say(hover(1, 0.5));
	EOF
	assert_equal "$output" "$HOSTILE 0 1.00 s · 100 samples JIT | kernel | no symbol
main | kernel · [kernel.kallsyms] | Total 10.00% · 100 ms · 10 samples | Self 10.00% · 100 ms blue
[JIT] tid 20 | JIT · [JIT] tid 20 | Total 5.00% · 50.0 ms · 5 samples | Self 5.00% · 50.0 ms green
$HOSTILE | kernel · [kernel.kallsyms] | Total 25.00% · 250 ms · 25 samples | Self 25.00% · 250 ms
serve | kernel · [kernel.kallsyms] | Total 50.00% · 500 ms · 50 samples | Self 20.00% · 200 ms
nothing
Matched 40.00% Matched 75.00% Matched 10.00%
parse | kernel · [kernel.kallsyms] | Total 30.00% · 300 ms · 30 samples | Self 30.00% · 300 ms | Of zoom 60.00% Matched 40.00% of all, 60.00% of zoom
batch | comm | Total 40.00% · 400 ms · 40 samples
alice | user | Total 60.00% · 600 ms · 60 samples
/jobs | cgroup | Total 40.00% · 400 ms · 40 samples
server (11) | process | Total 10.00% · 100 ms · 10 samples
parse | kernel · [kernel.kallsyms] | Total 40.00% · 400 ms · 40 samples <- serve | kernel · [kernel.kallsyms] | Total 30.00% · 300 ms · 30 samples
touch | kernel · [kernel.kallsyms] | Total 100.00% · 7 events · 7 samples"
}

@test "the page of a comparison shows what grew and what went" {
	need_program chromium
	make_changed_stacks
	draw --diff before.data
	run -0 play <<-'EOF'
		const change = (share) => hover(3, share).replace(/ \|.*Change/, "") + " " + hue(3, share);

		say(text("totals"));
		say(change(0.3));
		say(change(0.9));
		choose("side", "before");
		say(change(0.1));
	EOF
	assert_equal "$output" "1.00 s before, 1.22 s after: +220 ms (+22.00%)
grows.constprop.0 +400 ms (+100.00%) red
stays +20.0 ms (+5.00%), within sampling noise grey
goes −200 ms (−100.00%) blue"
}

@test "the page draws only what is visible of 100,000 distinct stacks" {
	need_program chromium
	awk 'BEGIN {
		for (i = 100000; i < 200000; i++)
			printf "main;a%d;b%d;c%d;d%d;e%d\n",
				i / 10000 % 10, i / 1000 % 10, i / 100 % 10, i / 10 % 10, i % 10
	}' | make-profile perf.data
	draw
	run -0 play <<-'EOF'
		say(text("totals"), graph.levels.flat().length, type("e7"));
		mouse("click", 4, 0.005);
		say(hover(5, 0.95).split(" · ")[0], graph.levels.flat().length);
	EOF
	assert_equal "$output" "100 ms · 100,000 samples 1113 Matched 10.00%
c9 | kernel 1115"
}
