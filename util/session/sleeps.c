#include "util/session/sleeps.h"

struct sleeper {
	struct task_ids ids;
	struct held_sample *sample; /* of the wait that goes on; or NULL */
	struct wait wait; /* what is known of that */
	enum { RUNS, IS_NEW, WAITS, IS_UNFINISHED } phase;
	uint64_t since; /* of that phase; 0 if it is not known */
	uint64_t looked_at;
	bool is_preempted;
	struct held_sample *places[WAIT_PLACES];
};

static void forget_sample(struct held_sample **sample)
{
	held_sample__delete(STEAL(*sample));
}

static void sleeper__deinit(struct sleeper *sleeper)
{
	forget_sample(&sleeper->sample);
	for (size_t place = 0; place < WAIT_PLACES; place++)
		forget_sample(&sleeper->places[place]);
}

void sleeps__deinit(struct sleeps *sleeps)
{
	vector__for_each (sleeper, &sleeps->threads)
		sleeper__deinit(sleeper);
	vector__deinit(&sleeps->threads);
	id_map__deinit(&sleeps->index_by_tid);
}

static struct sleeper *find(const struct sleeps *sleeps, int32_t tid)
{
	const uint32_t index = id_map__get(&sleeps->index_by_tid, (uint32_t)tid);

	return index == ID_NONE ? NULL : &sleeps->threads.items[index];
}

static struct sleeper *find_or_add(struct sleeps *sleeps, struct task_ids ids)
{
	struct sleeper *sleeper = find(sleeps, ids.tid);

	if (sleeper)
		return sleeper;
	id_map__set(&sleeps->index_by_tid, (uint32_t)ids.tid, sleeps->threads.count);
	vector__push(&sleeps->threads, (struct sleeper){ ids, .since = sleeps->first_time });
	return vector__last(&sleeps->threads);
}

static void forget(struct sleeps *sleeps, struct sleeper *sleeper)
{
	const uint32_t tid = sleeper->ids.tid;

	sleeper__deinit(sleeper);
	*sleeper = sleeps->threads.items[--sleeps->threads.count];
	id_map__set(&sleeps->index_by_tid, (uint32_t)sleeper->ids.tid,
		    sleeper - sleeps->threads.items);
	id_map__remove(&sleeps->index_by_tid, tid);
}

static struct held_sample *without_stack(const struct sleeps *sleeps, const struct wait *wait)
{
	return held_sample__new(&(struct record){
		.type = PERF_RECORD_SAMPLE, .time = wait->fixed.end, .event = sleeps->event });
}

/* Takes over the sample, which may be NULL. */
static void give(const struct sleeps *sleeps, struct held_sample *sample, const struct wait *wait,
		 struct held_list *ended)
{
	if (!sample && !sleeps->gives_runs && !wait_times__off_cpu(&wait->fixed.times))
		return;
	sample = sample ?: without_stack(sleeps, wait);
	sample->wait = *wait;
	held_list__append(ended, (struct held_list){ sample, sample });
}

static void keep_as_place(const struct sleeps *sleeps, struct sleeper *sleeper, uint8_t place,
			  const struct wait *wait)
{
	forget_sample(&sleeper->places[place]);
	sleeper->places[place] = sleeper->sample ? held_sample__new(&sleeper->sample->record)
						 : without_stack(sleeps, wait);
	sleeper->places[place]->wait = *wait;
}

/* A wait without a sample is taken to be like the last one at its place. */
static struct held_sample *borrow(const struct held_sample *model, struct wait *wait)
{
	if (!model)
		return NULL;
	wait->is_estimate = true;
	if (!wait->texts[WAIT_OBJECT])
		wait->texts[WAIT_OBJECT] = model->wait.texts[WAIT_OBJECT];
	if (wait->fixed.kind == WAIT_SUMMED) {
		memcpy(wait->texts, model->wait.texts, sizeof(wait->texts));
		wait->fixed.waker_tid = model->wait.fixed.waker_tid;
	}
	return held_sample__new(&model->record);
}

static struct wait wait_of(const struct sleeps *sleeps, const struct wait_record *record)
{
	struct wait wait = { record->fixed };

	for (int text = 0; text < WAIT_TEXTS; text++) {
		if (*record->texts[text])
			wait.texts[text] = names__add(sleeps->names, record->texts[text]);
	}
	return wait;
}

static void give_recorded(const struct sleeps *sleeps, struct sleeper *sleeper, struct wait wait,
			  struct held_list *ended)
{
	const uint8_t place = wait.fixed.place;
	const bool has_sample = wait.fixed.flags & WAIT_HAS_SAMPLE;

