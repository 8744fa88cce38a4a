# perf annotate, on samples that are made up.
# shellcheck disable=SC2154 # 'run' sets stderr
load ../support/common
load ../support/stacks

# sample_at BINARY ARCH SYMBOL [OFFSET]
sample_at() {
	make-stack-sample perf.data "$2" "$PWD/$1" "ip=$(address_of "$1" "$3" "${4:-0}")"
}

build_inlined() {
	need_x86
	cp "$SOURCES/inlined.c" .
	gcc -O2 -g -o app inlined.c
	sample_at app x86_64 "${1:-host}"
}

instruction_addresses() {
	sed -nE 's/^[ 0-9.]*:? +([0-9a-f]+):\s.*/\1/p'
}

@test "instructions come with their shares, lines of source and jump targets" {
	build_inlined
	run --separate-stderr perf annotate --stdio
	assert_equal "$stderr" ""
	assert_equal "${lines[0]}" " Percent |	Source code & Disassembly of app for cpu-clock (1 samples, percent: local period)"
	assert_contains "${lines[3]}" "$(mark loop)"
	assert_contains "${lines[3]}" "while (--*counter > 0)"
	assert_equal "$(grep -c '^  100.00 : .* movq ' <<<"$output")" 1
	assert_equal "$(grep -cE 'jg +0x[0-9a-f]+ <host>' <<<"$output")" 1
	assert_equal "$(instruction_addresses <<<"$output")" \
		"$(objdump -d --no-show-raw-insn --disassemble=host app | instruction_addresses)"
}

@test "headings, shares and addresses are laid out as by the reference" {
	need_reference
	build_inlined
	local flag
	for flag in --stdio -n --show-total-period --percent-type=local-hits; do
		assert_equal "$(perf annotate --stdio --no-source "$flag" | sed -E 's/(: {8})\w.*/\1/')" \
			"$(reference annotate --stdio "$flag" | sed -E 's/(: {8})\w.*/\1/')"
	done
}

@test "calls are named, in either syntax and with raw bytes" {
	build_inlined main
	assert_equal "$(perf annotate main | grep -cE 'callq +0x[0-9a-f]+ <host>')" 1
	assert_equal "$(perf annotate -M ' Intel' --asm-raw | grep -cE ' e8( ..){4} +call .*<host>')" 1
	assert_lacks "$(perf annotate --no-source)" inlined.c
}

@test "-l lists the hottest lines, and -P gives whole paths" {
	build_inlined
	assert_contains "$(perf annotate -l)" "  100.00 $(mark loop)"
	assert_contains "$(perf annotate -lP)" " // $PWD/$(mark loop)"
}

@test "a source that has moved or changed is pointed out" {
	build_inlined
	touch -d tomorrow inlined.c
	assert_contains "$(perf annotate 2>&1)" "inlined.c' is newer than the code"
	mkdir moved
	mv inlined.c moved
	assert_contains "$(perf annotate 2>&1)" "cannot read 1 of 1 source files"
	assert_contains "$(perf annotate --prefix moved --prefix-strip 99)" "while (--*counter"
}

@test "a C++ function is found without its arguments" {
	need_program g++
	COMPILER=g++ build app containers.cc -O0
	sample_at app "$HOSTTYPE" _ZN3app4leafEji
	local name
	for name in app::leaf ' app::leaf ' _ZN3app4leafEji; do
		assert_contains "$(perf annotate -s "$name")" "<app::leaf"
	done
	run -1 perf annotate -s app::lea
	assert_contains "$output" "no sample fell in a function named 'app::lea'"
	sample_at app "$HOSTTYPE" "$(nm app | awk '$2 == "W" && /_ZN3app5count/ { print $3 }')"
	assert_contains "$(perf annotate -s app::count)" "app::count<unsigned int>"
}

@test "a rebuilt binary does not lend its code" {
	build_inlined
	gcc -O1 -o app inlined.c
	run -1 --separate-stderr perf annotate
	assert_equal "$output" ""
	assert_contains "$stderr" "$PWD/app"
}

@test "a full disk is an error, and an unfinished recording is said to be so" {
	build_inlined
	run -1 bash -c 'perf annotate --stdio >/dev/full'
	assert_contains "$output" "no space left on device"
	dd if=/dev/zero of=perf.data bs=1 seek=48 count=8 conv=notrunc status=none # the data's size
	run -0 perf annotate --stdio
	assert_contains "$output" "'perf.data' is unfinished"
}

@test "no control character in a file's name, a symbol or a line of source reaches the output" {
	need_x86
	sed $'s|while (--\\*counter > 0)|& /* \e */|' "$SOURCES/inlined.c" >inlined.c
	gcc -O2 -g -o $'a\epp' inlined.c
	sample_at $'a\epp' x86_64 host
	objcopy --redefine-sym $'host=ho\est' $'a\epp'
	run -0 perf annotate --stdio
	assert_contains "$output" 'a\x1bpp'
	assert_contains "$output" '<ho\x1bst>'
	assert_contains "$output" '/* \x1b */'
	assert_lacks "$output" $'\e'
}

@test "arm64 code is disassembled" {
	build_arm64 arm
	sample_at arm aarch64 leaf 4
	assert_equal "$(perf annotate | grep -cE '^  100.00 : .* b.ne +#0x[0-9a-f]+ <leaf>')" 1
	sample_at arm aarch64 outer
	assert_equal "$(perf annotate | grep -cE ' bl +#0x[0-9a-f]+ <bare>')" 1
}

@test "vector instructions that capstone lacks do not put the rest out of step" {
	need_x86
	gcc -shared -nostdlib -x assembler -o lib - <<-'END'
		.globl vector
		.type vector, @function
		vector: kmovd %ecx, %k2
		vpcmpnequb 0x12345(%rdi,%rax,4), %ymm18, %k1{%k2}
		vpternlogd $0xfe, 32(%rsi), %ymm2, %ymm3
		vpshufd $1, 8(%rip), %zmm20
		vzeroupper
		ret
		.size vector, . - vector
	END
	sample_at lib x86_64 vector
	assert_equal "$(perf annotate | instruction_addresses)" \
		"$(objdump -d --no-show-raw-insn lib | instruction_addresses)"
}

@test "mistakes on the command line are named" {
	run -129 perf annotate --percent-type local
	assert_contains "$output" "'local' is not local-period, local-hits, global-period or global-hits"
	run -129 perf annotate -s one two
	assert_contains "$output" "unexpected argument 'two'"
	run -129 perf annotate --prefix-strip 2
	assert_contains "$output" "needs '--prefix'"
}
