#include "util/session/completer.h"

/* Beyond this many, a sample goes on without waiting for the user half of its callchain. */
enum { MAX_WAITING_CALLCHAINS = 256 * 1024, WORD = sizeof(uint64_t) };

const struct recorded_event *recording__off_cpu_event(const struct recording *recording)
{
	const struct recorded_event *found = NULL;

	vector__for_each (event, &recording->events) {
		if (recording->traits & TRAIT_OFF_CPU &&
		    text__after((*event)->name, OFF_CPU_EVENT_NAME))
			found = *event;
	}
	return found;
}

void completer__init(struct completer *completer, const struct recording *recording,
		     struct names *names, bool gives_runs)
{
	const struct recorded_event *event = recording__off_cpu_event(recording);

	*completer =
		(struct completer){ recording, event,
				    .sleeps = { event, recording->traits, names, gives_runs } };
}

void completer__deinit(struct completer *completer)
{
	intern_table__deinit(&completer->counter_keys);
	vector__deinit(&completer->counter_values);
	sleeps__deinit(&completer->sleeps);
	held_samples__deinit(&completer->callchains);
	held_list__deinit(&completer->ready);
	held_list__deinit(&completer->spent);
}

/* A deferred callchain ends with its marker and a cookie. */
static bool is_deferred(const uint8_t *callchain, uint64_t count)
{
	return count >= 2 && load_u64(callchain + (count - 2) * WORD) == CONTEXT_USER_DEFERRED;
}

static bool wait_for_callchain(struct completer *completer, const struct record *record)
{
	struct sample *sample = &completer->sample;

	if (completer->callchains.count < MAX_WAITING_CALLCHAINS) {
		const uint64_t cookie =
			load_u64(sample->callchain + (sample->callchain_count - 1) * WORD);

		held_samples__add(&completer->callchains, cookie, record);
		return true;
	}
	completer->unfinished_callchains++;
	sample->callchain_count -= 2;
	return false;
}

static void append_addresses(struct u64_vector *callchain, const uint8_t *addresses, uint64_t count)
{
	for (uint64_t i = 0; i < count; i++)
		vector__push(callchain, load_u64(addresses + i * WORD));
}

static void complete_callchains(struct completer *completer, struct held_list waiting,
				const uint8_t *user_half, uint64_t count)
{
	for (struct held_sample *held = waiting.first; held; held = held->next) {
		struct sample sample = {};

		if (!record__as_sample(&held->record, &sample))
			continue;
		append_addresses(&held->callchain, sample.callchain, sample.callchain_count - 2);
		vector__push(&held->callchain, PERF_CONTEXT_USER);
		append_addresses(&held->callchain, user_half, count);
	}
	held_list__append(&completer->ready, waiting);
}

static bool has_counters(const struct sample *sample)
{
	return sample->counters.count && sample->counters.id_offset;
}

/* How much a counter has grown. An inherited one counts for each thread apart. */
static uint64_t counter_growth(struct completer *completer, const struct recorded_event *event,
			       uint64_t id, uint64_t value)
{
	const uint64_t key[] = { id, event->attr.inherit ? (uint32_t)completer->sample.tid : 0 };
	const uint32_t index = intern_table__add(&completer->counter_keys, key, sizeof(key));

	vector__extend(&completer->counter_values, (size_t)index + 1);

	const uint64_t before = completer->counter_values.items[index];

	completer->counter_values.items[index] = value;
	return value >= before ? value - before : value;
}

static bool next_counter(struct completer *completer)
{
	struct sample *sample = &completer->sample;
	const struct sample_counters *counters = &sample->counters;

	while (completer->next_counter < counters->count) {
		const uint8_t *value =
			counters->values + completer->next_counter++ * counters->stride;
		const uint64_t id = load_u64(value + counters->id_offset);
		const struct recorded_event *event =
			recording__event_by_id(completer->recording, id);

		sample->period = event ? counter_growth(completer, event, id, load_u64(value)) : 0;
		if (sample->period) {
			sample->id = id;
			completer->record.event = event;
			return true;
		}
	}
	return false;
}

