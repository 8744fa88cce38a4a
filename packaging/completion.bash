# Completion for bash. The program itself supplies its commands, options and events.

# _perf_ng_candidates PROGRAM PREVIOUS CURRENT [COMMAND [WORD...]]
_perf_ng_candidates() {
	local program=$1 previous=$2 current=$3 command=${4:-} inner nested word
	if [[ -z $command || ($command == help && $# == 4) ]]; then
		"$program" --list-cmds
		return
	fi
	nested=$("$program" help "$command" | sed -nE 's/^   ([a-z-]+) .*/\1/p')
	for word in "${@:5}"; do
		[[ -n $inner || $'\n'$nested$'\n' != *$'\n'"$word"$'\n'* ]] || inner=$word
	done
	if [[ $current == -* ]]; then
		"$program" "$command" ${inner:+"$inner"} --list-opts
	elif [[ $previous == -e || $previous == --event || $command == list ]]; then
		"$program" list --quiet --raw-dump
	elif [[ $previous == -u || $previous == --uid || $previous == --users ]]; then
		compgen -u
	elif [[ -z $inner && $previous != -i && $previous != --input ]]; then
		echo "$nested"
	fi
}

# The line is split here, because bash also breaks words at the colon of a tracepoint.
_perf_ng() {
	local line=${COMP_LINE:0:COMP_POINT} words word operands=() candidates
	local current=${line##*[[:space:]]}
	read -ra words <<<"${line%"$current"}"
	for word in "${words[@]:1}"; do
		[[ $word == -* ]] || operands+=("$word")
	done
	read -d '' -ra candidates < <(_perf_ng_candidates "${1/#\~/$HOME}" "${words[-1]}" "$current" \
		"${operands[@]}" 2>/dev/null)

	local item=${current##*[,\{]} kept=${current%"$2"}
	COMPREPLY=()
	for word in "${candidates[@]}"; do
		[[ $word == "$item"* ]] || continue
		word=${current%"$item"}$word
		COMPREPLY+=("${word#"$kept"}")
	done
}

complete -o default -o bashdefault -F _perf_ng perf
