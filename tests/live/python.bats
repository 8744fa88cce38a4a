# CPython by its own functions. PERF_TEST_PYTHONS lists more interpreters to try.
load ../support/runtimes

PYTHON=/usr/bin/python3
ROOT='<module>;.*_start$'

setup() {
	need_perf_events
	need_program $PYTHON
	enter_test_directory
	cp "$PROGRAMS/split.py" .
}

pythons() {
	installed PERF_TEST_PYTHONS $PYTHON /usr/{,local/}bin/python3.{9,1[0-4]}
}

as_own_user() {
	need_paranoid 2
	make_spare_user
	cp "$PROGRAMS/split.py" .
}

need_bpf() {
	need_root
	! perf record -v --call-graph unwind true 2>&1 | grep "from outside" || skip "BPF programs cannot be loaded"
}

@test "the offsets into each Python are those of its headers" {
	local python include tried=0
	cat >layout.c <<'END'
#define Py_BUILD_CORE 1
#include <Python.h>
#include <frameobject.h>
#include <internal/pycore_interp.h>
#include <internal/pycore_runtime.h>
#include <stddef.h>
#define AT(type, field) printf(", %zu", offsetof(type, field))
#define WORD(field) printf(", %zu", offsetof(_Py_DebugOffsets, field) / 8)
#if PY_MINOR_VERSION == 11 || PY_MINOR_VERSION == 12
#include <internal/pycore_frame.h>
#endif
int main(void)
{
	printf("{ %d", PY_MINOR_VERSION);
#if PY_MINOR_VERSION >= 13
	WORD(runtime_state.interpreters_head), WORD(interpreter_state.next), WORD(interpreter_state.threads_head);
	WORD(thread_state.next), WORD(thread_state.thread_id), WORD(thread_state.current_frame), printf(", 0");
	WORD(interpreter_frame.previous), WORD(interpreter_frame.executable), WORD(interpreter_frame.instr_ptr);
	WORD(interpreter_frame.owner), WORD(code_object.filename), WORD(code_object.qualname);
	WORD(code_object.linetable), WORD(code_object.firstlineno), WORD(code_object.co_code_adaptive);
	WORD(unicode_object.asciiobject_size);
#else
	AT(_PyRuntimeState, interpreters.head), AT(PyInterpreterState, next);
#if PY_MINOR_VERSION >= 11
	AT(PyInterpreterState, threads.head), AT(PyThreadState, next), AT(PyThreadState, thread_id);
	AT(PyThreadState, cframe), AT(_PyCFrame, current_frame), AT(_PyInterpreterFrame, previous);
	AT(_PyInterpreterFrame, f_code), AT(_PyInterpreterFrame, prev_instr);
#if PY_MINOR_VERSION == 11
	AT(_PyInterpreterFrame, is_entry);
#else
	AT(_PyInterpreterFrame, owner);
#endif
	AT(PyCodeObject, co_filename), AT(PyCodeObject, co_qualname), AT(PyCodeObject, co_linetable);
	AT(PyCodeObject, co_firstlineno), AT(PyCodeObject, co_code_adaptive);
#else
	AT(PyInterpreterState, tstate_head), AT(PyThreadState, next), AT(PyThreadState, thread_id);
	AT(PyThreadState, frame), printf(", 0"), AT(PyFrameObject, f_back), AT(PyFrameObject, f_code);
	AT(PyFrameObject, f_lasti), printf(", 0"), AT(PyCodeObject, co_filename), AT(PyCodeObject, co_name);
#if PY_MINOR_VERSION == 9
	AT(PyCodeObject, co_lnotab);
#else
	AT(PyCodeObject, co_linetable);
#endif
	AT(PyCodeObject, co_firstlineno), AT(PyCodeObject, co_code);
#endif
	printf(", %zu", sizeof(PyASCIIObject));
#endif
	puts(" },");
}
END
	for python in $(pythons); do
		include=$("$python" -c 'import sysconfig; print(sysconfig.get_path("include"))')
		[[ -f $include/Python.h ]] || continue
		gcc -w -I"$include" layout.c -o layout
		assert_contains "$(<"$PROJECT/util/runtime/python/interpreter.c")" "$(./layout)"
		tried=$((tried + 1))
	done
	((tried)) || skip "no Python has its headers"
}

