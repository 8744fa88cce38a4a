# What perf probe makes of a definition, and what perf trace refuses. Nothing here changes the kernel.
# shellcheck disable=SC2016 # '$retval' is a probe's own word
load ../support/common

@test "definitions are the reference's" {
	need_reference
	local text
	for text in three_quarters 'three_quarters%return $retval' 'main argc argv[0]:string' 'main $params' 'app:start=main n=%di:u32'; do
		need_x86
		assert_prints_as_reference probe -x "$WORKLOADS/split" -D "$text"
	done
}

@test "without optimization, parameters are read once they are in their places" {
	need_x86
	gcc -O0 -g -o app -x c - <<<'int add(int left, short right) { return left + right; } int main(void) { return add(1, 2); }'
	[[ $(perf probe -x ./app -D ' add  left right'$'\r') =~ left=-[0-9]+\(%bp\):s32\ right=-[0-9]+\(%bp\):s16$ ]]
}

@test "markers have their semaphores and arguments" {
	need_x86
	[[ -e /usr/include/x86_64-linux-gnu/sys/sdt.h ]] || skip "needs <sys/sdt.h>"
	gcc -O2 -o app -x c - <<<'#define _SDT_HAS_SEMAPHORES 1
		#include <sys/sdt.h>
		unsigned short shop_sale_semaphore __attribute__((section(".probes")));
		int main(int count, char **words) { STAP_PROBE3(shop, sale, count, words, 7); }'
	[[ $(perf probe -x ./app -D sdt_shop:sale) == p:sdt_shop/sale\ $PWD/app:0x*\(0x*\)\ 'arg1=%di:s32 arg2=%si:u64 arg3=\7:s32' ]]
	assert_equal "$(perf list --raw-dump usdt:./app)" "usdt:$PWD/app:shop:sale "
}

# assert_points_at TEXT COLUMN CAUSE
assert_points_at() {
	! perf probe -x "$WORKLOADS/calls" -D "$1" 2>said || fail "'$1' was accepted"
	assert_contains "$(head -1 said)" "$3"
	assert_equal "$(sed -n 3p said)" "$(printf '\t%*s^' "$2" '')"
}

@test "bad text is pointed at" {
	assert_points_at 'serve%retur' 5 "expected '%return'"
	assert_points_at 'serve+x' 6 "'x'"
	assert_points_at 'serve+2' 0 "no instruction begins"
	assert_points_at 'serve request->nope' 13 "no member 'nope'"
	assert_points_at 'serve request:float' 14 "not a type"
	assert_points_at 'serve $retval' 6 "needs %return"
	assert_points_at 'serve;spin*' 5 "not supported"
	assert_points_at 'a-b=serve' 1 "only letters"
	assert_points_at 'nope' 0 "has no function 'nope'"
	assert_points_at 'calls.c:1' 0 "no statement begins at line 1"
}

@test "trace names what is wrong with its options" {
	run -129 perf trace -e opnat true
	assert_contains "$output" "did you mean 'openat'?"
	run -129 perf trace -s --failure true
	run -129 perf trace --by host true
	run -129 perf trace --duration soon true
	make-session owners perf.data
	run -1 perf trace -i perf.data
	assert_contains "$output" "holds no system calls"
}
