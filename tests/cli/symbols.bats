#!/usr/bin/env bats
# Where names come from. sweep-code makes a recording that has a sample in every function.
load ../support/common
load ../support/symbols

setup_file() {
	build_example_programs
}

setup() {
	enter_test_directory
	cp "$BATS_FILE_TMPDIR"/{first,second,anonymous} .
}

sweep() {
	sweep-code perf.data 4 "$PWD/$1" "${@:2}"
}

assert_matches_reference() {
	local fields=(-F "ip,sym,symoff,dso")
	diff <(reference script "${fields[@]}" "$@") <(perf script "${fields[@]}" "$@") | head -20 >differences
	[[ ! -s differences ]] || fail "$(<differences)"
	(($(names "$@" | wc -l) > 3))
}

@test "functions and PLT stubs lie where nm and objdump say, for every linker, PIE or not" {
	local linker kind address name
	for linker in bfd gold lld mold; do
		need_program "ld.$linker"
		for kind in pie no-pie; do
			build app hot "-fuse-ld=$linker" "-f$kind" "-$kind"
			sweep-code perf.data 1 "$PWD/app"
			perf script -F ip,sym,symoff >lines
			objdump -d app | sed -nE 's/^0*([0-9a-f]+) <(hot|main|strtol[@$]plt)>:$/\1 \2/p' >truth
			assert_equal "$(wc -l <truth)" 3
			while read -r address name; do
				assert_contains "$(grep -F " $name+0x0" lines)" \
					"$(printf %x $((0x7f0000000000 + 0x$address))) "
			done <truth
		done
	done
}

@test "a stub is named after what it calls: with IBT, without lazy binding, for an ifunc" {
	need_x86
	build app hot -fcf-protection -Wl,-z,ibtplt,-z,now
	sweep app
	assert_named strtol@plt
	assert_named __cxa_finalize@plt
	build app hot -static
	sweep-code perf.data 8 "$PWD/app"
	assert_contains "$(names | grep '@plt$')" "strlen@plt"
}

@test "aliases, sizeless symbols and C++ names come out as upstream's do" {
	need_reference
	local file
	for file in "$PWD/first" "$(gcc -print-file-name=libc.so.6)" \
		"$(gcc -print-file-name=libstdc++.so.6)"; do
		sweep-code perf.data 48 "$(realpath "$file")"
		assert_matches_reference
	done
}

@test "C++ and Rust names are demangled, unless --no-demangle is given" {
	build app hot
	objcopy --redefine-sym hot=_ZN3app4leafEi.llvm.123 \
		--redefine-sym main=_RNvCsfLfy6EI15iL_5crate4work app
	sweep app
	assert_named "app::leaf(int)"
	assert_named crate::work
	assert_named _ZN3app4leafEi.llvm.123 --no-demangle
}

@test "a stripped binary says so, and gets its names through a debug link" {
	objcopy --only-keep-debug --compress-debug-sections first first.debug
	objcopy --strip-all --add-gnu-debuglink=first.debug first
	sweep first
	assert_named first_hot
	mkdir .debug && mv first.debug .debug
	assert_named first_hot
	objcopy --only-keep-debug second .debug/first.debug
	assert_lacks "$(names)" _hot
	assert_contains "$(perf report --stdio 2>&1)" "it is stripped"
}

@test "without a build-id, a debug link is checked by its checksum" {
	objcopy --only-keep-debug anonymous names.debug
	objcopy --strip-all --add-gnu-debuglink=names.debug anonymous
	sweep anonymous by=inode
	assert_named anonymous_hot
	echo >>names.debug
	assert_lacks "$(names)" anonymous_hot
}

@test "a debug file is found by build-id, even without its binary" {
	local id
	id=$(build_id first)
	mkdir -p "root/usr/lib/debug/.build-id/${id:0:2}"
	objcopy --only-keep-debug first "root/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
	sweep first
	perf script -F ip,sym,symoff | grep first_hot >expected
	assert_equal "$(perf script -F ip,sym,symoff --symfs root | grep first_hot)" "$(<expected)"
}

