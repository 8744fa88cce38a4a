#include "util/resolve/wait_rules.h"

#include "util/base/text.h"

#include <fnmatch.h>

enum { NO_RULE, UNSEEN = UINT8_MAX, DEEPEST_USER_FRAME = 24 };

struct wait_rule {
	const char *functions; /* patterns, with spaces between them */
	enum wait_state state;
	bool is_for_work;
	const char *object;
	const char *file; /* NULL for any */
	bool is_final; /* no caller changes it */
};

static const struct wait_rule rules[] = {
	[NO_RULE] = { "", STATE_OTHER },
	/* In the kernel the innermost counts, unless one is about memory. */
	{ "handle_mm_fault do_swap_page try_to_free_* shrink_node *mem_cgroup_handle_over_high "
	  "try_charge_memcg handle_userfault",
	  STATE_MEMORY },
	{ "do_signal_stop ptrace_stop do_freezer_trap __refrigerator", STATE_STOPPED },
	{ "futex_* __futex_wait do_futex *locks_lock_inode_wait fcntl_setlk *do_semtimedop",
	  STATE_LOCK },
	{ "*pipe_read *pipe_write pipe_wait* wait_for_partner do_msgrcv", STATE_PIPE },
	{ "inet_csk_accept unix_accept", STATE_NETWORK, true },
	{ "sk_wait_data sk_stream_wait_* tcp_* unix_* inet_* sock_* __skb_wait_for_more_packets",
	  STATE_NETWORK },
	{ "ep_poll do_epoll_wait do_select do_sys_poll poll_schedule_timeout* io_cqring_wait",
	  STATE_POLL, true },
	{ "do_nanosleep hrtimer_nanosleep", STATE_SLEEP },
	{ "sigsuspend *sys_pause do_sigtimedwait*", STATE_SLEEP, true },
	{ "do_wait kernel_clone", STATE_CHILD },
	{ "io_schedule* folio_wait_* *do_fsync vfs_fsync* balance_dirty_pages* ext4_* jbd2_* xfs_* "
	  "xlog_* btrfs_* nfs_* blk_* submit_bio* wb_wait_for_completion",
	  STATE_DISK },
	{ "n_tty_read worker_thread smpboot_thread_fn rescuer_thread kthreadd", STATE_OTHER, true },
#define FIRST_USER_RULE 13
	/* In user space the outermost counts. */
	{ "pthread_mutex_*lock* *pthread_rwlock_*lock* PyThread_acquire_lock* *PyMutex_Lock* "
	  "ObjectMonitor::enter* java.util.concurrent.locks.AbstractQueued*Synchronizer.acquire*",
	  STATE_LOCK },
	{ "*pthread_cond_*wait* java.lang.Object.wait* java.util.concurrent.*.await*", STATE_LOCK,
	  true },
	{ "*pthread_*join* java.lang.Thread.join", STATE_CHILD, .is_final = true },
	{ "*wait", STATE_LOCK, true, .file = "threading.py" },
	{ "*join *_shutdown *_wait_for_tstate_lock", STATE_CHILD, .file = "threading.py" },
	{ "take_gil*", STATE_LOCK, .object = "GIL", .is_final = true },
	{ "java.lang.Thread.sleep*", STATE_SLEEP },
	{ "ProcSleep", STATE_LOCK, .object = "a database lock" },
	{ "XactLockTableWait LockTuple MultiXactIdWait", STATE_LOCK, .object = "a row lock" },
	{ "LockRelation LockRelationOid", STATE_LOCK, .object = "a table lock" },
	{ "pg_sleep", STATE_SLEEP },
};

static bool matches(const char *patterns, const char *name)
{
	for (char pattern[80]; *patterns;) {
		const size_t length = strcspn(patterns, " ");

		*(char *)mempcpy(pattern, patterns, MIN(length, sizeof(pattern) - 1)) = '\0';
		if (fnmatch(pattern, name, 0) == 0)
			return true;
		patterns += length + !!patterns[length];
	}
	return false;
}

/* 'file' is NULL in the kernel. */
static uint8_t find_rule(const char *name, const char *file)
{
	for (size_t i = file ? FIRST_USER_RULE : 1;
	     i < (file ? ARRAY_SIZE(rules) : FIRST_USER_RULE); i++) {
		if ((!rules[i].file || strcmp(rules[i].file, file) == 0) &&
		    matches(rules[i].functions, name))
			return i;
	}
	return NO_RULE;
}

enum wait_state wait_state__of_kernel_function(const char *name)
{
	return rules[find_rule(name, NULL)].state;
}

static uint8_t rule_of(struct wait_rules *known, struct frames *frames, frame_id id)
{
	while (known->by_frame.count <= id)
		vector__push(&known->by_frame, UNSEEN);
	if (LIKELY(known->by_frame.items[id] != UNSEEN))
		return known->by_frame.items[id];

	const struct name *name = frames__symbol_name(frames, id);
	const struct frame *frame = frames__get(frames, id);

	return known->by_frame.items[id] =
		       name ? find_rule(name->raw, frame->mode == PERF_RECORD_MISC_USER
							   ? frame->dso->short_name->raw
							   : NULL)
			    : NO_RULE;
}

static void follow(struct wait_verdict *verdict, uint8_t rule)
{
	*verdict = (struct wait_verdict){ rules[rule].state, rules[rule].is_for_work, rule };
}

void wait_rules__judge(struct wait_rules *known, struct frames *frames, struct stack stack,
		       struct wait_verdict *verdict)
{
	const bool may_be_faulting = verdict->state == STATE_OTHER || verdict->state == STATE_DISK;
	uint32_t i = 0;

	for (;
	     i < stack.depth && frames__get(frames, stack.frames[i])->mode != PERF_RECORD_MISC_USER;
	     i++) {
		const uint8_t rule = may_be_faulting ? rule_of(known, frames, stack.frames[i]) : 0;

		if (rules[rule].state == STATE_MEMORY ||
		    (rule && verdict->state == STATE_OTHER && !verdict->rule))
			follow(verdict, rule);
	}
	if (verdict->state != STATE_LOCK && verdict->state != STATE_POLL)
		return;
	for (const uint32_t end = MIN(stack.depth, i + DEEPEST_USER_FRAME);
	     i < end && !rules[verdict->rule].is_final; i++) {
		const uint8_t rule = rule_of(known, frames, stack.frames[i]);

		if (rule)
			follow(verdict, rule);
	}
}

const char *wait_verdict__object(struct wait_verdict verdict)
{
	return rules[verdict.rule].object;
}
