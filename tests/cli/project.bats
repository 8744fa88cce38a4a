# Rules that the tree itself must keep.
load ../support/common

@test "includes point one way" {
	cd "$PROJECT"
	shopt -s globstar
	# shellcheck disable=SC2016 # an awk program
	run -0 awk '
		function rank(path, parts) {
			split(path, parts, "/")
			return parts[1] == "util" ? layer[parts[2]] : parts[1] == "ui" ? 12 : 13
		}
		BEGIN {
			count = split("base system data symbol unwind probe event runtime session capture", names)
			for (i = 1; i <= count; i++) layer[names[i]] = i
			layer["resolve"] = layer["tracepoint"] = layer["session"]
			layer["hist"] = layer["wait"] = layer["sched"] = layer["stat"] = layer["trace"] = layer["inject"] = layer["check"] = 11
		}
		FNR == 1 && !rank(FILENAME) { print FILENAME " is in no layer" }
		/^#include "/ {
			split($0, quoted, "\"")
			seen++
			if (rank(quoted[2]) > rank(FILENAME)) print FILENAME " includes " quoted[2]
		}
		END { if (seen < 100) print "too few includes were seen" }
	' {util,ui}/**/*.[ch]
	assert_equal "$output" ""
}

# The options that -h shows, one on a line.
options_in_help() {
	perf "$@" -h | grep -E '^ {2,6}-' | sed -E 's/^ +//; s/  .*//; s/[= []+<.*//' | tr -s ', ' '\n'
}

@test "every command has a manual page that names each option of its -h" {
	local command inner option page pages missing=() tried=0
	for command in $(perf --list-cmds); do
		page=$PROJECT/Documentation/perf-$command.md
		[[ -f $page ]] || fail "$page is missing"
		pages=("$page" "$PROJECT/Documentation/perf.md")
		[[ $command != sched ]] || pages+=("$PROJECT"/Documentation/perf-{record,script}.md)
		[[ $command != trace ]] || pages+=("$PROJECT"/Documentation/perf-{record,report}.md)
		for option in $(options_in_help "$command"
			for inner in $(perf "$command" --list-cmds); do
				options_in_help "$command" "$inner"
			done); do
			grep -qE -- "\`${option}[=\`[]" "${pages[@]}" ||
				missing+=("$command $option")
			((++tried))
		done
	done
	((tried > 600))
	((${#missing[@]} == 0)) || fail "not in the manual:" "${missing[@]}"
}

# unlisted_options COMMAND...: upstream's that neither -h nor compatibility.md names.
unlisted_options() {
	local page=$PROJECT/Documentation/compatibility.md
	reference "$@" -h 2>&1 | grep -oP '^\s+(-\w, )?\K--[\w-]+' |
		grep -vxFf <({ perf "$@" --list-opts && grep -F "| \`$*\` | \`--" "$page"; } | grep -oP -- '--[\w-]+')
}

@test "every option of upstream is accepted, or listed in compatibility.md" {
	need_reference
	local command option tried=0
	while read -ra command; do
		assert_contains "$(perf "${command[@]}" --list-opts)" --help
		assert_contains "$(reference "${command[@]}" -h 2>&1)" --
		for option in $(unlisted_options "${command[@]}"); do
			run perf "${command[@]}" "$option" -h
			[[ $status == @(0|1|129) && -n $output ]] || fail "${command[*]} $option ended with $status"
			[[ ! $output =~ ^error:.*(not\ supported|unknown\ option|ambiguous) ]] || fail "${command[*]}: $output"
			((++tried))
		done
	done < <(printf '%s\n' annotate buildid-{cache,list} 'data convert' diff evlist inject list probe record report script stat test top trace)
	((tried > 0)) # --list-opts leaves out other spellings
}

# listed_as_lacking ROW: the names in that row of a table in compatibility.md, up to any remark.
listed_as_lacking() {
	grep -F "| $1 | \`" "$PROJECT/Documentation/compatibility.md" | cut -d'|' -f3 | cut -d';' -f1 | tr -d '`,'
}

@test "every option that compatibility.md lists is refused by name" {
	local command option row tried=0
	for command in '' $(perf --list-cmds) 'data convert'; do
		row=${command:+\`$command\`}
		for option in $(listed_as_lacking "${row:-before a command}"); do
			# The next word is a value for the option, or else an error: nothing is ever recorded.
			# shellcheck disable=SC2086 # the command is no word, or several
			run -129 perf $command "$option" --wrong --wrong
			assert_contains "$output" "option '$option': not supported"
			((++tried))
		done
	done
	((tried > 140))
}

@test "every sort key and field that compatibility.md lists is refused by name" {
	local name tried=0
	make-session owners perf.data
	for name in $(listed_as_lacking 'sort keys') SIMD; do
		run -129 perf report --stdio -s "$name"
		assert_contains "$output" "the key '$name' is not supported"
		((++tried))
	done
	for name in $(listed_as_lacking fields) Insn; do
		run -129 perf script -F "$name"
		assert_contains "$output" "the field '$name' is not supported"
		((++tried))
	done
	((tried > 30))
}

@test "the saved fuzz cases pass" {
	local cases
	for cases in "$PROJECT"/tests/fuzz/cases/*/; do
		run -0 "replay-$(basename "$cases")" "$cases"*
		[[ $output == *[1-9]*" cases" ]]
	done
}

@test "plain make names a missing package and installs nothing" {
	printf '#!/bin/sh\ncase "$*" in *zstd.h*) exit 1 ;; esac\n' >compiler
	chmod +x compiler
	run ! env -u MAKEFLAGS make -C "$PROJECT" CC="$PWD/compiler" BUILD="$PWD/build" "$PWD/build/perf"
	assert_contains "$output" "the build needs these packages: libzstd-dev"
	assert_lacks "$output" "installing"
}

@test "a run of the tests fails if all of them are skipped" {
	printf '@test "%s" {\n%s\n}\n' none skip >skipped.bats
	printf '@test "%s" {\n%s\n}\n' one true >passed.bats
	run -1 env -i PATH=/usr/bin:/bin "$PROJECT/tests/run" "$PWD/skipped.bats"
	assert_contains "$output" "0 passed, 0 failed, 1 skipped"
	run -0 env -i PATH=/usr/bin:/bin "$PROJECT/tests/run" "$PWD/skipped.bats" "$PWD/passed.bats"
}
