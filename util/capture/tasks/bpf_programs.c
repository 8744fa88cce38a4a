#include "util/capture/tasks/bpf_programs.h"

#include <bpf/bpf.h>

enum { MAX_PROGRAM_FUNCTIONS = 256 };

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
	uint32_t size = sizeof(info);
	AUTO_CLOSE const int fd = bpf_prog_get_fd_by_id(id);

	if (fd < 0 || bpf_obj_get_info_by_fd(fd, &info, &size) < 0)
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
	for (uint32_t id = 0; bpf_prog_get_next_id(id, &id) == 0;)
		describe_program(synthesis, id);
}
