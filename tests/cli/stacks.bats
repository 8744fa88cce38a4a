# Unwinding and inlined calls, on samples that are made up.
# shellcheck disable=SC2154 # 'run' sets stderr
load ../support/common
load ../support/stacks

USER_CONTEXT=chain=-512

# words COUNT: that many zeroes on the stack.
words() {
	local i
	for ((i = 0; i < $1; i++)); do echo stack=0; done
}

# return_to FUNCTION: the address after its call, in arm64.s.
return_to() {
	local -A offsets=([_start]=4 [outer]=16 [bare]=12)
	address_of arm "$1" "${offsets[$1]}"
}

# The stack of arm64.s from bare() up, starting at 0x8000. outer() signed its return address.
arm64_stack() {
	printf 'stack=%s\n' 0x8040 "$(return_to outer)" 0 0 0 0 0 0 \
		0 $(($(return_to _start) | 0x55a5 << 39)) 0 0 0 0
}

# arm64_sample IP ITEM...: a sample whose link register leads to bare().
arm64_sample() {
	make-stack-sample perf.data aarch64 "$PWD/arm" "ip=$1" r29=0x8000 \
		"r30=$(return_to bare)" r31=0x8000 "r32=$1" "${@:2}"
}

# inlined_sample BINARY: a callchain in the loop of inlined.c, called from main().
inlined_sample() {
	local loop call
	loop=$(objdump -d --disassemble=host "$1" | awk '$0 ~ /\tj(g|ne) / { print $1; exit }')
	call=$(objdump -d --disassemble=main "$1" | grep -A1 'call.*<host>' | awk 'END { print $1 }')
	loop=$((LOAD_ADDRESS + 0x${loop%:}))
	make-stack-sample perf.data x86_64 "$PWD/$1" "ip=$loop" $USER_CONTEXT "chain=$loop" \
		"chain=$((LOAD_ADDRESS + 0x${call%:}))"
}

assert_shows_inlined_calls() {
	inlined_sample "$1"
	run --separate-stderr perf script -F ip,sym,srcline
	assert_equal "$(sed -E 's/^\s*[0-9a-f]{8} //' <<<"$output" | xargs)" "inner $(mark loop) (inlined) \
middle $(mark middle) (inlined) host $(mark host) launch $(mark launch) (inlined) main $(mark main)"
	assert_equal "$stderr" ""
}

# shellcheck disable=SC2046 # lists of items
@test "arm64: a link register, a frame without CFI and a signed return address" {
	build_arm64 arm
	arm64_sample "$(address_of arm leaf)" copy=8192 $(arm64_stack)
	assert_equal "$(stacks 2>&1)" "leaf;bare;outer;_start"
	assert_equal "$(stacks --max-stack 2 2>&1)" "leaf;bare"
}

# shellcheck disable=SC2046
@test "arm64: a PLT stub has no CFI" {
	build_arm64 arm
	local plt
	plt=$(readelf -SW arm | sed -nE 's/.* \.plt +PROGBITS +([0-9a-f]+) .*/0x\1/p')
	arm64_sample $((LOAD_ADDRESS + plt + 36)) copy=8192 $(arm64_stack)
	assert_contains "$(stacks)" ";bare;outer;_start"
}

# shellcheck disable=SC2046
@test "arm64: a signal frame leads to the interrupted function" {
	build_arm64 arm
	local leaf frame_size=$(((39 + 33) * 8))
	leaf=$(address_of arm leaf)
	make-stack-sample perf.data aarch64 "$PWD/arm" "ip=$leaf" r29=0 \
		"r30=$(address_of arm sigreturn)" r31=$((0x8000 - frame_size)) "r32=$leaf" copy=8192 \
		$(words $((39 + 29))) stack=0x8000 "stack=$(return_to bare)" stack=0x8000 \
		"stack=$leaf" $(arm64_stack)
	assert_equal "$(stacks 2>&1)" "leaf;sigreturn;leaf;bare;outer;_start"
}

