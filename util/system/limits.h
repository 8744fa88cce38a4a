/* The resource limits that profiling runs into. */
#pragma once

#include <stdint.h>

/* Raises the soft limit on open descriptors to the hard one, and returns it. */
uint64_t limits__raise_descriptors(void);
uint64_t limits__open_descriptors(void);

/* The CPUs that we may run on, or fewer if a cgroup's quota allows no more. */
uint32_t limits__usable_cpus(void);
/*
 * How many CPUs' time a process may use, rounded up, or UINT32_MAX. 'membership' is the text of its
 * /proc/PID/cgroup, and 'root' is where the hierarchies are mounted.
 */
uint32_t limits__cpu_quota(const char *membership, const char *root);

/*
 * How many bytes of event rings, header pages included, this process may map if its user has no
 * others; UINT64_MAX if there is no limit.
 */
uint64_t limits__lockable_bytes(void);
