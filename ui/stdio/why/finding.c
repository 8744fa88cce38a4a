#include "ui/stdio/why/finding.h"

#include "ui/stdio/units.h"

#include <inttypes.h>

/* Or NULL. */
static const char *word(const struct account *account, uint32_t id)
{
	return id == ID_NONE ? NULL : account__name(account, id)->raw;
}

void waker__write(const struct account *account, const struct wait_key *key, struct output *out)
{
	output__text(out, word(account, key->waker) ?: "");
	if (key->waker != ID_NONE && key->waker_function != ID_NONE)
		output__printf(out, " in %s", word(account, key->waker_function));
}

const char *owner__name(const struct account *account, const struct wait_key *key)
{
	const struct thread_account *owner = account__find_thread(account, key->owner_tid);

	if (!key->owner_tid || key->is_for_work)
		return NULL;
	return owner ? owner->comm->raw
		     : names__format(&account->session->names, "thread %d", key->owner_tid)->raw;
}

static void write_lock(const char *name, struct output *out)
{
	if (!name || text__after(name, "a "))
		output__text(out, name ?: "a lock");
	else if (strcmp(name, "GIL") == 0)
		output__text(out, "the GIL");
	else
		output__printf(out, text__after(name, "0x") ? "the lock at %s" : "the lock %s",
			       name);
}

static void write_place(const struct account *account, const struct wait_key *key,
			struct output *out)
{
	if (key->function != ID_NONE)
		output__printf(out, " in %s", word(account, key->function));
}

/* The thread that ended the waits, unless that was an interrupt. */
static const char *waking_thread(const struct account *account, const struct wait_key *key)
{
	const char *waker = word(account, key->waker);

	return waker && *waker != '[' ? waker : NULL;
}

static void write_lock_wait(const struct account *account, const struct cause *cause,
			    struct output *out)
{
	const struct wait_key *key = &cause->key;
	const char *waker = waking_thread(account, key), *owner = owner__name(account, key);

	if (cause->awaited_count > 1 && cause->awaited_time <= cause->time / 2) {
		output__printf(out, "%" PRIu32 " locks, most of all", cause->awaited_count);
		write_place(account, key, out);
		return;
	}
	write_lock(word(account, key->awaited), out);
	if (waker && key->waker_function != ID_NONE) {
		output__printf(out, ", which %s releases in %s", waker,
			       word(account, key->waker_function));
		return;
	}
	write_place(account, key, out);
	if (owner || waker)
		output__printf(out, ", which %s holds", owner ?: waker);
}

static void write_other_wait(const struct account *account, const struct cause *cause,
			     struct output *out)
{
	static const char *const things[STATE_COUNT] = {
		[STATE_DISK] = "the disk",    [STATE_NETWORK] = "the network",
		[STATE_PIPE] = "a pipe",      [STATE_MEMORY] = "memory",
		[STATE_CHILD] = "a child",    [STATE_POLL] = "an answer",
		[STATE_OTHER] = "the kernel",
	};
	const struct wait_key *key = &cause->key;
	const char *waker = waking_thread(account, key);

	output__text(out, key->is_for_work ? "work" : things[key->state]);
	write_place(account, key, out);
	if (key->awaited != ID_NONE && cause->awaited_time > cause->time / 4 &&
	    key->state != STATE_LOCK)
		output__printf(out, ", %s%s", cause->awaited_count > 1 ? "most of all on " : "on ",
			       word(account, key->awaited));
	if (!waker || key->state == STATE_DISK || key->state == STATE_MEMORY)
		return;
	output__text(out, ", until it is woken by ");
	waker__write(account, key, out);
}