@test "names come from .gnu_debugdata" {
	objcopy --only-keep-debug first mini
	objcopy -S --keep-symbol=first_hot mini
	xz mini
	objcopy --strip-all --add-section .gnu_debugdata=mini.xz first
	sweep first
	assert_named first_hot
}

@test "a rebuilt binary lends no names, and upstream's cache supplies the old ones" {
	local id
	id=$(build_id first)
	sweep first
	mkdir -p ".debug/.build-id/${id:0:2}/${id:2}"
	mv first old && cp second first
	assert_nameless "has another build-id"
	mv old ".debug/.build-id/${id:0:2}/${id:2}/elf"
	assert_named first_hot
}

@test "without a build-id, a file that was replaced or overwritten lends no names" {
	sweep first by=inode
	assert_named first_hot
	touch -d '1 minute ago' perf.data
	assert_nameless "has changed since the recording"
	touch perf.data
	mv second first
	assert_nameless "is not the file that was recorded"
}

@test "a recording from another machine gets names by build-id or --symfs only" {
	sweep first host=elsewhere.example
	assert_named first_hot
	sweep first by=inode host=elsewhere.example
	assert_nameless "recorded on another machine"
	sweep first by=path as=/srv/app host=elsewhere.example
	mkdir -p root/srv && cp first root/srv/app
	assert_named first_hot --symfs root
	run ! perf script --symfs nowhere
	assert_contains "$output" "cannot use 'nowhere' for --symfs"
}

@test "a path that names a FIFO, a device or a directory neither hangs nor is read" {
	local path
	mkfifo fifo
	for path in "$PWD/fifo" /dev/null "$PWD"; do
		sweep first "as=$path"
		assert_nameless "is not a regular file"
	done
}

@test "cut and scrambled binaries do no harm" {
	local size round
	size=$(stat -c %s first)
	sweep first as="$PWD/damaged"
	RANDOM=7
	for round in {1..40}; do
		cp first damaged
		# The section headers are at the end, and the other headers at the start.
		printf '%b' "\\x$(printf %x $((RANDOM % 256)))\\xff\\xff" | dd of=damaged bs=1 conv=notrunc \
			seek=$((round % 2 ? size - RANDOM % 2400 : RANDOM % 1800)) status=none
		((round % 8)) || truncate -s $((RANDOM % size)) damaged
		perf script -F ip,sym >lines
		[[ -s lines ]]
	done
}

write_kallsyms() {
	cat >kallsyms <<-EOF
		ffffffff81000000 T _text
		ffffffff81000000 T startup
		ffffffff81000040 t schedule
		ffffffff81000080 R constant
		ffffffff810000c0 T _etext
		ffffffffc0001010 t probe_disk	[virtio_blk]
	EOF
}

@test "--kallsyms follows the kernel to where it was loaded" {
	write_kallsyms
	sweep-code perf.data 64 "[kernel.kallsyms]_text@ffffffff9a000000+c0" \
		anchor=ffffffff9a000000 release=2.6.0
	assert_equal "$(perf script -F ip,sym,symoff,dso --kallsyms kallsyms)" \
		" ffffffff9a000000 startup+0x0 ([kernel.kallsyms])
 ffffffff9a000040 schedule+0x0 ([kernel.kallsyms])
 ffffffff9a000080 schedule+0x40 ([kernel.kallsyms])"
	assert_nameless "another kernel was recorded"
}

@test "a module has its short name, and its symbols from --kallsyms" {
	write_kallsyms
	sweep-code perf.data 24 /lib/modules/2.6.0/virtio-blk.ko.xz@ffffffffc0001000+30 release=2.6.0
	assert_equal "$(perf script -F ip,sym,symoff,dso --kallsyms kallsyms)" \
		" ffffffffc0001000 [unknown] ([virtio_blk])
 ffffffffc0001018 probe_disk+0x8 ([virtio_blk])"
}

