# How often "diff --fail-above 5%" fails five runs a side of a fixed job, and of one that does 15% more.
bench_gate() {
	local trial run side caught=0 alarms=0
	local -A rounds=([base]=100 [same]=100 [slow]=115)
	for ((trial = 0; trial < 20; trial++)); do
		for run in 1 2 3 4 5; do
			for side in base same slow; do
				mkdir -p "gate/$side"
				rm -f "gate/$side/$run.data"
				"$PERF" record -q -g -o "gate/$side/$run.data" sorter "${rounds[$side]}"
			done
		done
		"$PERF" diff -q --base gate/base --new gate/slow --fail-above 5% &>/dev/null || caught=$((caught + ($? == 2)))
		"$PERF" diff -q --base gate/base --new gate/same --fail-above 5% &>/dev/null || alarms=$((alarms + 1))
	done
	row "diff gate, 15% slower is caught" "$caught of 20" "" "" 19
	row "diff gate, the same job fails" "$alarms of 20" "" "" 1
}

bench_gate
