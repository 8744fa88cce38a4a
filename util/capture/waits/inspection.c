#include "util/capture/waits/inspection.h"

#include "util/base/file.h"
#include "util/capture/waits/causes.h"
#include "util/resolve/wait_rules.h"
#include "util/runtime/process_memory.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>

enum { FIRST_PASSING_PORT = 32768 };

void probed_path__set(struct probed_path *path, const char *text)
{
	snprintf(path->names, sizeof(path->names), "%s", text + (*text == '/'));
	path->size = strlen(path->names) + 1;
}

union address {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
	struct sockaddr_un local;
	char with_end[sizeof(struct sockaddr_un) + 1];
};

/* Which end was accepted is a guess here: a client's port is a passing one, and it has no path. */
static void inspect_socket(struct probed_wait *wait, int descriptor)
{
	AUTO_CLOSE const int process = (int)syscall(SYS_pidfd_open, wait->header.pid, 0);
	AUTO_CLOSE const int socket = (int)syscall(SYS_pidfd_getfd, process, descriptor, 0);
	union address own = {}, peer = {};
	struct probed_socket *ends = &wait->file.socket;

	if (getsockname(socket, &own.any, &(socklen_t){ sizeof(own.local) }))
		return;
	getpeername(socket, &peer.any, &(socklen_t){ sizeof(peer.local) });
	ends->family = own.any.sa_family;
	if (ends->family == AF_UNIX) {
		const char *path = *own.local.sun_path ? own.local.sun_path : peer.local.sun_path;

		wait->cause.flags |= *own.local.sun_path ? CAUSE_ACCEPTED : 0;
		if (*path == '/')
			probed_path__set(&wait->file.path, path);
	}
	if (ends->family != AF_INET && ends->family != AF_INET6)
		return;
	ends->own_port = ntohs(own.v4.sin_port);
	ends->peer_port = ntohs(peer.v4.sin_port);
	if (ends->family == AF_INET)
		memcpy(ends->peer_address, &peer.v4.sin_addr, sizeof(peer.v4.sin_addr));
	else
		memcpy(ends->peer_address, &peer.v6.sin6_addr, sizeof(peer.v6.sin6_addr));
	wait->cause.flags |=
		CAUSE_INTERNET | (ends->own_port < FIRST_PASSING_PORT ? CAUSE_ACCEPTED : 0);
}

static void inspect_file(struct probed_wait *wait, int descriptor)
{
	AUTO_FREE char *link =
		xasprintf("/proc/%d/task/%d/fd/%d", wait->header.pid, wait->header.tid, descriptor);
	char target[PROBED_PATH_SIZE] = "";
	struct statx status;

	/* A file system that keeps the thread waiting must not keep us. */
	if (statx(AT_FDCWD, link, AT_STATX_DONT_SYNC, STATX_TYPE | STATX_INO, &status))
		return;
	wait->cause.flags |= CAUSE_HAS_FILE;
	wait->cause.file_mode = status.stx_mode;
	wait->file.mode = status.stx_mode;
	wait->file.inode = status.stx_ino;
	if (S_ISSOCK(status.stx_mode))
		inspect_socket(wait, descriptor);
	else if (readlink(link, target, sizeof(target) - 1) > 0 && *target == '/')
		probed_path__set(&wait->file.path, target);
}

static void inspect_call(struct probed_wait *wait, const struct thread_call *call)
{
	CLEANUP(process_memory__deinit) struct process_memory memory = { wait->header.tid };
	const enum call_argument argument = call__first_argument(call->number);
	int descriptor = (int)call->arguments[0];

	wait->cause.call = MAX(call->number, (int)NO_CALL);
	memcpy(wait->cause.arguments, call->arguments, sizeof(wait->cause.arguments));
	wait_cause__read_futex(&wait->cause, wait->header.tid);
	if (argument == ARGUMENT_DESCRIPTOR ||
	    (argument == ARGUMENT_POLL_LIST && call->arguments[1] == 1 &&
	     process_memory__read(&memory, call->arguments[0], &descriptor, sizeof(descriptor))))
		inspect_file(wait, descriptor);
}

bool probed_wait__inspect(struct probed_wait *wait, struct thread_id thread, uint64_t time)
{
	const char state = thread__blocked_state(thread.tid);
	struct thread_call call;

	if (!state)
		return false;
	*wait = (struct probed_wait){
		{ PROBED_WAIT, 0, thread.pid, thread.tid, time },
		.cause = { UNKNOWN_CALL, state == 'T' || state == 't' ? CAUSE_STOPPED : 0 },
		.kind = WAIT_LOOKED_AT,
	};
	if (thread__read_call(thread.tid, &call))
		inspect_call(wait, &call);
	if (wait_cause__meaning(&wait->cause).state != STATE_OTHER)
		return true;

	/* This may be read where the system call may not. */
	AUTO_FREE char *function =
		file__read_value("/proc/%d/task/%d/wchan", thread.pid, thread.tid);

	wait->state = wait_state__of_kernel_function(function ?: "");
	return wait->state != STATE_OTHER || thread__blocked_state(thread.tid);
}