@test "arm64: with -g, the caller of a leaf comes from the link register" {
	build_arm64 arm
	local leaf
	leaf=$(address_of arm leaf)
	arm64_sample "$leaf" $USER_CONTEXT "chain=$leaf" "chain=$(return_to outer)"
	assert_equal "$(stacks)" "leaf;bare;outer"
}

# shellcheck disable=SC2046
@test "a stack that is deeper than its copy is marked and counted" {
	build_arm64 arm
	arm64_sample "$(address_of arm leaf)" copy=64 $(arm64_stack | head -8)
	run --separate-stderr stacks
	assert_equal "$output" "leaf;bare;outer;[truncated]"
	assert_contains "$stderr" "1 of 1 stacks (100.0%) were cut short"
	assert_contains "$stderr" "--call-graph unwind"
}

# shellcheck disable=SC2046
@test "another build of a binary does not lend its unwind tables" {
	build_arm64 arm
	arm64_sample "$(address_of arm leaf)" copy=8192 $(arm64_stack)
	build_arm64 arm -Wl,--build-id=0x1234
	run --separate-stderr stacks
	assert_equal "$output" "[unknown];[unknown];[unknown]"
	assert_contains "$stderr" "arm, which is gone or is not the file that ran"
}

@test "last branch records stand in for the user part of a callchain" {
	build_arm64 arm
	local leaf
	leaf=$(address_of arm leaf)
	make-stack-sample perf.data aarch64 "$PWD/arm" "ip=$leaf" $USER_CONTEXT "chain=$leaf" chain=1 \
		"call=$(address_of arm bare 8)" "call=$(address_of arm outer 12)"
	assert_equal "$(stacks)" "leaf;bare;outer"
	need_reference
	assert_equal "$(perf script -F ip)" "$(reference script -F ip)"
}

@test "every frame of a long callchain is shown, and one at the kernel's limit is counted" {
	build_arm64 arm
	local chain=() leaf i
	leaf=$(address_of arm leaf)
	for ((i = 0; i < 300; i++)); do chain+=("chain=$leaf"); done
	make-stack-sample perf.data aarch64 "$PWD/arm" "ip=$leaf" $USER_CONTEXT "${chain[@]}"
	assert_equal "$(stacks 2>&1 | tr ';' '\n' | uniq -c | xargs)" "300 leaf"
	make-stack-sample perf.data aarch64 "$PWD/arm" "ip=$leaf" $USER_CONTEXT "${chain[@]:0:127}"
	assert_contains "$(stacks 2>&1)" "cut short at the kernel's limit of 127 frames"
}

@test "inlined calls and their lines come from DWARF 4 and 5, compressed or split" {
	need_x86
	local flags
	for flags in -gdwarf-4 -gdwarf-5 "-g -gz=zlib" "-g -gz=zlib-gnu" "-g -Wl,--compress-debug-sections=zstd" \
		"-gdwarf-4 -gsplit-dwarf" "-gdwarf-5 -gsplit-dwarf" "-g -flto -fno-ipa-cp -rdynamic"; do
		echo "$flags"
		# shellcheck disable=SC2086
		build app inlined.c $flags
		assert_shows_inlined_calls app
	done
	assert_equal "$(stacks --no-inline)" "host;main"
}

@test "inlined calls are found in clang's DWARF, which lists no address ranges" {
	need_x86
	need_program clang
	COMPILER=clang build app inlined.c -g
	assert_shows_inlined_calls app
}

@test "inlined calls come from a separate debug file and dwz's common file" {
	need_x86
	need_program dwz
	build app inlined.c -g
	build twin inlined.c -g -DTWIN -Wl,--build-id=0x1234
	dwz -m common.debug -M common.debug app twin
	objcopy --only-keep-debug app app.debug
	objcopy --strip-debug --add-gnu-debuglink=app.debug app
	assert_shows_inlined_calls app
	rm common.debug
	assert_contains "$(stacks 2>&1)" "its DWARF needs '$PWD/common.debug'"
}

