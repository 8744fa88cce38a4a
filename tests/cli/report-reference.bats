# perf report prints what the reference prints.
load ../support/common
load ../support/report

setup() {
	enter_test_directory
	need_reference
}

# Takes sets of options from standard input, one to a line.
compare_profile() {
	local options
	while read -ra options; do
		assert_as_reference -i p.data --kallsyms p.data.kallsyms "${options[@]}"
	done
}

@test "tables" {
	random_profile 1 60 | sed 's/^[^ ]*;//' | make-profile p.data
	compare_profile <<-END
		-n
		-s pid,cpu,time
		-s period,sym -q
		-s time,overhead,comm --ns
		-F +period -s sym,dso --show-cpu-utilization
		-t , -n
		-w 10,5,0,6
		--comms worker-1 --percent-limit 2
		--symbols main --percentage relative
		-s pid,sym --tid 101 -C 1-2 --time 1.1,1.3
		--hierarchy -n
		--hierarchy -s cpu,{comm,sym} --percent-limit 9
	END
}

@test "call graphs" {
	random_profile 2 80 | make-profile p.data
	compare_profile <<-END
		-g graph
		-s sym
		-s comm -g graph,2,3,period
		-g callee --percent-limit 3
		--no-children -s sym
		--no-children -G -g graph,0,count
		-g fractal,10
		-g fractal,5,callee --no-children -s sym
		-g flat
		-g folded,0.1
	END
}

@test "several events" {
	random_profile 3 60 6 4 2 | make-profile p.data page-faults context-switches
	compare_profile <<-END
		-s sym
		--group -n -g none
		--group --hierarchy -g none
	END
}