	if (has_sample && place < WAIT_PLACES)
		keep_as_place(sleeps, sleeper, place, &wait);
	if (has_sample)
		give(sleeps, STEAL(sleeper->sample), &wait, ended);
	else
		give(sleeps, borrow(place < WAIT_PLACES ? sleeper->places[place] : NULL, &wait),
		     &wait, ended);
	if (wait.fixed.kind == WAIT_SUMMED && wait.fixed.count)
		return;
	forget_sample(&sleeper->sample);
	sleeper->phase = RUNS;
}

static void begin_wait(struct sleeper *sleeper, uint64_t time)
{
	const bool has_run = sleeper->phase == RUNS && sleeper->since && sleeper->since < time;

	sleeper->wait = (struct wait){ { sleeper->ids.pid, sleeper->ids.tid, .state = STATE_OTHER,
					 .count = 1, .cpu = NO_CPU,
					 .times.running = has_run ? time - sleeper->since : 0 } };
	sleeper->phase = WAITS;
	sleeper->since = time;
	sleeper->looked_at = 0;
	sleeper->is_preempted = false;
}

/* By switch records. What the recorder has said of its delay lies at its end. */
static void end_wait(const struct sleeps *sleeps, struct sleeper *sleeper, uint64_t time,
		     struct held_list *ended)
{
	struct wait *wait = &sleeper->wait;
	struct wait_times *times = &wait->fixed.times;
	const uint64_t length = MAX(time, sleeper->since) - sleeper->since;
	const struct held_sample *model = sleeper->places[0];

	times->throttled = MIN(times->throttled, length);
	times->runnable =
		MIN(sleeper->is_preempted ? length : times->runnable, length - times->throttled);
	times->blocked = wait->fixed.longest = length - times->throttled - times->runnable;
	wait->fixed.end = sleeper->since + length;
	/* A thread may wake between the look at its state and that at its stack. */
	if (sleeps->traits & TRAIT_WAITS_LOOKED_AT && sleeper->looked_at &&
	    (sleeper->sample || !model || model->wait.fixed.state != wait->fixed.state)) {
		keep_as_place(sleeps, sleeper, 0, wait);
	} else if (model && !sleeper->sample && !sleeper->is_preempted) {
		wait->fixed.state = model->wait.fixed.state;
		wait->fixed.flags = model->wait.fixed.flags;
		sleeper->sample = borrow(model, wait);
	}
	give(sleeps, STEAL(sleeper->sample), wait, ended);
}

static void end_run(const struct sleeps *sleeps, struct sleeper *sleeper, uint64_t time,
		    struct held_list *ended)
{
	begin_wait(sleeper, time);
	sleeper->wait.fixed.count = 0;
	sleeper->wait.fixed.end = time;
	give(sleeps, NULL, &sleeper->wait, ended);
}

static bool was_found(const struct record *sample)
{
	return sample->misc & OFF_CPU_MISC_WAS_FOUND;
}

void sleeps__begin(struct sleeps *sleeps, const struct record *record)
{
	if (record->ids.tid <= 0)
		return;
	sleeps->first_time = sleeps->first_time ?: record->time;

	struct sleeper *sleeper = find_or_add(sleeps, record->ids);
	const bool is_look = was_found(record) && sleeper->looked_at == record->time;

	if (is_look && sleeper->phase != WAITS)
		return;
	sleeps->broken += sleeper->sample && !was_found(&sleeper->sample->record) &&
			  !(sleeps->traits & TRAIT_WAIT_RECORDS);
	forget_sample(&sleeper->sample);
	sleeper->sample = held_sample__new(record);
	if (!is_look)
		begin_wait(sleeper, record->time);
	/* Records of waits bring their own runs. */
	if (was_found(record) ? !is_look : sleeps->traits & TRAIT_WAIT_RECORDS)
		sleeper->wait.fixed.times.running = 0;
}

static void begin_first_wait(struct sleeper *sleeper, uint64_t time)
{
	sleeper->since = 0;
	begin_wait(sleeper, time);
	sleeper->phase = IS_NEW;
	sleeper->is_preempted = true;
}

/* One that was neither found blocked nor running was waiting for a CPU, unless it joins late. */
static void begin_unseen_wait(const struct sleeps *sleeps, struct sleeper *sleeper, uint64_t time)
{
	if (time - sleeps->first_time < 200 * NSEC_PER_MSEC)
		begin_first_wait(sleeper, sleeps->first_time);
}

static void take_switch(struct sleeps *sleeps, const struct record *record, struct held_list *ended)
{
	struct sample who = {};

	if (sleeps->traits & TRAIT_WAIT_RECORDS || !record__sample_id(record, &who) || who.tid <= 0)
		return;

	const bool is_unknown = !find(sleeps, who.tid);
	struct sleeper *sleeper = find_or_add(sleeps, (struct task_ids){ who.pid, who.tid });

	if (record->misc & PERF_RECORD_MISC_SWITCH_OUT) {
		if (sleeps->traits & TRAIT_WAITS_LOOKED_AT)
			begin_wait(sleeper, record->time);
		sleeper->is_preempted = record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;
		return;
	}
	if (is_unknown)
		begin_unseen_wait(sleeps, sleeper, record->time);
	if (sleeper->phase == WAITS || (sleeper->phase == IS_NEW && sleeps->gives_runs))
		end_wait(sleeps, sleeper, record->time, ended);
	sleeper->phase = RUNS;
	sleeper->since = record->time;
}

