/* The kernel's netlink reports of threads whose uid changes, and of those that start and end. */
#pragma once

#include "util/base/error.h"

#include <stdbool.h>
#include <stdint.h>

struct task_change {
	enum { TASK_CHANGES_UID, TASK_STARTS, TASK_ENDS } kind;
	uint64_t time; /* on CLOCK_MONOTONIC */
	int32_t pid, tid;
	uint32_t uid; /* the new real one */
	int32_t parent_pid; /* of a process that starts */
};

enum connector_status { CONNECTOR_CHANGE, CONNECTOR_EMPTY, CONNECTOR_OVERFLOWED };

/* Succeeds only if the kernel confirms that it will report: in a container it silently does not. */
MUST_CHECK struct error *process_connector__open(bool only_uids, int *fd);
/* Accepts -1. */
void process_connector__close(int fd);

/* Never blocks. After an overflow, reports go on. */
enum connector_status process_connector__next(int fd, struct task_change *change);
