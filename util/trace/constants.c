#include "util/trace/constants.h"

#include "util/base/text.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>

#define FIELD(mask, prefix, name)                                                                  \
	{                                                                                          \
		(uint32_t)(mask), (uint32_t)prefix##name, #name                                    \
	}
#define CHOICE(prefix, name)                                                                       \
	{                                                                                          \
		UINT32_MAX, (uint32_t)prefix##name, #name                                          \
	}
#define FLAG(prefix, name)                                                                         \
	{                                                                                          \
		(uint32_t) prefix##name, (uint32_t)prefix##name, #name                             \
	}

static const struct constant open_flags[] = { FIELD(O_ACCMODE, O_, RDONLY),
					      FIELD(O_ACCMODE, O_, WRONLY),
					      FIELD(O_ACCMODE, O_, RDWR),
					      FLAG(O_, TMPFILE),
					      FLAG(O_, SYNC),
					      FLAG(O_, CLOEXEC),
					      FLAG(O_, CREAT),
					      FLAG(O_, EXCL),
					      FLAG(O_, NOCTTY),
					      FLAG(O_, TRUNC),
					      FLAG(O_, APPEND),
					      FLAG(O_, NONBLOCK),
					      FLAG(O_, DSYNC),
					      FLAG(O_, DIRECT),
					      FLAG(O_, DIRECTORY),
					      FLAG(O_, NOFOLLOW),
					      FLAG(O_, NOATIME),
					      FLAG(O_, PATH),
					      FLAG(O_, ASYNC),
					      {} };
static const struct constant descriptor_flags[] = {
	FLAG(O_, CLOEXEC), FLAG(O_, NONBLOCK), FLAG(O_, DIRECT), {}
};
static const struct constant access_modes[] = {
	{ UINT32_MAX, F_OK, "F" }, { R_OK, R_OK, "R" }, { W_OK, W_OK, "W" }, { X_OK, X_OK, "X" }, {}
};
static const struct constant at_flags[] = { FLAG(AT_, SYMLINK_NOFOLLOW),
					    FLAG(AT_, SYMLINK_FOLLOW),
					    FLAG(AT_, NO_AUTOMOUNT),
					    FLAG(AT_, EMPTY_PATH),
					    FLAG(AT_, STATX_FORCE_SYNC),
					    FLAG(AT_, STATX_DONT_SYNC),
					    {} };
static const struct constant access_flags[] = {
	FLAG(AT_, EACCESS), FLAG(AT_, SYMLINK_NOFOLLOW), FLAG(AT_, EMPTY_PATH), {}
};
static const struct constant unlink_flags[] = { FLAG(AT_, REMOVEDIR), {} };
static const struct constant rename_flags[] = {
	FLAG(RENAME_, NOREPLACE), FLAG(RENAME_, EXCHANGE), FLAG(RENAME_, WHITEOUT), {}
};
static const struct constant protections[] = { CHOICE(PROT_, NONE),
					       FLAG(PROT_, READ),
					       FLAG(PROT_, WRITE),
					       FLAG(PROT_, EXEC),
					       FLAG(PROT_, GROWSDOWN),
					       FLAG(PROT_, GROWSUP),
					       {} };
static const struct constant map_flags[] = { FIELD(MAP_TYPE, MAP_, SHARED),
					     FIELD(MAP_TYPE, MAP_, PRIVATE),
					     FIELD(MAP_TYPE, MAP_, SHARED_VALIDATE),
					     FLAG(MAP_, FIXED),
					     FLAG(MAP_, ANONYMOUS),
					     FLAG(MAP_, GROWSDOWN),
					     FLAG(MAP_, DENYWRITE),
					     FLAG(MAP_, EXECUTABLE),
					     FLAG(MAP_, LOCKED),
					     FLAG(MAP_, NORESERVE),
					     FLAG(MAP_, POPULATE),
					     FLAG(MAP_, NONBLOCK),
					     FLAG(MAP_, STACK),
					     FLAG(MAP_, HUGETLB),
					     FLAG(MAP_, SYNC),
					     FLAG(MAP_, FIXED_NOREPLACE),
					     {} };
static const struct constant remap_flags[] = {
	FLAG(MREMAP_, MAYMOVE), FLAG(MREMAP_, FIXED), FLAG(MREMAP_, DONTUNMAP), {}
};
static const struct constant advice[] = { CHOICE(MADV_, NORMAL),
					  CHOICE(MADV_, RANDOM),
					  CHOICE(MADV_, SEQUENTIAL),
					  CHOICE(MADV_, WILLNEED),
					  CHOICE(MADV_, DONTNEED),
					  CHOICE(MADV_, FREE),
					  CHOICE(MADV_, REMOVE),
					  CHOICE(MADV_, DONTFORK),
					  CHOICE(MADV_, DOFORK),
					  CHOICE(MADV_, MERGEABLE),
					  CHOICE(MADV_, UNMERGEABLE),
					  CHOICE(MADV_, HUGEPAGE),
					  CHOICE(MADV_, NOHUGEPAGE),
					  CHOICE(MADV_, DONTDUMP),
					  CHOICE(MADV_, DODUMP),
					  CHOICE(MADV_, WIPEONFORK),
					  CHOICE(MADV_, COLD),
					  CHOICE(MADV_, PAGEOUT),
					  {} };
