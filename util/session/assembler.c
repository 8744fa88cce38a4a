#include "util/session/assembler.h"

/* Beyond this many, a sample goes on without waiting for the user half of its callchain. */
enum { MAX_WAITING_CALLCHAINS = 256 * 1024, WORD = sizeof(uint64_t) };

void assembler__init(struct assembler *assembler, const struct recording *recording)
{
	*assembler = (struct assembler){ .recording = recording };
	vector__for_each (event, &recording->events) {
		if (recording->traits & TRAIT_OFF_CPU &&
		    text__after((*event)->name, OFF_CPU_EVENT_NAME))
			assembler->off_cpu_event = *event;
	}
}

void assembler__deinit(struct assembler *assembler)
{
	intern_table__deinit(&assembler->counter_keys);
	vector__deinit(&assembler->counter_values);
	held_samples__deinit(&assembler->sleeps);
	held_samples__deinit(&assembler->callchains);
	held_list__deinit(&assembler->ready);
	held_list__deinit(&assembler->spent);
}

static bool decode(struct sample *sample, const struct record *record)
{
	return sample__decode(sample, &record->event->attr, &record->event->plan, record->bytes,
			      record->size);
}

static void drop_sleep(struct assembler *assembler, int32_t tid, bool counts_as_broken)
{
	struct held_list sleep = held_samples__take(&assembler->sleeps, (uint32_t)tid);

	assembler->broken_sleeps += sleep.first && counts_as_broken;
	held_list__deinit(&sleep);
}

static void begin_sleep(struct assembler *assembler, const struct record *record)
{
	const int32_t tid = assembler->sample.tid;

	drop_sleep(assembler, tid, true);
	if (tid > 0)
		held_samples__add(&assembler->sleeps, (uint32_t)tid, record);
}

static void end_sleeps(struct assembler *assembler, struct held_list sleeps, uint64_t time)
{
	for (struct held_sample *sleep = sleeps.first; sleep; sleep = sleep->next)
		sleep->until = MAX(time, sleep->record.time);
	held_list__append(&assembler->ready, sleeps);
}

/* A deferred callchain ends with its marker and a cookie. */
static bool is_deferred(const uint8_t *callchain, uint64_t count)
{
	return count >= 2 && load_u64(callchain + (count - 2) * WORD) == CONTEXT_USER_DEFERRED;
}

static bool wait_for_callchain(struct assembler *assembler, const struct record *record)
{
	struct sample *sample = &assembler->sample;

	if (assembler->callchains.count < MAX_WAITING_CALLCHAINS) {
		const uint64_t cookie =
			load_u64(sample->callchain + (sample->callchain_count - 1) * WORD);

		held_samples__add(&assembler->callchains, cookie, record);
		return true;
	}
	assembler->unfinished_callchains++;
	sample->callchain_count -= 2;
	return false;
}

static void append_addresses(struct u64_vector *callchain, const uint8_t *addresses, uint64_t count)
{
	for (uint64_t i = 0; i < count; i++)
		vector__push(callchain, load_u64(addresses + i * WORD));
}

static void complete_callchains(struct assembler *assembler, struct held_list waiting,
				const uint8_t *user_half, uint64_t count)
{
	for (struct held_sample *held = waiting.first; held; held = held->next) {
		struct sample sample = {};

		if (!decode(&sample, &held->record))
			continue;
		append_addresses(&held->callchain, sample.callchain, sample.callchain_count - 2);
		vector__push(&held->callchain, PERF_CONTEXT_USER);
		append_addresses(&held->callchain, user_half, count);
	}
	held_list__append(&assembler->ready, waiting);
}

static bool has_counters(const struct sample *sample)
{
	return sample->counters.count && sample->counters.id_offset;
}

/* How much a counter has grown. An inherited one counts for each thread apart. */
static uint64_t counter_growth(struct assembler *assembler, const struct recorded_event *event,
			       uint64_t id, uint64_t value)
{
	const uint64_t key[] = { id, event->attr.inherit ? (uint32_t)assembler->sample.tid : 0 };
	const uint32_t index = intern_table__add(&assembler->counter_keys, key, sizeof(key));

	vector__extend(&assembler->counter_values, (size_t)index + 1);

	const uint64_t before = assembler->counter_values.items[index];

	assembler->counter_values.items[index] = value;
	return value >= before ? value - before : value;
}

static bool next_counter(struct assembler *assembler)
{
	struct sample *sample = &assembler->sample;
	const struct sample_counters *counters = &sample->counters;

	while (assembler->next_counter < counters->count) {
		const uint8_t *value =
			counters->values + assembler->next_counter++ * counters->stride;
		const uint64_t id = load_u64(value + counters->id_offset);
		const struct recorded_event *event =
			recording__event_by_id(assembler->recording, id);

		sample->period = event ? counter_growth(assembler, event, id, load_u64(value)) : 0;
		if (sample->period) {
			sample->id = id;
			assembler->record.event = event;
			return true;
		}
	}
	return false;
}

