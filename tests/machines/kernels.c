/* After perf_copy_attr() in kernel/events/core.c, and each release's uapi/linux/perf_event.h. */
#include "tests/machines/imitation.h"

#include "util/base/cursor.h"

#include <err.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdlib.h>
#include <sys/prctl.h>

static const struct kernel kernels[] = {
	{ "4.18", RELEASE(4, 18), 335, 29, 20, 17, 4 },
	{ "5.4", RELEASE(5, 4), 436, 32, 20, 17, 4 },
	{ "5.15", RELEASE(5, 15), 449, 38, 25, 18, 4 },
	{ "6.1", RELEASE(6, 1), 451, 38, 25, 19, 5 },
	{ "current", RELEASE(99, 0) },
};

const struct kernel *kernel__find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(kernels); i++) {
		if (strcmp(kernels[i].name, name) == 0)
			return &kernels[i];
	}
	errx(EXIT_FAILURE, "there is no imitation of Linux '%s'", name);
}

int kernel__refusal(const struct kernel *kernel, const struct perf_event_attr *attr)
{
	const uint64_t flags = load_u64(&attr->read_format + 1);
	const uint64_t branches =
		attr->sample_type & PERF_SAMPLE_BRANCH_STACK ? attr->branch_sample_type : 0;

	return kernel->flags && (flags >> kernel->flags ||
				 attr->sample_type >> kernel->sample_bits ||
				 branches >> kernel->branch_bits ||
				 attr->read_format >> kernel->read_bits)
		       ? EINVAL
		       : 0;
}

void kernel__hide_newer_calls(const struct kernel *kernel)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, kernel->system_calls, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	if (kernel->system_calls && (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
				     prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
					   &(struct sock_fprog){ ARRAY_SIZE(code), code })))
		err(EXIT_FAILURE, "seccomp");
}
