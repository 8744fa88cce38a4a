#include "util/capture/waits/causes.h"

#include <linux/futex.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>

enum call_kind {
	CALL_OTHER,
	CALL_FILE, /* its state follows from the file */
	CALL_ACCEPT,
	CALL_FILE_LOCK,
	CALL_FUTEX,
	CALL_POLL,
	CALL_SELECT,
	CALL_EVENTS,
	CALL_SLEEP,
	CALL_SIGNAL,
	CALL_CHILD,
	CALL_MEMORY,
	CALL_PATH,
	CALL_SEMAPHORE,
	CALL_MESSAGE,
};

#define IS(kind, name) [SYS_##name] = CALL_##kind

/* clang-format off */
static const uint8_t call_kinds[SYSTEM_CALLS] = {
	IS(FILE, read), IS(FILE, write), IS(FILE, readv), IS(FILE, writev), IS(FILE, pread64),
	IS(FILE, pwrite64), IS(FILE, preadv), IS(FILE, pwritev), IS(FILE, preadv2),
	IS(FILE, pwritev2), IS(FILE, fsync), IS(FILE, fdatasync), IS(FILE, sync_file_range),
	IS(FILE, syncfs), IS(FILE, ftruncate), IS(FILE, fallocate), IS(FILE, getdents64),
	IS(FILE, readahead), IS(FILE, sendfile), IS(FILE, copy_file_range), IS(FILE, splice),
	IS(FILE, vmsplice), IS(FILE, tee), IS(FILE, ioctl), IS(FILE, fstat), IS(FILE, fadvise64),
	IS(FILE, connect), IS(FILE, sendto), IS(FILE, recvfrom), IS(FILE, sendmsg),
	IS(FILE, recvmsg), IS(FILE, sendmmsg), IS(FILE, recvmmsg), IS(FILE, shutdown),
	IS(ACCEPT, accept), IS(ACCEPT, accept4),
	IS(FILE_LOCK, flock), IS(FILE_LOCK, fcntl),
	IS(FUTEX, futex),
	IS(POLL, ppoll), IS(SELECT, pselect6),
	IS(EVENTS, epoll_pwait), IS(EVENTS, epoll_pwait2), IS(EVENTS, io_uring_enter),
	IS(SLEEP, nanosleep), IS(SLEEP, clock_nanosleep),
	IS(SIGNAL, rt_sigsuspend), IS(SIGNAL, rt_sigtimedwait),
	IS(CHILD, wait4), IS(CHILD, waitid), IS(CHILD, clone), IS(CHILD, clone3),
	IS(MEMORY, mmap), IS(MEMORY, munmap), IS(MEMORY, mremap), IS(MEMORY, mprotect),
	IS(MEMORY, madvise), IS(MEMORY, brk), IS(MEMORY, mlock), IS(MEMORY, mlockall),
	IS(PATH, sync), IS(PATH, msync), IS(PATH, newfstatat), IS(PATH, statx), IS(PATH, unlinkat),
	IS(PATH, mkdirat), IS(PATH, renameat2), IS(PATH, linkat), IS(PATH, truncate),
	IS(PATH, io_submit), IS(PATH, io_getevents), IS(PATH, io_pgetevents),
	IS(SEMAPHORE, semop), IS(SEMAPHORE, semtimedop),
	IS(MESSAGE, msgrcv), IS(MESSAGE, msgsnd), IS(MESSAGE, mq_timedreceive),
	IS(MESSAGE, mq_timedsend),
#ifdef SYS_poll /* later architectures have none of these */
	IS(POLL, poll), IS(SELECT, select), IS(EVENTS, epoll_wait), IS(SIGNAL, pause),
	IS(CHILD, vfork), IS(PATH, stat), IS(PATH, lstat), IS(PATH, unlink), IS(PATH, mkdir),
	IS(PATH, rmdir), IS(PATH, rename), IS(PATH, renameat), IS(PATH, link),
#endif
};
/* clang-format on */

static enum call_kind kind_of(int call)
{
	return call >= 0 && call < SYSTEM_CALLS ? call_kinds[call] : CALL_OTHER;
}

enum call_argument call__first_argument(int call)
{
	const enum call_kind kind = kind_of(call);

	if (kind == CALL_FILE || kind == CALL_ACCEPT || kind == CALL_FILE_LOCK)
		return ARGUMENT_DESCRIPTOR;
	if (kind == CALL_FUTEX)
		return ARGUMENT_FUTEX;
	return kind == CALL_POLL ? ARGUMENT_POLL_LIST : ARGUMENT_OTHER;
}

static struct wait_meaning meaning_of_file(const struct wait_cause *cause)
{
	const bool is_writing = cause->call == SYS_write || cause->call == SYS_writev ||
				cause->call == SYS_sendto || cause->call == SYS_sendmsg ||
				cause->call == SYS_sendfile;