bool assembler__can_skip(const struct assembler *assembler, const struct record *record)
{
	const struct recorded_event *event = record->event;
	const size_t fixed_size = event->plan.fixed_size;

	if (event == assembler->off_cpu_event || event->attr.sample_type & PERF_SAMPLE_READ ||
	    record->size < fixed_size)
		return false;
	if (!(event->attr.sample_type & PERF_SAMPLE_CALLCHAIN))
		return true;

	struct cursor rest = cursor__over(record->bytes + fixed_size, record->size - fixed_size);
	const uint64_t count = cursor__u64(&rest);
	const uint8_t *callchain = cursor__array(&rest, count, WORD);

	return !rest.overrun && !is_deferred(callchain, count);
}

enum assembly assembler__add_sample(struct assembler *assembler, const struct record *record)
{
	struct sample *sample = &assembler->sample;

	assembler->record = *record;
	assembler->next_counter = UINT64_MAX;
	if (UNLIKELY(!decode(sample, record)))
		return ASSEMBLY_MALFORMED;
	if (UNLIKELY(record->event == assembler->off_cpu_event)) {
		begin_sleep(assembler, record);
		return ASSEMBLY_LATER;
	}
	if (UNLIKELY(is_deferred(sample->callchain, sample->callchain_count)) &&
	    wait_for_callchain(assembler, record))
		return ASSEMBLY_LATER;
	if (LIKELY(!has_counters(sample)))
		return ASSEMBLY_WHOLE;
	assembler->next_counter = 0;
	return next_counter(assembler) ? ASSEMBLY_WHOLE : ASSEMBLY_EMPTY;
}

static bool take_deferred_callchain(struct assembler *assembler, struct cursor body)
{
	const uint64_t cookie = cursor__u64(&body);
	const uint64_t count = cursor__u64(&body);
	const uint8_t *addresses = cursor__array(&body, count, WORD);

	if (addresses)
		complete_callchains(assembler, held_samples__take(&assembler->callchains, cookie),
				    addresses, count);
	return addresses;
}

static void take_switch(struct assembler *assembler, const struct record *record)
{
	struct sample who = {};

	if (!(record->misc & PERF_RECORD_MISC_SWITCH_OUT) && record__sample_id(record, &who))
		end_sleeps(assembler, held_samples__take(&assembler->sleeps, (uint32_t)who.tid),
			   record->time);
}

bool assembler__add_record(struct assembler *assembler, const struct record *record)
{
	struct task_record task;

	assembler->latest_time = MAX(assembler->latest_time, record->time);
	switch (record->type) {
	case RECORD_CALLCHAIN_DEFERRED:
		return take_deferred_callchain(assembler, record__body(record));
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		if (assembler->sleeps.count)
			take_switch(assembler, record);
		return true;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		/* Before a fork, a sleep under that tid is the last switch-out of a dead thread. */
		if (record__as_task(record, &task))
			drop_sleep(assembler, task.tid, record->type == PERF_RECORD_EXIT);
		return true;
	default:
		return true;
	}
}

void assembler__finish(struct assembler *assembler, uint64_t last_sample_time)
{
	assembler->unfinished_callchains += assembler->callchains.count;
	complete_callchains(assembler, held_samples__take_all(&assembler->callchains), NULL, 0);
	end_sleeps(assembler, held_samples__take_all(&assembler->sleeps),
		   MAX(assembler->latest_time, last_sample_time));
}

static bool next_held(struct assembler *assembler)
{
	struct sample *sample = &assembler->sample;
	struct held_sample *held = held_list__pop(&assembler->ready);

	held->next = NULL;
	held_list__append(&assembler->spent, (struct held_list){ held, held });
	assembler->next_counter = UINT64_MAX;
	if (!decode(sample, &held->record))
		return false;
	assembler->record = held->record;
	if (held->record.event == assembler->off_cpu_event) {
		sample->period = held->until - sample->time;
		sample->time = held->until;
		return true;
	}
	sample->callchain = (const uint8_t *)held->callchain.items;
	sample->callchain_count = held->callchain.count;
	if (!has_counters(sample))
		return true;
	assembler->next_counter = 0;
	return next_counter(assembler);
}

bool assembler__next(struct assembler *assembler)
{
	if (next_counter(assembler))
		return true;
	while (assembler->ready.first) {
		if (next_held(assembler))
			return true;
	}
	return false;
}
