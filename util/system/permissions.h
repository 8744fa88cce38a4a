/* What this process may observe, and the settings that decide it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct permissions {
	bool has_perf_events; /* the kernel was built with them */
	int paranoid; /* kernel.perf_event_paranoid */
	int kptr_restrict;
	bool is_root; /* by effective uid, whatever its capabilities */
	/* Capabilities that count: those held inside a user namespace do not. */
	bool sys_admin;
	bool perfmon; /* CAP_PERFMON or CAP_SYS_ADMIN */
	bool syslog;
	bool ipc_lock;
	bool in_user_namespace;
	bool in_pid_namespace; /* so that some of the machine's tasks have no id */
	bool seccomp; /* a filter is installed */
	bool in_virtual_machine;
};

void permissions__read(struct permissions *permissions);

/* Events that count in the kernel too. */
static inline bool permissions__allow_kernel(const struct permissions *permissions)
{
	return permissions->perfmon || permissions->paranoid <= 1;
}

/* Events that watch a CPU or a cgroup, whoever runs there. */
static inline bool permissions__allow_cpu_wide(const struct permissions *permissions)
{
	return permissions->perfmon || permissions->paranoid <= 0;
}

/* A number in /proc/sys/kernel, such as "perf_event_max_sample_rate". */
int64_t kernel_setting(const char *name, int64_t if_missing);
