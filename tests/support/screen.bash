# For tests that drive the browser in a terminal: a tmux server of the test's own.
load ../support/common

private_tmux() {
	tmux -u -f /dev/null -S "$BATS_TEST_TMPDIR/tmux" "$@"
}

# open_terminal COLUMNS ROWS COMMAND: the command's pid goes to the file 'pid'. When it has ended, the
# screen says with what status, and whether the terminal's modes are as they were.
open_terminal() {
	need_program tmux
	cat >session.sh <<-END
		trap : INT QUIT
		ulimit -c 0
		modes=\$(stty -g)
		sh -c 'echo \$\$ >pid; exec "\$@"' sh $3
		status=\$?
		[ "\$(stty -g)" = "\$modes" ] && echo "ended with \$status, modes restored"
		exec cat
	END
	SHELL=/bin/sh private_tmux new-session -d -x "$1" -y "$2" -c "$PWD" sh session.sh \; \
		set-option -g status off \; set-option -s escape-time 0 \; resize-window -x "$1" -y "$2"
}

# What still runs there is killed, since a program may take its time over a hang-up.
close_terminal() {
	[[ -S $BATS_TEST_TMPDIR/tmux ]] || return 0
	private_tmux set-option -g remain-on-exit on
	kill -KILL -- "-$(private_tmux display-message -p '#{pane_pid}')" 2>/dev/null || true
	private_tmux kill-server
	rm -f "$BATS_TEST_TMPDIR/tmux"
}

press() {
	private_tmux send-keys "$@"
}

# Every extended regular expression matches a line of the screen; one after a '!' matches none.
screen_matches() {
	local pattern
	SCREEN=$(private_tmux capture-pane -p)
	for pattern; do
		if [[ $pattern == '!'* ]]; then
			! grep -Eq -- "${pattern#!}" <<<"$SCREEN" || return 1
		else
			grep -Eq -- "$pattern" <<<"$SCREEN" || return 1
		fi
	done
}

# Waits for such a screen, and leaves it in SCREEN.
see() {
	wait_for screen_matches "$@" || fail "expected a screen with:" "$@" "but it is:" "$SCREEN"
}

see_ended() {
	see "ended with $1, modes restored"
	assert_equal "$(private_tmux display-message -p '#{alternate_on}#{mouse_any_flag}#{cursor_flag}')" 001
}
