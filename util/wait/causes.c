#include "util/wait/causes.h"

#define LEAST_DEADLOCK (50 * NSEC_PER_MSEC)

struct sorted_entry {
	uint32_t words[6]; /* that tell causes apart */
	const struct wait_entry *entry;
};

static int compare_entries(const void *left_pointer, const void *right_pointer)
{
	const struct sorted_entry *left = left_pointer, *right = right_pointer;

	return memcmp(left->words, right->words, sizeof(left->words))
		       ?: COMPARE(left->entry, right->entry);
}

static struct sorted_entry sort_as(const struct account *account, const struct wait_entry *entry,
				   enum cause_grain grain)
{
	const struct wait_key *key = &entry->key;
	const bool is_for_cpu = key->state == STATE_RUNNABLE || key->state == STATE_THROTTLED;

	return (struct sorted_entry){
		{ account->threads.items[key->thread].group, key->state << 1 | key->is_for_work,
		  grain == BY_STATE ? 0 : key->function, grain == BY_STATE ? 0 : key->line,
		  grain == BY_STACK || (grain == BY_PLACE && is_for_cpu) ? key->awaited : 0,
		  grain == BY_STACK ? key->stack : 0 },
		entry
	};
}

/* Finds the value that has the most time. */
struct ballot {
	struct id_map index_by_value;
	struct u64_vector times;
	uint64_t best_time;
};

static void ballot__deinit(struct ballot *ballot)
{
	id_map__deinit(&ballot->index_by_value);
	vector__deinit(&ballot->times);
}

/* Returns whether the value leads now. */
static bool ballot__add(struct ballot *ballot, uint32_t high, uint32_t low, uint64_t time)
{
	const uint64_t value = (uint64_t)high << 32 | low;
	uint32_t index = id_map__get(&ballot->index_by_value, value);

	if (index == ID_NONE) {
		index = ballot->times.count;
		id_map__set(&ballot->index_by_value, value, index);
		vector__push(&ballot->times, 0);
	}
	ballot->times.items[index] += time;
	ballot->best_time = MAX(ballot->best_time, ballot->times.items[index]);
	return ballot->best_time == ballot->times.items[index];
}

/* The place, the waker and the owner are those of what was most waited for, if that is a lock. */
static struct cause summarize(const struct sorted_entry *first, const struct sorted_entry *end)
{
	CLEANUP(ballot__deinit) struct ballot awaited = {}, places = {}, wakers = {}, owners = {};
	struct cause cause = { first->entry->key, first->words[0] };

	for (const struct sorted_entry *each = first; each < end; each++) {
		const struct wait_entry *entry = each->entry;

		cause.time += entry->time;
		cause.count += entry->count;
		cause.longest = MAX(cause.longest, entry->longest);
		if (entry->key.awaited != ID_NONE &&
		    ballot__add(&awaited, 0, entry->key.awaited, entry->time))
			cause.key.awaited = entry->key.awaited;
	}
	cause.awaited_time = awaited.best_time;
	cause.awaited_count = awaited.times.count;
	for (const struct sorted_entry *each = first; each < end; each++) {
		const struct wait_key *key = &each->entry->key;
		const uint64_t time = each->entry->time;

		if (key->state == STATE_LOCK && key->awaited != cause.key.awaited &&
		    cause.awaited_time > cause.time / 2)
			continue;
		if (key->function != ID_NONE &&
		    ballot__add(&places, key->function, key->line, time)) {
			cause.key.function = key->function;
			cause.key.line = key->line;
			cause.key.stack = key->stack;
		}
		if (key->waker != ID_NONE &&
		    ballot__add(&wakers, key->waker, key->waker_function, time)) {
			cause.key.waker = key->waker;
			cause.key.waker_function = key->waker_function;
		}
		if (key->owner_tid && ballot__add(&owners, 0, key->owner_tid, time))
			cause.key.owner_tid = key->owner_tid;
	}
	/* One that ended a few short waits did not end those that matter. */
	if (wakers.best_time < cause.time / 20)
		cause.key.waker = cause.key.waker_function = ID_NONE;
	cause.function_time = places.best_time;
	return cause;
}

/* Running is what a program is for, and one that waits for a pipe or a child waits for another. */
static double weight_of(const struct account *account, const struct cause *cause)
{
	static const double weights[STATE_COUNT] = {
		[STATE_RUNNING] = 0.25, [STATE_RUNNABLE] = 1, [STATE_THROTTLED] = 1.5,
		[STATE_LOCK] = 1,	[STATE_DISK] = 1,     [STATE_NETWORK] = 1,
		[STATE_PIPE] = 0.2,	[STATE_MEMORY] = 1,   [STATE_CHILD] = 0.01,
		[STATE_POLL] = 1,	[STATE_SLEEP] = 0.2,  [STATE_STOPPED] = 1,
		[STATE_OTHER] = 0.5,
	};

	return (double)cause->time * (cause->key.is_for_work ? 0.05 : weights[cause->key.state]) *
	       (account->groups.items[cause->group].is_apart ? 1e-6 : 1);
}

