#include "util/wait/groups.h"

enum { IDLE_PERCENT = 95 };

static bool merely_waits(const struct thread_account *thread)
{
	return thread->idle >= thread_account__total(thread) / 100 * IDLE_PERCENT;
}

/* A thread that lived for a moment, as a shell's child does, is not what the others wait for. */
static void set_apart(struct account *account)
{
	uint64_t longest_life = 0, work = 0;

	vector__for_each (thread, &account->threads) {
		longest_life = MAX(longest_life, thread_account__total(thread));
		work += merely_waits(thread) ? 0 : thread_account__total(thread);
	}
	vector__for_each (thread, &account->threads)
		thread->is_apart = work > longest_life / 20 && merely_waits(thread);
}

static const struct name *stem_of(struct names *names, const struct name *comm)
{
	size_t length = comm->raw_length;

	while (length && strchr("0123456789", comm->raw[length - 1]))
		length--;
	return length ? names__add_bytes(names, comm->raw, length) : comm;
}

struct ranked_group {
	struct thread_group group;
	uint64_t busy;
	uint32_t first_index;
};

static int compare_groups(const void *left_pointer, const void *right_pointer)
{
	const struct ranked_group *left = left_pointer, *right = right_pointer;

	return COMPARE(left->group.is_apart, right->group.is_apart)
		       ?: COMPARE(right->busy, left->busy)
		       ?: COMPARE(left->first_index, right->first_index);
}

static void join(struct names *names, struct ranked_group *ranked,
		 const struct thread_account *thread)
{
	struct thread_group *group = &ranked->group;

	if (!group->threads++)
		group->label = thread->comm;
	else if (group->label != thread->comm)
		group->label = names__format(names, "%s*", stem_of(names, thread->comm)->raw);
	group->user = thread->user;
	group->is_apart = thread->is_apart;
	for (int state = 0; state < STATE_COUNT; state++)
		group->times[state] += thread->times[state];
	group->total += thread_account__total(thread);
	ranked->busy += thread_account__total(thread) - (thread->is_apart ? 0 : thread->idle);
}

void account__form_groups(struct account *account)
{
	struct names *names = &account->session->names;
	CLEANUP(intern_table__deinit) struct intern_table keys = {};
	AUTO_VECTOR VECTOR(struct ranked_group) ranked = {};
	AUTO_VECTOR struct u32_vector new_index = {};
	bool users_differ = false;

	set_apart(account);
	vector__for_each (thread, &account->threads) {
		const uint32_t key[] = { stem_of(names, thread->comm)->id, thread->is_apart,
					 thread->user ? thread->user->id : ID_NONE };

		thread->group = intern_table__add(&keys, key, sizeof(key));
		vector__extend(&ranked, (size_t)thread->group + 1);
		ranked.items[thread->group].first_index = thread->group;
		join(names, &ranked.items[thread->group], thread);
		users_differ |= thread->user != account->threads.items[0].user;
	}
	vector__sort(&ranked, compare_groups);
	vector__extend(&new_index, ranked.count);
	vector__for_each (each, &ranked) {
		new_index.items[each->first_index] = account->groups.count;
		each->group.user = users_differ ? each->group.user : NULL;
		vector__push(&account->groups, each->group);
	}
	vector__for_each (thread, &account->threads)
		thread->group = new_index.items[thread->group];
}