bool completer__can_skip(const struct completer *completer, const struct record *record)
{
	const struct recorded_event *event = record->event;
	const size_t fixed_size = event->plan.fixed_size;

	if (event == completer->off_cpu_event || event->attr.sample_type & PERF_SAMPLE_READ ||
	    record->size < fixed_size)
		return false;
	if (!(event->attr.sample_type & PERF_SAMPLE_CALLCHAIN))
		return true;

	struct cursor rest = cursor__over(record->bytes + fixed_size, record->size - fixed_size);
	const uint64_t count = cursor__u64(&rest);
	const uint8_t *callchain = cursor__array(&rest, count, WORD);

	return !rest.overrun && !is_deferred(callchain, count);
}

enum completion completer__add_sample(struct completer *completer, const struct record *record)
{
	struct sample *sample = &completer->sample;

	completer->record = *record;
	completer->next_counter = UINT64_MAX;
	if (UNLIKELY(!record__as_sample(record, sample)))
		return COMPLETION_MALFORMED;
	if (UNLIKELY(record->event == completer->off_cpu_event)) {
		sleeps__begin(&completer->sleeps, record);
		return COMPLETION_LATER;
	}
	if (UNLIKELY(is_deferred(sample->callchain, sample->callchain_count)) &&
	    wait_for_callchain(completer, record))
		return COMPLETION_LATER;
	if (LIKELY(!has_counters(sample)))
		return COMPLETION_WHOLE;
	completer->next_counter = 0;
	return next_counter(completer) ? COMPLETION_WHOLE : COMPLETION_EMPTY;
}

static bool take_deferred_callchain(struct completer *completer, struct cursor body)
{
	const uint64_t cookie = cursor__u64(&body);
	const uint64_t count = cursor__u64(&body);
	const uint8_t *addresses = cursor__array(&body, count, WORD);

	if (addresses)
		complete_callchains(completer, held_samples__take(&completer->callchains, cookie),
				    addresses, count);
	return addresses;
}

bool completer__add_record(struct completer *completer, const struct record *record)
{
	completer->latest_time = MAX(completer->latest_time, record->time);
	if (record->type == RECORD_CALLCHAIN_DEFERRED)
		return take_deferred_callchain(completer, record__body(record));
	return !completer->off_cpu_event ||
	       sleeps__add_record(&completer->sleeps, record, &completer->ready);
}

void completer__finish(struct completer *completer, uint64_t last_sample_time)
{
	completer->unfinished_callchains += completer->callchains.count;
	complete_callchains(completer, held_samples__take_all(&completer->callchains), NULL, 0);
	sleeps__finish(&completer->sleeps, MAX(completer->latest_time, last_sample_time),
		       &completer->ready);
}

static void weigh_by_wait(struct sample *sample, const struct held_sample *held)
{
	const struct private_wait *wait = &held->wait.fixed;

	if (!held->record.size)
		*sample = (struct sample){ wait->pid, wait->tid, wait->cpu,
					   .cgroup_id = wait->cgroup_id };
	sample->period = wait_times__off_cpu(&wait->times);
	sample->time = wait->end;
	sample->wait = &held->wait;
	sample->has_rare_fields = true;
}

static bool next_held(struct completer *completer)
{
	struct sample *sample = &completer->sample;
	struct held_sample *held = held_list__pop(&completer->ready);

	held->next = NULL;
	held_list__append(&completer->spent, (struct held_list){ held, held });
	completer->next_counter = UINT64_MAX;
	if (held->record.size && !record__as_sample(&held->record, sample))
		return false;
	completer->record = held->record;
	if (held->record.event == completer->off_cpu_event) {
		weigh_by_wait(sample, held);
		return true;
	}
	sample->callchain = (const uint8_t *)held->callchain.items;
	sample->callchain_count = held->callchain.count;
	if (!has_counters(sample))
		return true;
	completer->next_counter = 0;
	return next_counter(completer);
}

bool completer__next(struct completer *completer)
{
	if (next_counter(completer))
		return true;
	while (completer->ready.first) {
		if (next_held(completer))
			return true;
	}
	return false;
}
