#compdef perf
# Completion for zsh. The program itself supplies its commands, options and events.

local program=${~words[1]} previous=$words[CURRENT-1]
local -a operands nested inner
operands=(${${words[2,CURRENT-1]}:#-*})

if ((!$#operands)) || [[ "$operands" == help ]]; then
	compadd -- $($program --list-cmds)
	return
fi
nested=($($program help $operands[1] 2>/dev/null | sed -nE 's/^   ([a-z-]+) .*/\1/p'))
inner=(${operands:*nested})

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
