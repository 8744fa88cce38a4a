#include "util/system/permissions.h"

#include "util/base/alloc.h"
#include "util/base/file.h"

#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#if defined(__x86_64__)
#include <cpuid.h>
#endif

/* The kernel gives its first namespaces these inode numbers, as part of its ABI. */
#define INITIAL_USER_NAMESPACE 0xeffffffdU
#define INITIAL_PID_NAMESPACE 0xeffffffcU

int64_t kernel_setting(const char *name, int64_t if_missing)
{
	AUTO_FREE char *text = file__read_value("/proc/sys/kernel/%s", name);

	return text ? strtoll(text, NULL, 10) : if_missing;
}

static bool is_other_namespace(const char *link, ino_t initial)
{
	struct stat status;

	return stat(link, &status) == 0 && status.st_ino != initial;
}

static uint64_t effective_capabilities(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[_LINUX_CAPABILITY_U32S_3] = {};

	syscall(SYS_capget, &header, data);
	return (uint64_t)data[1].effective << 32 | data[0].effective;
}

static bool in_virtual_machine(void)
{
#if defined(__x86_64__)
	unsigned int eax = 0, ebx = 0, ecx = 0, edx = 0;

	return __get_cpuid(1, &eax, &ebx, &ecx, &edx) && ecx >> 31;
#else
	return access("/sys/hypervisor/type", F_OK) == 0 || access("/dev/vda", F_OK) == 0;
#endif
}

void permissions__read(struct permissions *permissions)
{
	const int64_t paranoid = kernel_setting("perf_event_paranoid", INT64_MIN);
	const bool confined = is_other_namespace("/proc/self/ns/user", INITIAL_USER_NAMESPACE);
	const uint64_t held = confined ? 0 : effective_capabilities();

	*permissions = (struct permissions){
		.has_perf_events = paranoid != INT64_MIN,
		.paranoid = paranoid == INT64_MIN ? 2 : paranoid,
		.kptr_restrict = kernel_setting("kptr_restrict", 0),
		.is_root = geteuid() == 0,
		.sys_admin = held >> CAP_SYS_ADMIN & 1,
		.perfmon = (held >> CAP_SYS_ADMIN | held >> CAP_PERFMON) & 1,
		.syslog = held >> CAP_SYSLOG & 1,
		.ipc_lock = held >> CAP_IPC_LOCK & 1,
		.in_user_namespace = confined,
		.in_pid_namespace = is_other_namespace("/proc/self/ns/pid", INITIAL_PID_NAMESPACE),
		.seccomp = prctl(PR_GET_SECCOMP) > 0,
		.in_virtual_machine = in_virtual_machine(),
	};
}
