# Completion for bash. The program itself supplies its commands, options and events.

# _perf_ng_candidates PROGRAM PREVIOUS CURRENT [COMMAND [WORD...]]
_perf_ng_candidates() {
	local program=$1 previous=$2 current=$3 command=${4:-} inner nested word
	if [[ -z $command || ($command == help && $# == 4) ]]; then
		if [[ $current == -* ]]; then "$program" --list-opts; else "$program" --list-cmds; fi
		return
	fi
	nested=$("$program" "$command" --list-cmds)
	for word in "${@:5}"; do
		[[ -n $inner || " $nested" != *" $word "* ]] || inner=$word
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
	COMPREPLY=()
	if [[ ${words[-1]} == -- ]]; then
		mapfile -t COMPREPLY < <(compgen -c -- "$current" | sort -u)
	fi
	[[ " ${words[*]} " != *" -- "* ]] || return 0
	if [[ $current == --*=* ]]; then
		words+=("${current%%=*}")
		current=${current#*=}
	fi
	read -d '' -ra candidates < <(_perf_ng_candidates "${1/#\~/$HOME}" "${words[-1]}" "$current" \
		"${operands[@]}" 2>/dev/null)

	local item=${current##*[,\{]} kept=${current%"$2"}
	for word in "${candidates[@]}"; do
		[[ $word == "$item"* ]] || continue
		word=${current%"$item"}$word
		COMPREPLY+=("${word#"$kept"}")
	done
}

complete -o default -o bashdefault -F _perf_ng perf