@test "a large compressed section is inflated once, if the cache has room for it" {
	need_x86
	printf 'enum padding { %s };\n' "$(printf 'a_long_name_that_fills_the_string_table_%d,' {1..2000})" >padding.h
	build app inlined.c -g -gz=zlib -include padding.h -fno-eliminate-unused-debug-types -Wl,--build-id
	PERF_BUILDID_CACHE_LIMIT=1K assert_shows_inlined_calls app
	assert_prints_nothing perf buildid-cache
	assert_shows_inlined_calls app
	local kept=("$HOME"/.cache/perf-ng/build-id/*/debug_str-*)
	sed -i 's/\x00middle\x00/\x00cached\x00/' "${kept[0]}"
	assert_contains "$(stacks)" "cached (inlined)"
	touch -d yesterday app
	assert_shows_inlined_calls app
	truncate -s 100 "$HOME"/.cache/perf-ng/build-id/*/debug_str-*
	assert_shows_inlined_calls app
}

@test "a split DWARF file that is missing, or a FIFO, is named" {
	need_x86
	build app inlined.c -g -gsplit-dwarf
	inlined_sample app
	local part
	part=$(echo ./*.dwo)
	rm "$part"
	mkfifo "$part"
	run --separate-stderr stacks
	assert_equal "$output" "host;main"
	assert_contains "$stderr" "${part#./}'"
}

@test "report sorts by source line, source file and innermost inlined function" {
	need_x86
	build app inlined.c -g
	inlined_sample app
	assert_equal "$(perf report --stdio -q --no-children -g none -s srcline,srcfile,inline,sym | xargs)" \
		"100.00% $(mark loop) inlined.c inner [.] host"
}

@test "damaged DWARF neither crashes nor hangs a reader" {
	need_x86
	build app inlined.c -g
	inlined_sample app
	cp app whole
	local start end round
	read -r start end < <(readelf -SW app | sed -E 's/^.*\] //' | awk '/^\.debug_/ {
		first = first ? first : $4; last = $4 } END { print "0x" first, "0x" last }')
	RANDOM=7
	for ((round = 0; round < 40; round++)); do
		cp whole app
		printf '%b' "\\x$(printf %x $((RANDOM % 256)))\\x$(printf %x $((RANDOM % 256)))" |
			dd of=app bs=1 seek=$((start + RANDOM % (end - start))) conv=notrunc status=none
		assert_contains "$(timeout 20 perf script -F ip,sym,srcline)" " host"
	done
}

@test "the corpus's stack copies give every frame that the reference gives" {
	need_corpus
	need_reference
	local file
	while read -r file; do
		echo "$file"
		perf script -f -F ip --max-stack 127 -i "$PERF_CORPUS/$file" >ours
		reference script -f -F ip -i "$PERF_CORPUS/$file" >theirs
		[[ -s theirs ]]
		assert_equal "$(diff theirs ours | grep '^<')" ""
	done < <(awk -F '\t' '$3 == "yes" && $6 ~ /dwarf-stack/ { print $1 }' "$PERF_CORPUS/INDEX.tsv")
}

@test "each view has its frames of a runtime, and self time falls on the first" {
	objects() { perf script -F ip,dso "$@" | awk -v RS= 'NR == 1' | grep -oP '/\K\w+(?=(\.py)?\)$)' | xargs; }
	leaves() { perf report --stdio -q --no-children -g none -s dso "$@" 2>/dev/null | squeeze; }
	make-session functions perf.data
	assert_equal "$(objects)" "app library app python"
	assert_equal "$(objects --frames managed)" "app app"
	assert_equal "$(objects --frames native)" "python python python library python python python"
	assert_equal "$(objects --frames all)" "python app python python library python app python python"
	assert_equal "$(objects --max-stack 2)" "app library"
	assert_equal "$(leaves)" "100.00% app.py"
	assert_equal "$(leaves --frames native)" "100.00% python"
	assert_equal "$(perf script -G -F ip,sym,srcline | awk '{ print $NF }' | xargs -d '\n')" \
		'first app.py:12 second\x1b[2J app.py:12'
	assert_contains "$(perf report -D)" "function at 0xc00000000100000: outer in /srv/app.py"
}