@test "each Python's 75% and 25% are found, started and attached" {
	local python
	for python in $(pythons); do
		record -- "$python" split.py both 1.5
		assert_split '' "$ROOT"
		attach 1.5 env "$python" split.py both 60
		assert_split '' "$ROOT"
	done
}

@test "so they are by their own user, who has no BPF" {
	local python
	as_own_user
	for python in $(pythons); do
		as_spare_user test -x "$python" || continue
		as_spare_user perf record "${UNWIND[@]}" -- "$python" split.py both 1.5
		fold
		assert_split '' "$ROOT"
		[[ $(cat /proc/sys/kernel/yama/ptrace_scope 2>/dev/null) != [1-3] ]] || continue
		attach 1.5 as_spare_user "$python" split.py both 60
		assert_split '' "$ROOT"
	done
}

# assert_shapes RUNNER
assert_shapes() {
	local python mode
	declare -A wanted=(
		[threads]=';both;(Thread\.)?run;.*clone3?$' [forks]=";both;forks;$ROOT" [letters]=';größe_測定;letters;'
		[generators]=';numbers;generators;' [coroutines]=';serve;.*_run_once;.*coroutines;')
	for python in $(pythons); do
		"$1" test -x "$python" || continue
		for mode in "${!wanted[@]}"; do
			"$1" perf record "${UNWIND[@]}" -- "$python" split.py "$mode" 0.6
			fold
			assert_share '^heavy;' "^heavy${wanted[$mode]}" 95
		done
		"$1" perf record "${UNWIND[@]}" -- "$python" split.py native 0.3
		fold
		assert_share ';deflate;' ";deflate;(.*;)?pack;native;$ROOT" 90
	done
}

@test "threads, forks, generators, coroutines, any letters and calls into C" {
	assert_shapes env
}

@test "the same from outside" {
	as_own_user
	assert_shapes as_spare_user
}

# In how many stacks made_N calls the callee of another N, and in how many its own.
count_replaced() {
	grep -oE 'callee_[01];made_[0-9]+' folded | awk -F '[_;]' '{ count[$2 == $4 % 2]++ }
		END { print count[0] + 0, count[1] + 0 }'
}

@test "code at the address of freed code has its own name, or none" {
	local python wrong right
	need_bpf
	as_own_user
	for python in $(pythons); do
		record -- "$python" split.py replaced 0.5
		read -r wrong right < <(count_replaced)
		assert_equal "$wrong" 0
		assert_between "$right" 100 600
		rm perf.data
		as_spare_user test -x "$python" || continue
		as_spare_user perf record "${UNWIND[@]}" -- "$python" split.py replaced 0.5
		fold
		read -r wrong right < <(count_replaced)
		assert_equal "$wrong" 0
	done
}

@test "a stack that is deeper than is read says so" {
	record -- $PYTHON split.py deep 0.3
	assert_share '^heavy;' '^heavy;descend;descend;.*descend;\[truncated\]$' 95
	assert_contains "$(<said)" "were cut short"
}

@test "files and lines serve report, script, annotate, pprof and the page" {
	local line
	line=$(line_of split.py "the line of heavy")
	record -- $PYTHON split.py letters 0.5
	assert_equal "$(perf report --stdio -q --no-children -g none -s sym,dso,srcline | head -1 | squeeze | cut -d' ' -f3-)" \
		"heavy split.py $line"
	assert_contains "$(perf script -F ip,sym,srcline)" "$line"
	assert_between "$(perf annotate --stdio heavy | awk '/the line of heavy/ { print $1 }')" 40 95
	perf data convert --to-pprof profile.gz
	zcat profile.gz | grep -aq "$PWD/split.py"
	perf flamegraph -i perf.data -o page.html
	grep -q heavy page.html
}

