#!/usr/bin/env bats
load guest

setup_file() {
	boot_guest 2
}

@test "-a shows short processes with their users, parents and arguments" {
	grep -qE 'execve\(filename: "/job/calls", argv: \["calls", "many", "300"\], .* = 0 \[user alice, parent [a-z]+/[0-9]+\]$' "$GUEST_OUT/programs"
}

@test "-u shows which files bob does not find, and none of alice's" {
	assert_contains "$(<"$GUEST_OUT/missing")" 'filename: "/bobs-file"'
	assert_lacks "$(<"$GUEST_OUT/missing")" alices
}

@test "-G takes the cgroups below it, and sums the same with BPF and without" {
	assert_equal "$(jq -r .container "$GUEST_OUT/container")" /web/app
	assert_between "$(jq .calls "$GUEST_OUT/container")" 301 400
	assert_equal "$(jq .calls "$GUEST_OUT/container")" "$(jq .calls "$GUEST_OUT/container-without-bpf")"
}

@test "it never traces itself, or what carries its output" {
	assert_contains "$(<"$GUEST_OUT/piped")" nanosleep
	run -1 grep -E ' (cat|sed)/[0-9]+ ' "$GUEST_OUT/piped"
	assert_between "$(wc -l <"$GUEST_OUT/piped")" 1 300
}

@test "the kernel's functions are timed and counted, and a kill leaves nothing behind" {
	assert_between "$(jq .calls "$GUEST_OUT/kernel")" 51 55
	assert_equal "$(grep kprobe: "$GUEST_OUT/counts" | cut -d, -f1)" "$(jq .calls "$GUEST_OUT/kernel")"
	assert_equal "$(grep kretprobe: "$GUEST_OUT/counts" | cut -d, -f1)" "$(jq .calls "$GUEST_OUT/kernel")"
	assert_equal "$(<"$GUEST_OUT/left-behind")" ""
}

@test "named probes fetch parameters, members, strings, variables and results" {
	perf script -i "$GUEST_OUT/named.data" -F event,trace >lines
	grep -q 'probe_calls:serve: .* path="/index" number=42 g_served=41$' lines
	grep -q 'app:served: .* arg1=42$' lines
	assert_equal "$(grep -c probe_calls:serve_L3: lines)" 100
	grep -qE 'probe:do_sys_openat2: .* filename="/[^"]*libc.so.6" flags=[0-9]+$' lines
}

@test "they are listed and removed, and a mistake is named" {
	assert_contains "$(squeeze <"$GUEST_OUT/list")" "probe_calls:serve (on serve in /job/calls with path number g_served)"
	assert_equal "$(<"$GUEST_OUT/emptied")" ""
	assert_contains "$(<"$GUEST_OUT/taken")" "'probe_calls:serve' exists already"
	assert_contains "$(<"$GUEST_OUT/refused")" "the kernel refuses the probe: Invalid register name"
}
