# Runs in the guest: kernel and module symbols, and a kernel that hides its addresses.
set -e
read_disk='dd if=/dev/vda of=/dev/null bs=4k count=20 iflag=direct status=none'

# shellcheck disable=SC2086 # a command with its arguments
{
	perf record -q -a -g -e block:block_rq_complete -o module.data -- $read_disk
	perf script -i module.data -F trace:ip,sym,dso >module.txt
	grep '\[virtio_blk\]' /proc/kallsyms >virtio_blk.txt

	echo 2 >/proc/sys/kernel/kptr_restrict
	rm -rf /tmp/.cache
	perf record -F 99 -e cpu-clock:k -o hidden.data -- timeout 1 cat /dev/urandom >/dev/null || true
	perf report -i hidden.data --stdio -s sym >hidden.txt 2>hidden.err
}