@test "--frames shows one kind or all, and self time follows" {
	leader() { perf report --stdio -q --no-children -g none -s dso "$@" 2>/dev/null | awk 'NR == 1 { print $2 }'; }
	record -- $PYTHON split.py native 0.5
	assert_contains "$(leader)" libz
	assert_equal "$(leader --frames managed)" split.py
	fold --frames ' Managed'
	assert_share '(^|;)pack;' '^pack;native;<module>$' 100
	assert_share . '^\[native\]$' 0.01 40
	fold --frames native
	assert_share . '(^|;)pack;|<module>' 0 0
	assert_share ';deflate;' '_PyEval_EvalFrameDefault' 100
	fold --frames all
	assert_share '(^|;)pack;' 'pack;native;<module>;_PyEval_EvalFrameDefault;' 100
	fold --max-stack 2 --frames managed
	assert_share '(^|;)pack;' '^pack;native$' 100
	run -129 perf report --frames python
	assert_contains "$output" "managed"
}

@test "a wait has the Python functions that it was in" {
	need_root
	perf record -q --off-cpu --call-graph unwind -- $PYTHON split.py sleeps 0.5
	assert_between "$(perf report --stdio -q --cpu-time off -g none -s sym 2>/dev/null | awk '$NF == "nap" { print $1 + 0 }')" 50 100
}

@test "names survive a pipe, a kill, a switch of files and the flight recorder, and upstream reads them" {
	perf record "${UNWIND[@]}" -o - -- $PYTHON split.py letters 0.4 | fold -i -
	assert_share . '^heavy;größe_測定;' 50

	start $PYTHON split.py letters 60
	local python=$STARTED_PID file
	start_recorder perf record "${UNWIND[@]}" -p "$python"
	wait_for has_samples heavy
	kill -KILL "$RECORDER"
	fold
	assert_share . '^heavy;größe_測定;' 90

	perf record "${UNWIND[@]}" -p "$python" -o part --switch-output=1s -- sleep 1.6
	perf record "${UNWIND[@]}" -p "$python" -o part.flight --overwrite -- sleep 0.5
	for file in part.*; do
		fold -i "$file"
		assert_share . '^heavy;größe_測定;' 90
	done
	assert_upstream_agrees part.flight comm,pid,tid,time,event
}

@test "--no-runtimes reads none, and each recording without them has one hint" {
	record --no-runtimes -- $PYTHON split.py both 0.3
	assert_share . heavy 0 0
	assert_equal "$(perf report --stdio 2>&1 >/dev/null | grep ^hint)" \
		"hint: to see Python's functions by name, record without --no-runtimes"
	assert_equal "$(hints_of $PYTHON split.py both 0.3)" \
		"hint: to see Python's functions by name, record with '--call-graph unwind'"
}

@test "stacks pass through the trampolines of -X perf, which add no frames of their own" {
	local python tried=0
	for python in $(pythons); do
		"$python" -c 'import sys; sys.activate_stack_trampoline' 2>/dev/null || continue
		record --no-runtimes -- "$python" -X perf split.py letters 0.3
		assert_share 'py::heavy' 'py::heavy.*py::letters.*_start$' 98
		record -- "$python" -X perf split.py letters 0.3
		assert_share '^heavy' "^heavy;größe_測定;letters;$ROOT" 98
		tried=$((tried + 1))
	done
	((tried)) || skip "needs Python 3.12 or later"
}

@test "a Python that ends, or scribbles over its frames, harms nothing" {
	cat >scribble.py <<'END'
import ctypes, os, random, sys, time
random.seed(int(sys.argv[1]))
state = ctypes.pythonapi.PyThreadState_Get
state.restype = ctypes.c_void_p
def work(depth):
    if depth:
        return work(depth - 1)
    code = id(work.__code__)
    ctypes.memmove(code + 112, random.randbytes(32), 32)
    end = time.time() + 0.1
    while time.time() < end:
        pass
    ctypes.memmove(state() + 8, state().to_bytes(8, sys.byteorder), 8)
    while time.time() < end + 0.1:
        pass
    os._exit(0)
work(5)
END
	record -- sh -c "for seed in 1 2 3; do $PYTHON scribble.py \$seed; done; true"
	assert_contains "$(<said)" "lack its functions"
	assert_share . '_start$' 90
}
