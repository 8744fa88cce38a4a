/* The resource limits that profiling runs into. */
#pragma once

#include <stdint.h>

/* Raises the soft limit on open descriptors to the hard one, and returns it. */
uint64_t limits__raise_descriptors(void);
uint64_t limits__open_descriptors(void);

/*
 * How many bytes of event rings, header pages included, this process may map if its user has no
 * others; UINT64_MAX if there is no limit.
 */
uint64_t limits__lockable_bytes(void);
