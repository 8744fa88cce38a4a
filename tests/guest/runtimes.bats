#!/usr/bin/env bats
# Python's functions for a whole machine, a cgroup and a user. runtimes.sh makes the files.
load ../support/runtimes
load guest

setup_file() {
	local python library
	python=$(realpath /usr/bin/python3)
	library=$BATS_FILE_TMPDIR/lib/${python##*/}
	mkdir -p "$library"/{encodings,lib-dynload}
	cp "/usr/lib/${python##*/}"/encodings/{__init__,aliases,utf_8,ascii}.py "$library/encodings"
	cp "/usr/lib/${python##*/}"/{os,stat,posixpath,genericpath,_collections_abc}.py "$library"
	boot_guest 1 /usr/bin/python3 "$BATS_FILE_TMPDIR/lib" "$PROGRAMS/split.py"
}

@test "the guest's kernel takes the BPF program" {
	assert_lacks "$(<"$GUEST_OUT/loading.txt")" "from outside"
}

@test "a whole machine has each user's functions, on and off the CPU" {
	fold -i "$GUEST_OUT/machine.data" --users alice --cpu-time on
	assert_share . 'größe_測定;letters;<module>' 90
	fold -i "$GUEST_OUT/machine.data" --users bob --cpu-time off
	assert_share . 'nap;sleeps;<module>' 90
}

@test "so have a container, a user's processes that start later or fork, and top" {
	fold -i "$GUEST_OUT/cgroup.data"
	assert_share . 'größe_測定;letters;<module>' 90
	fold -i "$GUEST_OUT/later.data"
	assert_share . ';both;forks;<module>' 40
	assert_share . 'letters' 0 0
	assert_between "$(awk '/ heavy +split.py/ { print $1 + 0 }' "$GUEST_OUT/top.txt")" 60 100
}

@test "an ordinary user reads their own from outside, and is told if that is forbidden" {
	fold -i "$GUEST_OUT/own/outside.data" -c python3
	assert_share . 'größe_測定;letters;<module>' 80
	fold -i "$GUEST_OUT/own/forbidden.data"
	assert_contains "$(<said)" "lack its functions: the memory of their process may not be read"
}
