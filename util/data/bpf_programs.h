/* The BPF programs that were loaded during a recording, named as the kernel names their code. */
#pragma once

#include "util/data/recording.h"

/* A program's main function, or one of its subprograms. */
struct bpf_function {
	uint32_t program_id;
	uint32_t index, siblings; /* among the functions of its program, and their number */
	uint64_t address;
	uint32_t size;
	char *name; /* "bpf_prog_TAG_name" */
};

DEFINE_VECTOR(bpf_functions, struct bpf_function);
void bpf_functions__deinit(struct bpf_functions *functions);

/* Both append, and return false if their section is damaged. */
bool recording__bpf_functions(const struct recording *recording, struct bpf_functions *functions);
bool recording__btf_ids(const struct recording *recording, struct u32_vector *ids);
