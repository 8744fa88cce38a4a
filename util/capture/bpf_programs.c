#include "util/capture/bpf_programs.h"

#include <errno.h>
#include <linux/bpf.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

enum { MAX_FILTERED_UIDS = 4000, MAX_PROGRAM_FUNCTIONS = 256 };

/* The kernel insists that the bytes which a command does not use are zero. */
#define ZEROED_ATTR(name)                                                                          \
	union bpf_attr name;                                                                       \
	memset(&(name), 0, sizeof(name))

static int bpf(enum bpf_cmd command, union bpf_attr *attr)
{
	return (int)syscall(SYS_bpf, command, attr, sizeof(*attr));
}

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

static void describe_program(struct synthesis *synthesis, uint32_t id)
{
	uint64_t starts[MAX_PROGRAM_FUNCTIONS] = {};
	uint32_t lengths[MAX_PROGRAM_FUNCTIONS] = {};
	uint8_t tags[MAX_PROGRAM_FUNCTIONS][BPF_TAG_SIZE] = {};
	struct bpf_prog_info info = {
		.nr_jited_ksyms = MAX_PROGRAM_FUNCTIONS,
		.nr_jited_func_lens = MAX_PROGRAM_FUNCTIONS,
		.nr_prog_tags = MAX_PROGRAM_FUNCTIONS,
		.jited_ksyms = (uintptr_t)starts,
		.jited_func_lens = (uintptr_t)lengths,
		.prog_tags = (uintptr_t)tags,
	};
	ZEROED_ATTR(by_id);
	ZEROED_ATTR(query);

	by_id.prog_id = id;

	AUTO_CLOSE const int fd = bpf(BPF_PROG_GET_FD_BY_ID, &by_id);

	query.info.bpf_fd = fd;
	query.info.info_len = sizeof(info);
	query.info.info = (uintptr_t)&info;
	if (fd < 0 || bpf(BPF_OBJ_GET_INFO_BY_FD, &query) < 0)
		return;
	for (size_t i = 0; i < MAX_PROGRAM_FUNCTIONS && starts[i]; i++) {
		SCRATCH(name);

		output__text(&name, "bpf_prog_");
		for (size_t byte = 0; byte < BPF_TAG_SIZE; byte++)
			output__printf(&name, "%02x", tags[i][byte]);
		if (info.name[0])
			output__printf(&name, "_%s", i ? "F" : info.name);
		synthesis__ksymbol(synthesis, &(struct ksymbol_record){
						      .start = starts[i],
						      .length = lengths[i],
						      .type = PERF_RECORD_KSYMBOL_TYPE_BPF,
						      .name = output__string(&name),
					      });
	}
}

void synthesis__bpf_programs(struct synthesis *synthesis)
{
	ZEROED_ATTR(attr);

	for (; bpf(BPF_PROG_GET_NEXT_ID, &attr) == 0; attr.start_id = attr.next_id)
		describe_program(synthesis, attr.next_id);
}
