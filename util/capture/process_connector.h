/* The kernel's netlink reports of threads whose uid changes. */
#pragma once

#include "util/base/error.h"

#include <stdbool.h>
#include <stdint.h>

struct uid_change {
	uint64_t time; /* on CLOCK_MONOTONIC */
	int32_t pid, tid;
	uint32_t uid; /* the real one */
};

enum connector_status { CONNECTOR_CHANGE, CONNECTOR_EMPTY, CONNECTOR_OVERFLOWED };

/* Succeeds only if the kernel confirms that it will report: in a container it silently does not. */
MUST_CHECK struct error *process_connector__open(int *fd);
/* Accepts -1. */
void process_connector__close(int fd);

/* Never blocks. After an overflow, reports go on. */
enum connector_status process_connector__next(int fd, struct uid_change *change);
