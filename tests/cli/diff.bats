# perf diff on recordings with known profiles.
load ../support/common
load ../support/report

# profile FILE FUNCTION=SAMPLES...: a millisecond for each sample. Every file has the same symbols.
profile() {
	local file=$1 pair
	shift
	{
		printf '%s count=0\n' parse write gone fresh parse.isra.0
		for pair; do echo "${pair%=*} count=${pair#*=} period=1000000"; done
	} | make-profile "$file"
	cp "$file.kallsyms" kallsyms
}

changes() {
	perf diff --kallsyms kallsyms -s symbol "$@" | squeeze
}

setup() {
	enter_test_directory
	profile perf.data.old parse=500 write=400 gone=100
	profile perf.data parse=1500 write=410 fresh=90
}

@test "shares: delta-abs by default, and delta" {
	assert_equal "$(changes)" "$(
		cat <<-END
			50.00% +25.00% [k] parse
			40.00% -19.50% [k] write
			+4.50% [k] fresh
			10.00% [k] gone
		END
	)"
	assert_equal "$(changes -c delta | sed -n 2p)" '+4.50% [k] fresh'
	assert_equal "$(changes -o 0 -b | tail -1)" '10.00% [k] gone'
}

@test "ratios and weighted differences" {
	assert_equal "$(changes -c ratio | head -3)" \
		$'50.00% 3.000000 [k] parse\n40.00% 1.025000 [k] write\nN/A [k] fresh'
	assert_equal "$(changes -c wdiff:2,1 -F | head -1)" \
		'50.00% 500000000 (1500000000 * 1) - (500000000 * 2) [k] parse'
}

@test "abs shows time, and marks only what exceeds the noise" {
	assert_equal "$(changes -c abs)" "$(
		cat <<-END
			500.00ms +1000.00ms +200.0% * [k] parse
			100.00ms -100.00ms -100.0% * [k] gone
			0.00ms +90.00ms new * [k] fresh
			400.00ms +10.00ms +2.5% [k] write
		END
	)"
	profile perf.data parse=545 write=370 gone=120 fresh=3
	assert_lacks "$(changes -c abs)" '*'
}

@test "every method says when the totals differ" {
	for method in delta-abs delta ratio wdiff:1,1 abs; do
		assert_contains "$(perf diff --kallsyms kallsyms -c $method)" \
			'# Total time differs: 1000.00ms in the baseline, 2000.00ms in perf.data (+100.0%)'
	done
	assert_lacks "$(perf diff --kallsyms kallsyms perf.data perf.data)" Total
}

@test "a function matches its clone" {
	profile perf.data parse.isra.0=500 write=400 gone=100
	assert_equal "$(changes | head -1)" '50.00% +0.00% [k] parse'
}

@test "three recordings, filters and each one's own time" {
	assert_equal "$(changes -S write perf.data.old perf.data perf.data.old)" \
		'40.00% -19.50% +0.00% [k] write'
	assert_equal "$(changes --time :1.0000001,1.0000002 | head -1)" '50.00% +50.00% [k] parse'
}

@test "mistakes are named" {
	run -129 perf diff -c cycles
	assert_contains "$output" "cannot compute 'cycles'"
	run -129 perf diff -o 2
	run -129 perf diff -s overhead
	run -1 perf diff perf.data absent.data
	assert_contains "$output" absent.data
	make-profile other.data faults <<<parse
	run -1 perf diff perf.data other.data
	assert_contains "$output" 'no event in common'
}

@test "the reference prints the same tables" {
	need_reference
	profile perf.data parse=700 write=170 fresh=130
	local options
	while read -ra options; do
		assert_equal "$(perf diff --kallsyms kallsyms "${options[@]}")" \
			"$(reference diff --kallsyms kallsyms "${options[@]}" </dev/null)"
	done <<-END
		-F -p
		-c delta -s comm,sym -t ,
		-c ratio -p -q
		-c wdiff:1,2 -d [kernel.kallsyms]
		-o 0 perf.data.old perf.data perf.data.old
	END
}

# make_runs SIDE MILLISECONDS...: a run for each, which spends so long under "work" and 500 ms elsewhere.
make_runs() {
	local each index=0
	mkdir -p "$1"
	for each in "${@:2}"; do
		((++index))
		printf '%s\n' 'main;work;work.cold;leaf;rest count=0' "main;work;work.cold;leaf count=$each period=1000000" \
			'main;rest count=500 period=1000000' | make-profile "$1/$index.data"
	done
	mv "$1/1.data.kallsyms" symbols
	rm -f "$1"/*.kallsyms
}

@test "--children compares a function with all that it calls, once for each stack" {
	make_runs base 500
	make_runs new 350
	run -0 perf diff --kallsyms symbols -c abs --children -s sym -q base/1.data new/1.data
	assert_contains "$(squeeze <<<"$output")" "500.00ms -150.00ms -30.0% * [k] work"
	assert_equal "$(perf diff --kallsyms symbols --children --json base/1.data new/1.data |
		jq -c 'select(.symbol == "main") | [.event, .recording, .base.period, .new.samples, .new.share, .change]')" \
		'["cpu-clock","new/1.data",1000000000,850,100,-150000000]'
}

@test "--fail-above fails what is slower beyond the spread of the runs, and names it" {
	make_runs base 500 510 490 505 900
	make_runs slow 650 640 660 655 645
	make_runs noisy 300 900 500 1000 700
	run -2 perf diff --kallsyms symbols --base base --new slow/*.data --fail-above ' 5 % '
	assert_contains "$output" "failed: cpu-clock went from 1005.00ms to 1150.00ms (+14.4%) in 5 new runs, above 5%"
	assert_contains "$output" "[k] leaf: 505.00ms to 650.00ms (+28.7%)"
	run -0 perf diff --kallsyms symbols --base base --new slow --fail-above 20
	run -2 perf diff --kallsyms symbols --base base --new slow --fail-above 20 --focus work
	run -0 perf diff --kallsyms symbols --base base --new slow --fail-above 5 --focus rest
	run -0 perf diff --kallsyms symbols --base slow --new base --fail-above 5
	run -0 perf diff --kallsyms symbols --base base --new noisy --fail-above 5
	assert_contains "$output" "above 5% but within noise"
}

@test "--time takes a range for each side, and the total is that of --focus" {
	make_runs base 500 500
	local middle
	middle=$(perf script -i base/1.data -G --ns -F time | sed -n '250s/[ :]//gp')
	assert_equal "$(perf diff --kallsyms symbols --json -s comm --base base --new base --time ":,$middle" |
		jq -c '[.base.samples, .new.samples]')" "[1000,250]"
	assert_contains "$(perf diff --kallsyms symbols --base base --new base --focus work)" \
		"Total time of the chosen stacks is about the same: 500.00ms"
}

@test "a gate that has nothing to judge is an error" {
	make_runs base 500
	run -1 perf diff --kallsyms symbols --base base --new base --fail-above 5 --focus nowhere
	echo 'main;rest comm=other' | make-profile other.data
	run -1 perf diff --kallsyms symbols --base base --new other.data --fail-above 5 --comms app
	assert_contains "$output" "only samples of the baseline"
	run -129 perf diff --base base --fail-above 5
	run -129 perf diff --base base --new base --fail-above much
	make-rarities cycle empty.data
	run -1 perf diff --base base --new empty.data --fail-above 5
}