	if (!(cause->flags & CAUSE_HAS_FILE))
		return (struct wait_meaning){ STATE_OTHER };
	switch (cause->file_mode & S_IFMT) {
	case S_IFSOCK:
		return (struct wait_meaning){ STATE_NETWORK,
					      cause->flags & CAUSE_ACCEPTED && !is_writing };
	case S_IFIFO:
		return (struct wait_meaning){ STATE_PIPE };
	case S_IFCHR:
		return (struct wait_meaning){ STATE_OTHER, cause->call == SYS_read };
	case 0: /* an eventfd or its like */
		return (struct wait_meaning){ STATE_POLL, true };
	default:
		return (struct wait_meaning){ STATE_DISK };
	}
}

/*
 * Nearly every mutex waits while its word is 2, or else holds a tid and a bit for the waiters.
 * A thread is joined by waiting while a word holds its tid.
 */
static struct wait_meaning meaning_of_futex(const struct wait_cause *cause)
{
	enum { CONTENDED = 2 };
	const uint32_t operation = cause->arguments[1] & FUTEX_CMD_MASK;
	const uint32_t expected = cause->arguments[2];
	struct wait_meaning meaning = { STATE_LOCK, .is_futex = true };

	if (operation != FUTEX_WAIT && operation != FUTEX_WAIT_BITSET)
		meaning.owner = (int32_t)(cause->futex_word & FUTEX_TID_MASK);
	else if (expected & FUTEX_WAITERS)
		meaning.owner = (int32_t)(expected & FUTEX_TID_MASK);
	else if (expected == CONTENDED)
		meaning.owner = (int32_t)cause->mutex_owner;
	else
		meaning.is_for_work = true;
	if (meaning.is_for_work && !(cause->arguments[1] & FUTEX_PRIVATE_FLAG))
		meaning.joined = (int32_t)expected;
	return meaning;
}

/* With a timeout, a client polls its one socket before it reads. */
static struct wait_meaning meaning_of_poll(const struct wait_cause *cause)
{
	const bool is_client =
		(cause->file_mode & S_IFMT) == S_IFSOCK && !(cause->flags & CAUSE_ACCEPTED);

	return (struct wait_meaning){ cause->flags & CAUSE_INTERNET && is_client ? STATE_NETWORK
										 : STATE_POLL,
				      !is_client };
}

struct wait_meaning wait_cause__meaning(const struct wait_cause *cause)
{
	static const struct wait_meaning plain[] = {
		[CALL_OTHER] = { STATE_OTHER },	       [CALL_ACCEPT] = { STATE_NETWORK, true },
		[CALL_FILE_LOCK] = { STATE_LOCK },     [CALL_SELECT] = { STATE_POLL, true },
		[CALL_EVENTS] = { STATE_POLL, true },  [CALL_SLEEP] = { STATE_SLEEP },
		[CALL_SIGNAL] = { STATE_SLEEP, true }, [CALL_CHILD] = { STATE_CHILD },
		[CALL_MEMORY] = { STATE_MEMORY },      [CALL_PATH] = { STATE_DISK },
		[CALL_SEMAPHORE] = { STATE_LOCK },     [CALL_MESSAGE] = { STATE_PIPE },
	};
	const enum call_kind kind = kind_of(cause->call);

	if (cause->flags & CAUSE_STOPPED)
		return (struct wait_meaning){ STATE_STOPPED };
	/* Outside a system call, only a fault blocks. */
	if (cause->flags & CAUSE_MEMORY || cause->call == NO_CALL)
		return (struct wait_meaning){ STATE_MEMORY };
	if (cause->flags & CAUSE_IO)
		return (struct wait_meaning){ STATE_DISK };
	if (cause->flags & CAUSE_KERNEL_THREAD)
		return (struct wait_meaning){ STATE_OTHER, true };
	if (kind == CALL_SELECT && !(uint32_t)cause->arguments[0])
		return (struct wait_meaning){ STATE_SLEEP };
	if (kind == CALL_FILE)
		return meaning_of_file(cause);
	if (kind == CALL_FUTEX)
		return meaning_of_futex(cause);
	return kind == CALL_POLL ? meaning_of_poll(cause) : plain[kind];
}

void wait_cause__read_futex(struct wait_cause *cause, int32_t tid)
{
	uint32_t words[3] = {};
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const struct iovec remote = { (void *)cause->arguments[0], sizeof(words) };

	if (kind_of(cause->call) != CALL_FUTEX ||
	    process_vm_readv(tid, &(struct iovec){ words, sizeof(words) }, 1, &remote, 1, 0) < 0)
		return;
	cause->futex_word = words[0];
	cause->mutex_owner = words[2];
}