@test "a symbol list that is missing, empty or hides its addresses is refused" {
	sweep first
	run ! perf script --kallsyms kallsyms
	assert_contains "$output" "cannot open 'kallsyms'"
	echo "0000000000000000 T _text" >kallsyms
	run ! perf script --kallsyms kallsyms
	assert_contains "$output" "kptr_restrict"
	run ! perf script --kallsyms first
	assert_contains "$output" "lists no kernel symbols"
}

@test "-k takes the symbols of a vmlinux, moved to where it was loaded" {
	printf '.text\n_text: .skip 64\n.type idle, @function\nidle: .skip 64\n.size idle, 64\n' |
		as -o kernel.o
	ld -Ttext=0xffffffff81000000 -e 0 -o vmlinux kernel.o
	sweep-code perf.data 72 "[kernel.kallsyms]_text@ffffffff9a000000+80" \
		anchor=ffffffff9a000000 release=2.6.0
	assert_contains "$(perf script -F ip,sym,symoff -k vmlinux)" "ffffffff9a000048 idle+0x8"
	run ! perf script -k perf.data
	assert_contains "$output" "not an ELF file"
}

@test "the running kernel's names equal upstream's" {
	need_reference
	need_root
	local start end
	read -r start end < <(awk '$3 == "_text" || $3 == "_etext" { printf "%s ", $1 } END { print "" }' \
		/proc/kallsyms)
	[[ $start == *[1-9a-f]* ]] || skip "kernel addresses are hidden"
	sweep-code perf.data 500 "[kernel.kallsyms]_text@$start+$(printf %x $((0x$end - 0x$start)))" \
		"anchor=$start" "release=$(uname -r)"
	assert_matches_reference --kallsyms /proc/kallsyms
	assert_equal "$(names | cksum)" "$(names --kallsyms /proc/kallsyms | cksum)"
}

@test "in a JIT map the later line wins, however the lines are written" {
	mkdir -p root/tmp
	printf '1000 40 old code\r\n\n0x1010 0X10 JS:*new (a.js:1)\n1030 10 last\033[1m' >root/tmp/perf-7.map
	sweep-code perf.data 16 //anon@1000+50
	assert_equal "$(perf script -F ip,sym,symoff,dso --symfs root | sed 's/^ *//')" \
		'1000 old code+0x0 (/tmp/perf-7.map)
1010 JS:*new (a.js:1)+0x0 (/tmp/perf-7.map)
1020 old code+0x20 (/tmp/perf-7.map)
1030 last\x1b[1m+0x0 (/tmp/perf-7.map)
1040 [unknown] (/tmp/perf-7.map)'
	assert_contains "$(perf report --stdio -s dso --symfs root 2>&1)" "[JIT] tid 7"
}

@test "a JIT map is not trusted if it is a link or a stranger's" {
	need_root
	mkdir -p root/tmp
	echo "1000 40 code" >root/tmp/perf-7.map
	sweep-code perf.data 16 //anon@1000+40
	chown 2000007 root/tmp/perf-7.map
	assert_nameless "belongs to uid 2000007" --symfs root
	rm root/tmp/perf-7.map
	echo "1000 40 code" >elsewhere
	ln -s "$PWD/elsewhere" root/tmp/perf-7.map
	assert_equal "$(names --symfs root)" "[unknown]"
}

@test "a module ends where the next begins, whatever size it claims" {
	make-session modules perf.data
	assert_equal "$(perf script -F ip,dso | awk '{ print $2 }' | xargs)" \
		"([low]) ([middle]) ([high]) ([unknown])"
}

@test "a mapping that another profiler's request has marked as a build-id is read by its inode" {
	make-session stray-bit perf.data
	assert_contains "$(perf script --show-mmap-events)" "08:01 4711 5"
	assert_lacks "$(perf report --stdio 2>&1)" build-id
}