static const struct constant clone_flags[] = { { CSIGNAL, SIGCHLD, "SIGCHLD" },
					       FLAG(CLONE_, VM),
					       FLAG(CLONE_, FS),
					       FLAG(CLONE_, FILES),
					       FLAG(CLONE_, SIGHAND),
					       FLAG(CLONE_, PIDFD),
					       FLAG(CLONE_, PTRACE),
					       FLAG(CLONE_, VFORK),
					       FLAG(CLONE_, PARENT),
					       FLAG(CLONE_, THREAD),
					       FLAG(CLONE_, NEWNS),
					       FLAG(CLONE_, SYSVSEM),
					       FLAG(CLONE_, SETTLS),
					       FLAG(CLONE_, PARENT_SETTID),
					       FLAG(CLONE_, CHILD_CLEARTID),
					       FLAG(CLONE_, UNTRACED),
					       FLAG(CLONE_, CHILD_SETTID),
					       FLAG(CLONE_, NEWCGROUP),
					       FLAG(CLONE_, NEWUTS),
					       FLAG(CLONE_, NEWIPC),
					       FLAG(CLONE_, NEWUSER),
					       FLAG(CLONE_, NEWPID),
					       FLAG(CLONE_, NEWNET),
					       FLAG(CLONE_, IO),
					       {} };
static const struct constant futex_operations[] = { FIELD(0x7f, FUTEX_, WAIT),
						    FIELD(0x7f, FUTEX_, WAKE),
						    FIELD(0x7f, FUTEX_, REQUEUE),
						    FIELD(0x7f, FUTEX_, CMP_REQUEUE),
						    FIELD(0x7f, FUTEX_, WAKE_OP),
						    FIELD(0x7f, FUTEX_, LOCK_PI),
						    FIELD(0x7f, FUTEX_, UNLOCK_PI),
						    FIELD(0x7f, FUTEX_, TRYLOCK_PI),
						    FIELD(0x7f, FUTEX_, WAIT_BITSET),
						    FIELD(0x7f, FUTEX_, WAKE_BITSET),
						    FIELD(0x7f, FUTEX_, WAIT_REQUEUE_PI),
						    FIELD(0x7f, FUTEX_, CMP_REQUEUE_PI),
						    FLAG(FUTEX_, PRIVATE_FLAG),
						    FLAG(FUTEX_, CLOCK_REALTIME),
						    {} };
static const struct constant file_commands[] = {
	CHOICE(F_, DUPFD),	   CHOICE(F_, GETFD),	   CHOICE(F_, SETFD),
	CHOICE(F_, GETFL),	   CHOICE(F_, SETFL),	   CHOICE(F_, GETLK),
	CHOICE(F_, SETLK),	   CHOICE(F_, SETLKW),	   CHOICE(F_, SETOWN),
	CHOICE(F_, GETOWN),	   CHOICE(F_, SETSIG),	   CHOICE(F_, GETSIG),
	CHOICE(F_, OFD_GETLK),	   CHOICE(F_, OFD_SETLK),  CHOICE(F_, OFD_SETLKW),
	CHOICE(F_, SETLEASE),	   CHOICE(F_, GETLEASE),   CHOICE(F_, NOTIFY),
	CHOICE(F_, DUPFD_CLOEXEC), CHOICE(F_, SETPIPE_SZ), CHOICE(F_, GETPIPE_SZ),
	CHOICE(F_, ADD_SEALS),	   CHOICE(F_, GET_SEALS),  {}
};
static const struct constant device_commands[] = {
	CHOICE(, TCGETS),     CHOICE(, TCSETS),	    CHOICE(, TCSETSW),	 CHOICE(, TCSETSF),
	CHOICE(, TIOCGWINSZ), CHOICE(, TIOCSWINSZ), CHOICE(, TIOCGPGRP), CHOICE(, TIOCSPGRP),
	CHOICE(, TIOCSCTTY),  CHOICE(, TIOCGPTN),   CHOICE(, FIONREAD),	 CHOICE(, FIONBIO),
	CHOICE(, FIOCLEX),    CHOICE(, FIONCLEX),   CHOICE(, FIOASYNC),	 {}
};
static const struct constant lock_commands[] = {
	FLAG(LOCK_, SH), FLAG(LOCK_, EX), FLAG(LOCK_, UN), FLAG(LOCK_, NB), {}
};
static const struct constant seek_origins[] = { CHOICE(SEEK_, SET),  CHOICE(SEEK_, CUR),
						CHOICE(SEEK_, END),  CHOICE(SEEK_, DATA),
						CHOICE(SEEK_, HOLE), {} };
