# The page of perf flamegraph, driven in Chromium.
load ../support/common
load ../support/exports

setup() {
	need_program chromium
	need_program node
	enter_test_directory
}

draw() {
	perf flamegraph -q --kallsyms perf.data.kallsyms "$@"
}

@test "the page shows, zooms, searches, inverts and regroups" {
	make_known_stacks
	draw --title "$HOSTILE"
	run -0 play <<-'EOF'
		say(await inPage("document.title + document.querySelectorAll('b').length"), await text("#totals"), await text("#legend"));
		say(await hue(box(3, 0.1)), await hover(box(3, 0.1)));
		say(await hue(box(2, 0.02)), await hover(box(2, 0.02)));
		say(await hover(box(3, 0.2)));
		say(await hover(box(6, 0.5)));
		say(await search("PARSE"), await search("^serve$|<b>"), await search("[lib"));
		await click(box(3, 0.9));
		say(await hover(box(4, 0.5)), await search("parse"));
		await search("");
		await press("Escape", "ArrowUp", "ArrowUp", "ArrowLeft");
		say(await tooltip());
		for (const [grouping, share] of [["user", 0.9], ["cgroup", 0.1], ["process", 0.95]]) {
			await choose("#group", grouping);
			say(await hover(box(1, share)));
		}
		await choose("#group", "none");
		await press("i"); // while the list has the focus
		say(await hover(box(1, 0.1)), "<-", await hover(box(2, 0.1)));
		await choose("#event", "page-faults:u");
		say(await hover(box(1, 0.5)));
	EOF
	assert_equal "$output" "${HOSTILE}0 1.00 s · 100 samples JIT | kernel | no symbol
blue main | kernel · [kernel.kallsyms] | Total 10.00% · 100 ms · 10 samples | Self 10.00% · 100 ms
green [JIT] tid 20 | JIT · [JIT] tid 20 | Total 5.00% · 50.0 ms · 5 samples | Self 5.00% · 50.0 ms
$HOSTILE | kernel · [kernel.kallsyms] | Total 25.00% · 250 ms · 25 samples | Self 25.00% · 250 ms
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

@test "a literal match wins, an invalid pattern says so, and groups are not searched" {
	make_known_stacks
	draw
	run -0 play <<-'EOF'
		for (const words of ["[lib.so]", "[truncated]", "parse(", "server", "batch"])
			say(await search(words));
	EOF
	assert_equal "$output" "Matched 10.00%
Matched 0.00%
No name holds that, and it is not a valid pattern
Matched 0.00%
Matched 0.00%"
}

@test "the view is in the address: it can be gone back to, reloaded and sent" {
	make_known_stacks
	draw
	run -0 play <<-'EOF'
		const look = async () => say(await value("#group"), await value("#search") || "-", (await hover(box(2, 0.02))).split(" |")[0]);

		await choose("#group", "user");
		await click(box(1, 0.9));
		await search("parse");
		await look();

		const address = await inPage("location.href");

		await reload();
		await look();
		for (let step = 0; step < 3; step++)
			await back();
		await look();
		await open(address);
		await look();
		await open(address.split("#")[0] + "#group=colour&zoom=99.0.7&time=x&strips=-1_99999&chosen=1e9&focus=(&event=");
		say(await value("#group"), await text("#totals"));
	EOF
	assert_equal "$output" "user parse main
user parse main
comm - [JIT] tid 20
user parse main
comm 0 ns · 0 samples"
}

@test "a double click zooms once, and the zoom outlasts another grouping and direction" {
	make_known_stacks
	draw
	run -0 play <<-'EOF'
		const total = async (place) => (await hover(place)).replace(/ \|.*Total(.*?%).*/, "$1");

		await click(box(3, 0.9), { times: 2 });
		say(await total(box(3, 0.02)), await total(box(4, 0.5)));
		await press("i");
		say(await total(box(0, 0.5)), await total(box(2, 0.1)), await total(box(2, 0.9)));
		await choose("#group", "user");
		say(await total(box(1, 0.02)), await text("#filters"));
		await choose("#group", "comm");
		await press("i");
		say(await total(box(3, 0.02)));
	EOF
	assert_equal "$output" "serve 50.00% parse 30.00%
serve 50.00% parse 30.00% serve 20.00%
alice 50.00% zoom serve✕
serve 50.00%"
}

@test "a band of narrow boxes is searched and opened" {
	awk 'BEGIN { print "main;wide count=12000"; for (i = 1000; i < 4000; i++) print "main;leaf" i }' | make-profile perf.data
	draw --inverted --group-by none
	run -0 play <<-'EOF'
		say(await hue(box(1, 0.99)), await hover(box(1, 0.99)));
		say(await search("leaf3[7-9]"), await hue(box(1, 0.99)), await hue(box(1, 0.81)));
		await click(box(1, 0.99));
		say((await hover(box(1, 0.999))).split(" |")[0], await text("#matched"));
		await reload();
		say((await hover(box(1, 0.001))).split(" |")[0]);
	EOF
	assert_equal "$output" "grey 300 narrow boxes | click to open them | Total 2.00% · 300 µs · 300 samples
Matched 2.00% purple grey
leaf3999 Matched 2.00% of all, 100.00% of zoom
leaf3700"
}

@test "a tap gives figures, the outline shows in the dark, and the tooltip follows scrolling" {
	printf '%s\n' "$(seq -s ';' -f 'f%.0f' 60)" | make-profile perf.data
	draw --inverted --group-by none
	run -0 play <<-'EOF'
		const name = async () => (await tooltip()).split(" |")[0];

		await scheme("dark");
		await hover(box(2, 0.5));
		say(await name());

		const { top, left } = await boundsOf("#outline");
		const light = async (y) => (await pixel({ x: left + 50, y }))[0];

		say(await light(top) < 80, await light(top - 1) > 200);
		await wheel(box(2, 0.5), 19 * 10);
		say(await name());
		await reload();
		await touchScreen();
		await inPage("document.getElementById('scroller').scrollTop = 0");
		await tap(box(5, 0.5));
		say(await name(), await inPage("location.hash") || "-");
		await tap(box(5, 0.5));
		say((await inPage("location.hash")).split("=")[0]);
	EOF
	assert_equal "$output" $'f59\ntrue true\nf49\nf56 -\n#zoom'
}

@test "a time and strips are selected, and the graph and the table follow" {
	make-profile perf.data <<-EOF
		$(seq -f 'main;early period=10000000 pid=10 comm=web uid=1001 user=alice ms=%.0f' 1010 10 2000)
		$(seq -f 'main;late;step period=10000000 pid=10 comm=web uid=1001 user=alice ms=%.0f' 2010 10 3000)
		$(seq -f 'main;other;step period=10000000 pid=20 comm=job uid=1002 user=bob ms=%.0f' 2510 10 3000)
	EOF
	draw
	run -0 play <<-'EOF'
		say(await hue(strip(1, 0.5)), await hue(strip(1, 0.9)), await hover(strip(0, 0.5)));
		await drag(strip(0, 0.5), strip(0, 1));
		say(await text("#totals"), await rows("#functions"));
		await click(control("#functions button"));
		say(await rows(".callers"));
		await click(strip(1, 0.2));
		say(await text("#totals"), await rows(".callers"));
		await click(strip(0, 0.2), { modifiers: 2 });
		say(await text("#totals"));
		await press("z");
		say(await hue(strip(1, 0.4)), await hue(strip(1, 0.6)));
		await choose("#fold", "user");
		say(await hover(strip(1, 0.5)));
		await press("Escape", "Escape");
		await click(control("th[data-sort=total]"));
		say(await rows("#functions"));
		await hover(box(3, 0.3));
		await press("x");
		say(await text("#totals"), await text("#filters"));
		await search("other");
		await mouse("mouseMoved", control("#title"));
		await press("f");
		say(await text("#totals"), await hover(strip(1, 0.5)));
	EOF
	assert_equal "$output" "grey orange web (10) | thread | Busy 2.00 s
1.50 s · 150 samples 100.00% 100.00% step | 0.00% 100.00% main | 0.00% 66.67% late | 0.00% 33.33% other
66.67% 1.00 s late | 33.33% 500 ms other
500 ms · 50 samples 100.00% 500 ms other
1.50 s · 150 samples
grey orange
bob | user | Busy 500 ms
0.00% 100.00% main | 60.00% 60.00% step | 0.00% 40.00% late | 40.00% 40.00% early | 0.00% 20.00% other
1.50 s · 150 samples ignore \"early\"✕
500 ms · 50 samples nothing"
}

@test "--cpu-time both offers on, off and their sum, and a selection cuts a wait" {
	make-session waits perf.data
	perf flamegraph -q --cpu-time both
	run -0 play <<-'EOF'
		say((await hover(strip(1, 0.25))).split(" | ").slice(0, 4).join(" | "));
		say(await hover(strip(1, 0.8)).then((words) => words.split(" | ")[2]));
		await drag(strip(0, 0), strip(0, 0.05));
		say(await text("#totals").then((words) => words.replace(/^(49|50)\.\d/, "50")));
	EOF
	assert_equal "$output" 'lock g_mu | worker (10) | Length 300 ms | Woken by jan\x1b[2Jitor in compact
Length 200 ms in 100 waits
50 ms · 1 wait'
}

@test "several recordings lie on one axis, by time of day" {
	printf '%s\n' 'main;night wall=1798761600 boot=1 ms=1000 period=1000000000' | make-profile perf.data
	printf '%s\n' 'main;night wall=1798765200 boot=2 ms=1000 period=3000000000' | make-profile later.data
	draw -i perf.data later.data
	run -0 play <<-'EOF'
		await drag(strip(0, 0.5), strip(0, 1));
		say(await text("#totals"), (await text("#filters")).replace(/.*--time (.{15}).*,(.{19}).*/, "$1 $2"));
	EOF
	[[ $output == "3.00 s · 1 sample 2027-01-01T00:"[23]" 2027-01-01T01:00:01" ]] || fail "$output"
}

@test "a comparison opens with what grew and with what went" {
	make_changed_stacks
	draw --diff before.data
	run -0 play <<-'EOF'
		const change = async (share) => await hue(box(3, share)) + " " + (await hover(box(3, share))).replace(/ \|.*Change/, "");

		say(await text("#totals"));
		for (const share of [0.1, 0.3, 0.9])
			say(await change(share));
		await choose("#width", "after");
		say(await change(0.1), await rows("#functions"));
	EOF
	assert_equal "$output" "1.00 s before, 1.22 s after: +220 ms (+22.00%)
blue goes −200 ms (−100.00%)
red grows.constprop.0 +400 ms (+100.00%)
grey stays +20.0 ms (+5.00%), within sampling noise
red grows.constprop.0 +400 ms (+100.00%) 65.57% 65.57% +400 ms grows.constprop.0 | 0.00% 100.00% +220 ms main | 0.00% 0.00% −200 ms goes | 34.43% 34.43% +20.0 ms stays"
}

@test "the page's table is report's, and a sample takes few bytes" {
	make_busy_server perf.data 40000
	draw
	assert_between "$(stat -c %s flamegraph.html)" 200000 900000
	run -0 play <<-'EOF'
		await click(control("th[data-sort=total]"));
		console.log((await rows("#functions")).replaceAll(" | ", "\n"));
	EOF
	perf report --stdio -q -g none -s sym --kallsyms perf.data.kallsyms | squeeze | awk '{ print $2, $1, $4 }' >reported
	assert_equal "$(squeeze <<<"$output" | wc -l)" 100
	# The two round a half differently.
	assert_equal "$(squeeze <<<"$output" | awk 'NR == FNR { self[$3] = $1; total[$3] = $2; next }
		($1 - self[$3]) ^ 2 + ($2 - total[$3]) ^ 2 > 0.00021' reported -)" ""
}
