# For tests of stacks and annotation: load ../support/stacks, after common.
SOURCES=$PROJECT/tests/workloads/stacks
LOAD_ADDRESS=0x10000000

# build OUTPUT SOURCE FLAG...: compiles C as distributions do, with -O2 and no frame pointers.
build() {
	"${COMPILER:-gcc}" -O2 -fomit-frame-pointer -D_GNU_SOURCE -I"$PROJECT" -pthread \
		-o "$1" "$SOURCES/$2" "${@:3}"
}

# The addresses of its symbols are their offsets in the file, which is what address_of needs.
build_arm64() {
	need_program clang
	need_program ld.lld
	clang --target=aarch64-linux-gnu -nostdlib -shared -fuse-ld=lld -o "$1" "$SOURCES/arm64.s" \
		-Wl,--build-id=sha1,-Bsymbolic,-z,separate-loadable-segments "${@:2}"
}

# address_of BINARY SYMBOL [OFFSET]: where make-stack-sample puts it.
address_of() {
	local value
	value=$(readelf -sW "$1" | awk -v name="$2" '$8 == name { print $2; exit }')
	printf '%#x\n' $((LOAD_ADDRESS + 0x$value + ${3:-0}))
}

# stacks SCRIPT_OPTION...: one line for each sample, with its user-space functions from the leaf up.
stacks() {
	perf script -F ip,sym "$@" | awk -v RS= -F '\n' '{
		line = ""
		for (i = 1; i <= NF; i++) {
			if ($i ~ /^\tffff/)
				continue
			sub(/^[ \t]*[0-9a-f]+ /, "", $i)
			line = line (line ? ";" : "") $i
		}
		print line
	}'
}

# percent_matching FILE AMONG WANTED: of the lines that match one pattern, the share that match both.
percent_matching() {
	AMONG=$2 WANTED=$3 awk '$0 ~ ENVIRON["AMONG"] { all++; good += $0 ~ ENVIRON["WANTED"] }
		END { if (all) print 100 * good / all }' "$1"
}

# mark NAME: the line of inlined.c that has this mark.
mark() {
	echo "inlined.c:$(grep -n "MARK: $1 " "$SOURCES/inlined.c" | cut -d: -f1)"
}