static const struct constant families[] = { CHOICE(AF_, UNSPEC),
					    CHOICE(AF_, LOCAL),
					    CHOICE(AF_, INET),
					    CHOICE(AF_, INET6),
					    CHOICE(AF_, NETLINK),
					    CHOICE(AF_, PACKET),
					    CHOICE(AF_, BLUETOOTH),
					    CHOICE(AF_, ALG),
					    CHOICE(AF_, VSOCK),
					    CHOICE(AF_, XDP),
					    {} };
static const struct constant socket_types[] = { FIELD(0xf, SOCK_, STREAM),
						FIELD(0xf, SOCK_, DGRAM),
						FIELD(0xf, SOCK_, RAW),
						FIELD(0xf, SOCK_, SEQPACKET),
						FLAG(SOCK_, CLOEXEC),
						FLAG(SOCK_, NONBLOCK),
						{} };
static const struct constant socket_levels[] = {
	CHOICE(SOL_, IP), CHOICE(SOL_, SOCKET), CHOICE(SOL_, TCP), CHOICE(SOL_, IPV6), {}
};
static const struct constant shutdown_ends[] = {
	CHOICE(SHUT_, RD), CHOICE(SHUT_, WR), CHOICE(SHUT_, RDWR), {}
};
static const struct constant message_flags[] = { FLAG(MSG_, OOB),
						 FLAG(MSG_, PEEK),
						 FLAG(MSG_, DONTROUTE),
						 FLAG(MSG_, CTRUNC),
						 FLAG(MSG_, TRUNC),
						 FLAG(MSG_, DONTWAIT),
						 FLAG(MSG_, EOR),
						 FLAG(MSG_, WAITALL),
						 FLAG(MSG_, CONFIRM),
						 FLAG(MSG_, ERRQUEUE),
						 FLAG(MSG_, NOSIGNAL),
						 FLAG(MSG_, MORE),
						 FLAG(MSG_, WAITFORONE),
						 FLAG(MSG_, ZEROCOPY),
						 FLAG(MSG_, FASTOPEN),
						 FLAG(MSG_, CMSG_CLOEXEC),
						 {} };
static const struct constant mask_changes[] = {
	CHOICE(SIG_, BLOCK), CHOICE(SIG_, UNBLOCK), CHOICE(SIG_, SETMASK), {}
};
static const struct constant resources[] = { CHOICE(RLIMIT_, CPU),
					     CHOICE(RLIMIT_, FSIZE),
					     CHOICE(RLIMIT_, DATA),
					     CHOICE(RLIMIT_, STACK),
					     CHOICE(RLIMIT_, CORE),
					     CHOICE(RLIMIT_, RSS),
					     CHOICE(RLIMIT_, NPROC),
					     CHOICE(RLIMIT_, NOFILE),
					     CHOICE(RLIMIT_, MEMLOCK),
					     CHOICE(RLIMIT_, AS),
					     CHOICE(RLIMIT_, LOCKS),
					     CHOICE(RLIMIT_, SIGPENDING),
					     CHOICE(RLIMIT_, MSGQUEUE),
					     CHOICE(RLIMIT_, NICE),
					     CHOICE(RLIMIT_, RTPRIO),
					     CHOICE(RLIMIT_, RTTIME),
					     {} };
static const struct constant clocks[] = { CHOICE(CLOCK_, REALTIME),
					  CHOICE(CLOCK_, MONOTONIC),
					  CHOICE(CLOCK_, PROCESS_CPUTIME_ID),
					  CHOICE(CLOCK_, THREAD_CPUTIME_ID),
					  CHOICE(CLOCK_, MONOTONIC_RAW),
					  CHOICE(CLOCK_, REALTIME_COARSE),
					  CHOICE(CLOCK_, MONOTONIC_COARSE),
					  CHOICE(CLOCK_, BOOTTIME),
					  CHOICE(CLOCK_, TAI),
					  {} };
static const struct constant timer_flags[] = { FLAG(TIMER_, ABSTIME), {} };
static const struct constant wait_options[] = { FLAG(W, NOHANG), FLAG(W, UNTRACED),
						FLAG(W, EXITED), FLAG(W, CONTINUED),
						FLAG(W, NOWAIT), {} };
