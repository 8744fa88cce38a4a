#include "util/wait/account.h"

#include "util/resolve/places.h"
#include "util/wait/groups.h"

#define BRIEF_WAIT (10 * NSEC_PER_MSEC)

struct wait_place {
	uint32_t function, line;
};

void account__deinit(struct account *account)
{
	vector__deinit(&account->threads);
	vector__deinit(&account->groups);
	vector__deinit(&account->entries);
	vector__deinit(&account->stalls);
	vector__deinit(&account->places);
	intern_table__deinit(&account->stacks);
	intern_table__deinit(&account->keys);
	id_map__deinit(&account->thread_by_serial);
	id_map__deinit(&account->thread_by_tid);
}

const struct thread_account *account__find_thread(const struct account *account, int32_t tid)
{
	const uint32_t index = id_map__get(&account->thread_by_tid, (uint32_t)tid);

	return index == ID_NONE ? NULL : &account->threads.items[index];
}

static uint32_t id_of(const struct name *name)
{
	return name ? name->id : ID_NONE;
}

static uint32_t find_thread(struct account *account, const struct resolved_sample *sample)
{
	struct session *session = account->session;
	uint32_t index = id_map__get(&account->thread_by_serial, sample->task->serial);

	if (index == ID_NONE) {
		index = account->threads.count;
		id_map__set(&account->thread_by_serial, sample->task->serial, index);
		id_map__set(&account->thread_by_tid, (uint32_t)sample->tid, index);
		vector__push(&account->threads,
			     (struct thread_account){ sample->pid, sample->tid });
	}
	account->threads.items[index].comm = sample->comm;
	if (sample->uid != NO_UID)
		account->threads.items[index].user =
			attribute__name_in(ATTRIBUTE_USER, &session->resolver, sample);
	return index;
}

static void find_place(struct account *account, const struct resolved_sample *sample,
		       struct wait_key *key)
{
	struct resolver *resolver = &account->session->resolver;
	struct stack stack = resolver__stack(resolver, sample);

	if (!stack.depth && sample->fields->ip)
		stack = (struct stack){ &sample->frame, .depth = 1 };
	if (!stack.depth)
		return;
	key->stack =
		intern_table__add(&account->stacks, stack.frames, stack.depth * sizeof(frame_id));
	if (key->stack == account->places.count) {
		const frame_id place = stack.frames[frames__find_place(&resolver->frames,
								       stack.frames, stack.depth)];

		vector__push(&account->places,
			     (struct wait_place){
				     frames__function_name(&resolver->frames, place)->id,
				     id_of(frames__source_line(&resolver->frames, place)) });
	}
	key->function = account->places.items[key->stack].function;
	key->line = account->places.items[key->stack].line;
}

static void add_entry(struct account *account, const struct wait_key *key, uint64_t time,
		      uint64_t count, uint64_t longest)
{
	const uint32_t index = intern_table__add(&account->keys, key, sizeof(*key));

	vector__extend(&account->entries, (size_t)index + 1);

	struct wait_entry *entry = &account->entries.items[index];

	*entry = (struct wait_entry){ *key, entry->time + time, entry->count + count,
				      MAX(entry->longest, longest) };
}

static struct wait_key plain_key(uint32_t thread, struct wait_verdict verdict)
{
	return (struct wait_key){ thread,  verdict.state, verdict.is_for_work,
				  ID_NONE, ID_NONE,	  ID_NONE,
				  ID_NONE, ID_NONE,	  ID_NONE };
}

static void add_on_cpu(struct account *account, const struct resolved_sample *sample)
{
	const struct perf_event_attr *attr = &sample->event->attr;
	const bool is_time = weights__are_times(&account->session->weights, sample->event);
	struct wait_key key = plain_key(find_thread(account, sample), sample->verdict);

	if (!is_time && !(attr->freq && attr->sample_freq))
		return;

	const uint64_t time = is_time ? sample->period : NSEC_PER_SEC / attr->sample_freq;

	find_place(account, sample, &key);
	key.stack = key.line = ID_NONE;
	account->threads.items[key.thread].sampled += time;
	add_entry(account, &key, time, 0, 0);
}

/* Those who queue for a lock wake each other in turn, once the one that kept it has let go. */
static void follow_wakers(struct account *account, int32_t waker_tid, struct stall *stall)
{
	const struct thread_account *waker = account__find_thread(account, waker_tid);
	const struct stall *earlier = waker ? &waker->last_lock : NULL;
	const uint64_t earlier_end = earlier ? earlier->start + earlier->length : 0;

	if (earlier && earlier->length && earlier->key.awaited == stall->key.awaited &&
	    earlier->key.waker != ID_NONE && earlier_end > stall->start + stall->length / 2) {
		stall->key.waker = earlier->key.waker;
		stall->key.waker_function = earlier->key.waker_function;
	}
	account->threads.items[stall->key.thread].last_lock = *stall;
}

