/* The bpf() system call, which the C library does not wrap. */
#pragma once

#include <linux/bpf.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel insists that the bytes which a command does not use are zero. */
#define ZEROED_ATTR(name)                                                                          \
	union bpf_attr name;                                                                       \
	memset(&(name), 0, sizeof(name))

static inline int bpf(enum bpf_cmd command, union bpf_attr *attr)
{
	return (int)syscall(SYS_bpf, command, attr, sizeof(*attr));
}