static const struct constant poll_changes[] = {
	CHOICE(EPOLL_CTL_, ADD), CHOICE(EPOLL_CTL_, DEL), CHOICE(EPOLL_CTL_, MOD), {}
};
static const struct constant random_flags[] = { FLAG(GRND_, NONBLOCK), FLAG(GRND_, RANDOM), {} };
static const struct constant process_options[] = { CHOICE(PR_, SET_PDEATHSIG),
						   CHOICE(PR_, GET_DUMPABLE),
						   CHOICE(PR_, SET_DUMPABLE),
						   CHOICE(PR_, SET_KEEPCAPS),
						   CHOICE(PR_, SET_NAME),
						   CHOICE(PR_, GET_NAME),
						   CHOICE(PR_, SET_SECCOMP),
						   CHOICE(PR_, CAPBSET_READ),
						   CHOICE(PR_, CAPBSET_DROP),
						   CHOICE(PR_, SET_TIMERSLACK),
						   CHOICE(PR_, SET_CHILD_SUBREAPER),
						   CHOICE(PR_, SET_NO_NEW_PRIVS),
						   CHOICE(PR_, CAP_AMBIENT),
						   {} };
static const struct constant mount_flags[] = {
	FLAG(MS_, RDONLY),	FLAG(MS_, NOSUID),  FLAG(MS_, NODEV),	 FLAG(MS_, NOEXEC),
	FLAG(MS_, SYNCHRONOUS), FLAG(MS_, REMOUNT), FLAG(MS_, NOATIME),	 FLAG(MS_, BIND),
	FLAG(MS_, MOVE),	FLAG(MS_, REC),	    FLAG(MS_, SILENT),	 FLAG(MS_, PRIVATE),
	FLAG(MS_, SLAVE),	FLAG(MS_, SHARED),  FLAG(MS_, RELATIME), {}
};

static const struct {
	const char *calls; /* NULL for any */
	const char *parameters;
	const struct constant *constants;
} uses[] = {
	{ "open openat open_by_handle_at", "flags", open_flags },
	{ "pipe2 dup3 accept4 eventfd2 epoll_create1 inotify_init1 signalfd4 timerfd_create "
	  "userfaultfd",
	  "flags", descriptor_flags },
	{ "access faccessat faccessat2", "mode", access_modes },
	{ "faccessat2", "flags", access_flags },
	{ "unlinkat", "flag", unlink_flags },
	{ "newfstatat statx fchownat linkat utimensat execveat fchmodat2", "flag flags", at_flags },
	{ "renameat2", "flags", rename_flags },
	{ NULL, "prot", protections },
	{ "mmap", "flags", map_flags },
	{ "mremap", "flags", remap_flags },
	{ "madvise process_madvise", "behavior", advice },
	{ NULL, "clone_flags unshare_flags", clone_flags },
	{ "futex", "op", futex_operations },
	{ "fcntl", "cmd", file_commands },
	{ "ioctl", "cmd", device_commands },
	{ "flock", "cmd", lock_commands },
	{ NULL, "whence", seek_origins },
	{ "socket socketpair", "family", families },
	{ "socket socketpair", "type", socket_types },
	{ "setsockopt getsockopt", "level", socket_levels },
	{ "shutdown", "how", shutdown_ends },
	{ "sendto sendmsg sendmmsg recvfrom recvmsg recvmmsg", "flags", message_flags },
	{ "rt_sigprocmask", "how", mask_changes },
	{ "prlimit64 getrlimit setrlimit", "resource", resources },
	{ NULL, "which_clock clockid", clocks },
	{ "clock_nanosleep timer_settime timerfd_settime", "flags", timer_flags },
	{ "wait4 waitid", "options", wait_options },
	{ "epoll_ctl", "op", poll_changes },
	{ "getrandom", "flags", random_flags },
	{ "prctl", "option", process_options },
	{ "mount", "flags", mount_flags },
};

const struct constant *constants__of(const char *call, const char *parameter)
{
	for (size_t i = 0; i < ARRAY_SIZE(uses); i++) {
		if (text__has_word(uses[i].parameters, parameter) &&
		    (!uses[i].calls || text__has_word(uses[i].calls, call)))
			return uses[i].constants;
	}
	return NULL;
}

void constants__print(const struct constant *constants, uint64_t value, struct output *out)
{
	uint64_t used = 0;

	for (const struct constant *constant = constants; constant->name; constant++) {
		if ((value & constant->mask) != constant->bits || used & constant->mask)
			continue;
		output__text(out, used ? "|" : "");
		output__text(out, constant->name);
		used |= constant->mask;
	}
	if (used && !(value & ~used))
		return;
	output__text(out, used ? "|0x" : value ? "0x" : "");
	output__hex(out, value & ~used, 0);
}