static void name_waker(struct account *account, const struct resolved_sample *sample,
		       struct stall *stall)
{
	const struct wait *wait = sample->fields->wait;
	const struct thread_account *waker = account__find_thread(account, wait->fixed.waker_tid);
	const struct name *name = wait->texts[WAIT_WAKER];

	if (name == sample->comm && wait->fixed.waker_tid && !(waker && waker->pid == sample->pid))
		name = names__format(&account->session->names, "%s[%d]", name->raw,
				     wait->fixed.waker_tid);
	stall->key.waker = id_of(name);
	stall->key.waker_function = id_of(wait->texts[WAIT_WAKER_FUNCTION]);
	stall->key.owner_tid = wait->fixed.owner_tid;
	if (stall->key.state == STATE_LOCK && wait->fixed.kind != WAIT_SUMMED)
		follow_wakers(account, wait->fixed.waker_tid, stall);
}

static void add_off_cpu(struct account *account, const struct resolved_sample *sample)
{
	struct session *session = account->session;
	const struct wait *wait = sample->fields->wait;
	const bool is_sum = wait->fixed.kind == WAIT_SUMMED;
	const enum wait_state state = sample->verdict.state;
	struct stall stall = { plain_key(find_thread(account, sample), sample->verdict),
			       sample->time - MIN(sample->time, sample->period), sample->period,
			       .is_unfinished = wait->fixed.kind == WAIT_UNFINISHED,
			       .has_borrowed_stack = wait->is_estimate };
	struct thread_account *thread = &account->threads.items[stall.key.thread];

	thread->times[state] += sample->period;
	if (state == STATE_RUNNING)
		return;
	stall.key.awaited = id_of(resolver__awaited(&session->resolver, sample));
	if (state > STATE_THROTTLED ||
	    (account->least_stall && stall.length >= account->least_stall))
		find_place(account, sample, &stall.key);
	if (state > STATE_THROTTLED) {
		name_waker(account, sample, &stall);
		account->waits += wait->fixed.count;
		account->borrowed_waits += wait->is_estimate ? wait->fixed.count : 0;
		account->stackless_waits += stall.key.stack == ID_NONE ? wait->fixed.count : 0;
		thread->idle += wait_key__is_idle(&stall.key) ? stall.length : 0;
		if (!is_sum && stall.length >= BRIEF_WAIT)
			thread->last_stall = stall;
	}
	if (account->least_stall && !is_sum && stall.length >= account->least_stall) {
		stall.wall_time = session->clock->points.count
					  ? wall_clock__of(session->clock, stall.start)
					  : 0;
		vector__push(&account->stalls, stall);
	}
	if (state <= STATE_THROTTLED)
		stall.key.stack = stall.key.function = stall.key.line = ID_NONE;
	add_entry(account, &stall.key, stall.length, wait->fixed.count,
		  is_sum ? MIN(state > STATE_THROTTLED ? wait->fixed.longest : 0, stall.length)
			 : stall.length);
}

static int compare_stalls(const void *left_pointer, const void *right_pointer)
{
	const struct stall *left = left_pointer, *right = right_pointer;

	return COMPARE(left->wall_time, right->wall_time) ?: COMPARE(left->start, right->start)
		       ?: COMPARE(left->key.thread, right->key.thread);
}

static void finish(struct account *account, bool goes_by_samples)
{
	/* One that became the target's, and never left its CPU after that, has only samples. */
	vector__for_each (thread, &account->threads) {
		if (goes_by_samples || !thread_account__total(thread))
			thread->times[STATE_RUNNING] = thread->sampled;
	}
	vector__sort(&account->stalls, compare_stalls);
	account__form_groups(account);
}

struct error *account__read(struct account *account, struct session *session, struct filter *filter,
			    uint64_t least_stall)
{
	const struct weights *weights = &session->weights;
	struct session_item item;
	struct error *error = NULL;

	*account = (struct account){ session, .least_stall = least_stall };
	TRY(attribute__require(attribute__get(ATTRIBUTE_STATE), session));
	while (!(error = session__next(session, &item)) && item.kind != SESSION_END) {
		const struct resolved_sample *sample = item.sample;

		if (item.kind != SESSION_SAMPLE || sample->is_idle ||
		    !filter__accepts(filter, sample))
			continue;
		/* A wait's stack says nothing of what ran before it. */
		if (sample->fields->wait && sample->verdict.state == STATE_RUNNING &&
		    filter__looks_at_stacks(filter))
			continue;
		if (sample->fields->wait && sample->period)
			add_off_cpu(account, sample);
		else if (sample->event == weights->on_cpu_event)
			add_on_cpu(account, sample);
	}
	finish(account, filter__looks_at_stacks(filter));
	return error;
}
