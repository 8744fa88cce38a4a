#compdef perf
# Completion for zsh. The program itself supplies its commands, options and events.

local program=${~words[1]} previous=$words[CURRENT-1]
local -a operands nested inner
operands=(${${words[2,CURRENT-1]}:#-*})

if ((!$#operands)) || [[ "$operands" == help ]]; then
	[[ $PREFIX == -* ]] && compadd -- $($program --list-opts) || compadd -- $($program --list-cmds)
	return
elif ((${words[(i)--]} < CURRENT)); then
	compset -n $((${words[(i)--]} + 1))
	_normal
	return
fi
nested=($($program $operands[1] --list-cmds 2>/dev/null))
inner=(${operands:*nested})
compset -P 1 '--*=' && previous=${IPREFIX%=}

if [[ $PREFIX == -* ]]; then
	compadd -- $($program $operands[1] $inner[1] --list-opts 2>/dev/null)
elif [[ $previous == (-e|--event) || $operands[1] == list ]]; then
	compset -P '*[,\{]'
	compadd -- $($program list --quiet --raw-dump)
elif [[ $previous == (-u|--uid|--users) ]]; then
	compset -P '*,'
	_users
elif (($#nested && !$#inner)) && [[ $previous != (-i|--input) ]]; then
	compadd -a nested
else
	_files
fi