static void write_cause(const struct account *account, const struct cause *cause,
			struct output *out)
{
	static const char *const verbs[STATE_COUNT] = { [STATE_RUNNING] = "runs",
							[STATE_THROTTLED] = "is throttled",
							[STATE_SLEEP] = "sleeps",
							[STATE_STOPPED] = "is stopped" };
	const struct thread_group *group = &account->groups.items[cause->group];
	const struct wait_key *key = &cause->key;
	const char *awaited = word(account, key->awaited);
	const bool is_lock = key->state == STATE_LOCK && !key->is_for_work;
	const uint64_t time = is_lock && cause->awaited_time > cause->time / 2 ? cause->awaited_time
									       : cause->time;

	output__text(out, group->label->raw);
	if (group->user)
		output__printf(out, " of %s", group->user->raw);
	if (group->threads > 1)
		output__printf(out, " (%" PRIu32 " threads)", group->threads);
	output__printf(out, " %s %.0f%% of its time%s", verbs[key->state] ?: "waits",
		       100.0 * (double)time / (double)MAX(group->total, 1U),
		       verbs[key->state] ? "" : " for ");
	if (key->state == STATE_RUNNING && key->function != ID_NONE)
		output__printf(out, ", %.0f%% of that in %s",
			       100.0 * (double)cause->function_time / (double)time,
			       word(account, key->function));
	else if (key->state == STATE_RUNNABLE)
		output__printf(
			out, awaited && cause->awaited_time > time / 10 ? "a CPU, %s %s" : "a CPU",
			cause->awaited_time > time / 2 ? "which is held by" : "most of all behind",
			awaited);
	else if (key->state == STATE_THROTTLED && awaited)
		output__printf(out, " by the cgroup %s", awaited);
	else if (verbs[key->state])
		write_place(account, key, out);
	else if (is_lock)
		write_lock_wait(account, cause, out);
	else
		write_other_wait(account, cause, out);
}

static void write_deadlock(const struct account *account, const uint32_t *cycle, struct output *out)
{
	output__text(out, "Deadlock: ");
	for (const uint32_t *index = cycle; *index != ID_NONE; index++) {
		const struct thread_account *thread = &account->threads.items[*index];
		const struct thread_account *owner =
			&account->threads.items[index[1] == ID_NONE ? *cycle : index[1]];

		output__printf(out, "%s%s[%d] waits", index == cycle ? "" : "; ", thread->comm->raw,
			       thread->tid);
		write_place(account, &thread->last_stall.key, out);
		output__text(out, " for ");
		write_lock(word(account, thread->last_stall.key.awaited), out);
		if (owner == thread)
			output__text(out, ", which it holds itself");
		else
			output__printf(out, ", which %s[%d] holds", owner->comm->raw, owner->tid);
	}
}

void finding__write(const struct account *account, struct output *out)
{
	AUTO_VECTOR struct u32_vector cycles = {};
	struct cause cause;

	account__find_deadlocks(account, &cycles);
	if (cycles.count)
		write_deadlock(account, cycles.items, out);
	else if (account__find_main_cause(account, &cause))
		write_cause(account, &cause, out);
	else
		output__text(out, "No thread was seen to run or to wait");
	output__char(out, '.');
}

void estimates__write(const struct account *account, struct output *out)
{
	const uint32_t traits = account->session->recording->traits;
	const uint64_t thinned = account->borrowed_waits + account->stackless_waits;

	if (traits & TRAIT_WAITS_LOOKED_AT) {
		output__text(
			out,
			"Times running and off the CPU are exact. States, places and throttling "
			"are estimates, from a look every 10 ms.\n");
	} else if (thinned > account->waits / 100) {
		output__text(out, "Stacks were thinned: ");
		print_count(account->waits - MIN(thinned, account->waits), out);
		output__text(out, " of ");
		print_count(account->waits, out);
		output__text(out, " waits have their own. Times by state are exact, and places are "
				  "estimates.\n");
	}
	if (!(traits & TRAIT_WAIT_RECORDS))
		output__text(out, "Wakers, and who held the CPU, are known only where root records "
				  "with BPF.\n");
}
