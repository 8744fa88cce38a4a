load ../support/common

setup() {
	enter_test_directory
	need_perf_events
	need_reference
}

same_as_reference() {
	assert_prints_as_reference script --no-inline --max-stack 127 "$@"
}

job='split 40 | cat; ls -lR /usr/include/linux >/dev/null'

@test "script equals the reference byte for byte on the reference's recording" {
	reference record -q --no-bpf-event -o perf.data -e cpu-clock,page-faults/period=20/ -d -W \
		--sample-cpu --user-regs=sp --intr-regs=ip --switch-events -- sh -c "$job"
	same_as_reference
	same_as_reference -F +pid,+misc,+dsoff,+weight,+iregs,+uregs,+data_src
	same_as_reference -F event,addr
	same_as_reference --show-task-events --show-mmap-events --show-switch-events
	same_as_reference --symbols three_quarters
}

@test "script equals the reference byte for byte on our recording with stacks" {
	perf record -q -g -e cpu-clock -- sh -c "$job"
	same_as_reference
	same_as_reference -G
	same_as_reference -F comm,ip,sym --dsos split
}
