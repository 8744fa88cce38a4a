/* Lists the saved registers and the kernel's stack of some threads that are off the CPU. */
#include "util/capture/bpf/maps.h"

#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

/* The kernel lends the helpers that read memory only on these terms. */
const char perf_license[] SEC("license") = "Dual BSD/GPL";

enum { X86_REGISTERS = 21 };

/* libbpf finds these fields in the running kernel. */
struct task_struct {
	int pid;
} __attribute__((preserve_access_index));

struct bpf_iter_meta {
	struct seq_file *seq;
} __attribute__((preserve_access_index));

struct bpf_iter__task {
	struct bpf_iter_meta *meta;
	struct task_struct *task;
} __attribute__((preserve_access_index));

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__type(key, __u32);
	__type(value, __u8);
} wanted SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct saved_thread);
} scratch SEC(".maps");

SEC("iter/task")
int perf_sleepers(struct bpf_iter__task *context)
{
	struct task_struct *task = context->task;
	const __u32 only = 0, tid = task ? task->pid : 0;
	struct saved_thread *saved = bpf_map_lookup_elem(&scratch, &only);

	if (!task || !saved || !bpf_map_lookup_elem(&wanted, &tid))
		return 0;
	saved->tid = tid;
	saved->stack_size =
		bpf_get_task_stack(task, saved->kernel_stack, sizeof(saved->kernel_stack), 0);
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const void *registers = (const void *)bpf_task_pt_regs(task);

	/* Those of x86-64 are fewer, and end with the stack. */
	if (bpf_probe_read_kernel(saved->registers, sizeof(saved->registers), registers))
		bpf_probe_read_kernel(saved->registers, X86_REGISTERS * sizeof(__u64), registers);
	bpf_seq_write(context->meta->seq, saved, sizeof(*saved));
	return 0;
}