static int compare_causes(const void *left_pointer, const void *right_pointer, void *context)
{
	const struct account *account = context;
	const struct cause *left = left_pointer, *right = right_pointer;

	return COMPARE(weight_of(account, right), weight_of(account, left))
		       ?: memcmp(&left->key, &right->key, sizeof(left->key));
}

static void sort_causes(const struct account *account, struct causes *causes)
{
	if (causes->count)
		qsort_r(causes->items, causes->count, sizeof(*causes->items), compare_causes,
			(void *)account);
}

void account__list_causes(const struct account *account, enum cause_grain grain,
			  struct causes *causes)
{
	AUTO_VECTOR VECTOR(struct sorted_entry) sorted = {};

	vector__for_each (entry, &account->entries)
		vector__push(&sorted, sort_as(account, entry, grain));
	vector__sort(&sorted, compare_entries);
	for (size_t first = 0, end = 0; first < sorted.count; first = end) {
		while (end < sorted.count &&
		       memcmp(sorted.items[first].words, sorted.items[end].words,
			      sizeof(sorted.items->words)) == 0)
			end++;
		vector__push(causes, summarize(sorted.items + first, sorted.items + end));
	}
	sort_causes(account, causes);
}

/* Samples tell only where a group ran: for how long is known exactly. */
static void correct_running(const struct account *account, struct causes *causes)
{
	AUTO_FREE bool *was_sampled = xcalloc(account->groups.count + 1, sizeof(bool));

	vector__for_each (cause, causes) {
		const uint64_t running = account->groups.items[cause->group].times[STATE_RUNNING];

		if (cause->key.state != STATE_RUNNING)
			continue;
		cause->function_time = (uint64_t)((double)cause->function_time /
						  (double)MAX(cause->time, 1U) * (double)running);
		cause->time = running;
		was_sampled[cause->group] = true;
	}
	for (uint32_t group = 0; group < account->groups.count; group++) {
		if (!was_sampled[group])
			vector__push(causes,
				     (struct cause){
					     { .awaited = ID_NONE, .function = ID_NONE },
					     group,
					     account->groups.items[group].times[STATE_RUNNING] });
	}
}

bool account__find_main_cause(const struct account *account, struct cause *cause)
{
	AUTO_VECTOR struct causes causes = {};

	account__list_causes(account, BY_STATE, &causes);
	correct_running(account, &causes);
	sort_causes(account, &causes);
	if (!causes.count)
		return false;
	*cause = causes.items[0];
	/* If nothing holds a group up, what it mostly does is the answer. */
	vector__for_each (other, &causes) {
		if (causes.items[0].key.state == STATE_RUNNING && other->group == cause->group &&
		    other->time > cause->time)
			*cause = *other;
	}
	return cause->time;
}

static uint32_t owner_of(const struct account *account, uint32_t thread)
{
	const struct wait_key *key = &account->threads.items[thread].last_stall.key;
	const struct thread_account *owner =
		key->state == STATE_LOCK && !key->is_for_work && key->owner_tid
			? account__find_thread(account, key->owner_tid)
			: NULL;

	return owner ? (uint32_t)(owner - account->threads.items) : ID_NONE;
}

/* Each is the last long wait of its thread. They must also have gone on together. */
static bool is_deadlock(const struct account *account, uint32_t first)
{
	uint64_t start = 0, end = UINT64_MAX;
	uint32_t thread = first;

	do {
		const struct stall *stall = &account->threads.items[thread].last_stall;

		start = MAX(start, stall->start);
		end = MIN(end, stall->start + stall->length);
		thread = owner_of(account, thread);
	} while (thread != first);
	return start + LEAST_DEADLOCK <= end;
}

void account__find_deadlocks(const struct account *account, struct u32_vector *cycles)
{
	AUTO_FREE uint32_t *walk_of = xcalloc(account->threads.count + 1, sizeof(*walk_of));

	for (uint32_t start = 0; start < account->threads.count; start++) {
		uint32_t thread = start;

		for (; thread != ID_NONE && !walk_of[thread]; thread = owner_of(account, thread))
			walk_of[thread] = start + 1;
		if (thread == ID_NONE || walk_of[thread] != start + 1 ||
		    !is_deadlock(account, thread))
			continue;
		vector__push(cycles, thread);
		for (uint32_t next = thread; (next = owner_of(account, next)) != thread;)
			vector__push(cycles, next);
		vector__push(cycles, ID_NONE);
	}
}
