load guest

setup_file() {
	boot_guest 1
}

@test "frames in a module of the running kernel are named" {
	mapfile -t names < <(awk '/virtio_blk/ { print $2 }' "$GUEST_OUT/module.txt" | sort -u)
	((${#names[@]} > 0))
	for name in "${names[@]}"; do
		grep -qw -- "$name" "$GUEST_OUT/virtio_blk.txt" || fail "'$name' is not in the module"
	done
}

# This machine may have debug files for user space that the guest lacks.
@test "the recording gives the same kernel and module names on another machine" {
	local kernel_frames='^\s*ffff[0-9a-f]{12} '
	assert_equal "$(perf script -q -f -i "$GUEST_OUT/module.data" -F trace:ip,sym,dso | grep -E "$kernel_frames")" \
		"$(grep -E "$kernel_frames" "$GUEST_OUT/module.txt")"
	grep -qE "$kernel_frames" "$GUEST_OUT/module.txt"
}

@test "with kptr_restrict, kernel samples stay addresses and the report names the cause" {
	assert_contains "$(<"$GUEST_OUT/hidden.txt")" "[k] 0x"
	assert_equal "$(grep -F '[k]' "$GUEST_OUT/hidden.txt" | grep -cvF '[k] 0x')" 0
	assert_contains "$(<"$GUEST_OUT/hidden.err")" kptr_restrict
}
