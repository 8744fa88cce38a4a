/* The running kernel, and whether a recording was made on it. */
#pragma once

#include "util/base/intern.h"
#include "util/data/recording.h"
#include "util/symbol/elf/elf_file.h"

enum origin {
	ORIGIN_UNKNOWN, /* it does not say, as when upstream could not finish it */
	ORIGIN_HERE,
	ORIGIN_ELSEWHERE,
};

/* By kernel release and architecture. */
enum origin recording__kernel_origin(const struct recording *recording);
/* By those and the host name. */
enum origin recording__origin(const struct recording *recording);
/* Whether it was written since this machine was started. */
bool recording__is_from_this_boot(const struct recording *recording);

/* Both have a size of 0 if there is none. A module is named as in "[ext4]". */
struct build_id running_kernel__build_id(void);
struct build_id running_module__build_id(const char *name);
/* Adds the address of every loaded module that shows one, under the id of its bracketed name. */
void running_modules__read(struct intern_table *names, struct u64_vector *addresses);
/* The vdso of 64-bit processes, or NULL. */
struct elf_file *running_kernel__vdso(void);
