#include "util/capture/uid_filter.h"

#include "util/capture/bpf.h"

#include <errno.h>
#include <sys/ioctl.h>

enum { MAX_FILTERED_UIDS = 4000 };

/*
 *	r0 = bpf_get_current_uid_gid()
 *	if ((u32)r0 == uid) goto keep		once for each uid
 *	return 0
 * keep: return 1
 */
struct error *uid_filter__load(const struct u32_vector *uids, int *program)
{
	AUTO_VECTOR VECTOR(struct bpf_insn) code = {};
	ZEROED_ATTR(attr);

	if (uids->count > MAX_FILTERED_UIDS)
		return error__new("a BPF filter takes at most %d users", MAX_FILTERED_UIDS);
	vector__push(&code, (struct bpf_insn){ .code = BPF_JMP | BPF_CALL,
					       .imm = BPF_FUNC_get_current_uid_gid });
	for (size_t i = 0; i < uids->count; i++)
		vector__push(&code, (struct bpf_insn){ .code = BPF_JMP32 | BPF_JEQ,
						       .off = (int16_t)(uids->count - i + 1),
						       .imm = (int32_t)uids->items[i] });
	for (int verdict = 0; verdict <= 1; verdict++) {
		vector__push(&code,
			     (struct bpf_insn){ .code = BPF_ALU64 | BPF_MOV, .imm = verdict });
		vector__push(&code, (struct bpf_insn){ .code = BPF_JMP | BPF_EXIT });
	}
	attr.prog_type = BPF_PROG_TYPE_PERF_EVENT;
	attr.insn_cnt = code.count;
	attr.insns = (uintptr_t)code.items;
	attr.license = (uintptr_t) "";
	strcpy(attr.prog_name, "perf_uid");
	*program = bpf(BPF_PROG_LOAD, &attr);
	return *program < 0 ? error__errno(errno, "cannot load a BPF program") : NULL;
}

/* A kprobe or uprobe has a type of its own, and there the kernel refuses a program of this type. */
bool uid_filter__suits(const struct perf_event_attr *attr)
{
	return attr->type != PERF_TYPE_TRACEPOINT;
}

bool uid_filter__attach(int program, int event_fd)
{
	return ioctl(event_fd, PERF_EVENT_IOC_SET_BPF, program) == 0;
}