static void take_wait(struct sleeps *sleeps, const struct wait_record *record, uint64_t time,
		      struct held_list *ended)
{
	const struct private_wait *fixed = &record->fixed;
	const bool is_unknown = !find(sleeps, fixed->tid);
	struct sleeper *sleeper = find_or_add(sleeps, (struct task_ids){ fixed->pid, fixed->tid });
	const struct wait wait = wait_of(sleeps, record);
	struct wait *known = &sleeper->wait;

	switch (fixed->kind) {
	case WAIT_ENDED:
	case WAIT_SUMMED:
		give_recorded(sleeps, sleeper, wait, ended);
		break;
	case WAIT_UNFINISHED:
		*known = wait;
		sleeper->phase = IS_UNFINISHED;
		break;
	case WAIT_LOOKED_AT:
		sleeper->looked_at = time;
		known->fixed.state = fixed->state;
		known->fixed.flags = fixed->flags;
		known->fixed.owner_tid = fixed->owner_tid;
		known->texts[WAIT_OBJECT] = wait.texts[WAIT_OBJECT];
		break;
	case WAIT_DELAYED:
		if (is_unknown)
			begin_unseen_wait(sleeps, sleeper, time);
		known->fixed.times.throttled = fixed->times.throttled;
		known->fixed.times.runnable = fixed->times.runnable;
		known->texts[WAIT_QUOTA] = wait.texts[WAIT_QUOTA];
		break;
	}
}

/* Before a fork, a sleep under that tid is the last switch-out of a dead thread. */
static void take_task(struct sleeps *sleeps, const struct record *record, struct held_list *ended)
{
	struct task_record task;

	if (!record__as_task(record, &task) || record->misc & PERF_RECORD_MISC_FORK_EXEC)
		return;

	const bool uses_switches = !(sleeps->traits & TRAIT_WAIT_RECORDS);
	struct sleeper *sleeper = find(sleeps, task.tid);

	if (sleeper && record->type == PERF_RECORD_EXIT && uses_switches) {
		sleeps->broken += sleeper->sample && !was_found(&sleeper->sample->record);
		if (sleeper->phase == RUNS)
			end_run(sleeps, sleeper, record->time, ended);
	}
	if (sleeper)
		forget(sleeps, sleeper);
	if (record->type == PERF_RECORD_FORK && uses_switches)
		begin_first_wait(find_or_add(sleeps, (struct task_ids){ task.pid, task.tid }),
				 record->time);
}

bool sleeps__add_record(struct sleeps *sleeps, const struct record *record, struct held_list *ended)
{
	struct cursor payload;
	struct wait_record wait;

	sleeps->first_time = sleeps->first_time ?: record->time;
	if (record->type == PERF_RECORD_SWITCH || record->type == PERF_RECORD_SWITCH_CPU_WIDE)
		take_switch(sleeps, record, ended);
	else if (record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_EXIT)
		take_task(sleeps, record, ended);
	if (record__as_private(record, &payload) != PRIVATE_WAIT)
		return true;
	if (!wait_record__decode(&wait, payload))
		return false;
	take_wait(sleeps, &wait, record->time, ended);
	return true;
}

static void prolong(struct private_wait *wait, uint64_t end)
{
	struct wait_times *times = &wait->times;
	uint64_t *last = &times->blocked;

	if (times->throttled || times->runnable)
		last = times->throttled ? &times->throttled : &times->runnable;
	*last += MAX(end, wait->end) - wait->end;
	wait->end = MAX(end, wait->end);
	wait->longest = times->blocked;
}

void sleeps__finish(struct sleeps *sleeps, uint64_t time, struct held_list *ended)
{
	vector__for_each (sleeper, &sleeps->threads) {
		if (sleeper->phase == IS_UNFINISHED) {
			prolong(&sleeper->wait.fixed, time);
			give_recorded(sleeps, sleeper, sleeper->wait, ended);
		} else if (sleeper->phase == WAITS) {
			sleeper->wait.fixed.kind = WAIT_UNFINISHED;
			end_wait(sleeps, sleeper, time, ended);
		} else if (sleeper->phase == RUNS && !(sleeps->traits & TRAIT_WAIT_RECORDS)) {
			end_run(sleeps, sleeper, time, ended);
		}
	}
	sleeps__deinit(sleeps);
}
