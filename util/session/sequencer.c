#include "util/session/sequencer.h"

#include "util/session/completer.h"
#include "util/session/session.h"

/* A chunk ends with this many bytes, so that it and what is made of it stay in a core's cache. */
enum { CHUNK_SIZE = 96 * 1024, BYTES_PER_BYTE_READ_OF_STACK = 8 };
enum { MAX_CAVEATS = 64, PREFETCH_DISTANCE = 24 };

static inline uint8_t mode_of(const struct record *record)
{
	return record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
}

static inline struct chunk_item *add_item(struct chunk *chunk, const struct record *record)
{
	vector__reserve(&chunk->items, chunk->items.count + 1);

	struct chunk_item *item = &chunk->items.items[chunk->items.count++];

	prefetch_to_fill(item);
	*item = (struct chunk_item){ *record, ID_NONE, ID_NONE };
	return item;
}

static inline uint32_t find_snapshot(struct chunk *chunk, const struct machine *machine,
				     struct thread *thread)
{
	if (UNLIKELY(thread->snapshot >= chunk->tasks.count ||
		     !task_snapshot__is_current(&chunk->tasks.items[thread->snapshot], machine,
						thread))) {
		thread->snapshot = chunk->tasks.count;
		task_snapshot__init(vector__append(&chunk->tasks), machine, thread);
	}
	return thread->snapshot;
}

/* NULL if the sample is dropped. */
static inline struct chunk_item *add_sample(struct sequencer *sequencer, struct chunk *chunk,
					    const struct record *record, struct task_ids ids)
{
	struct session *session = sequencer->session;
	struct machine *machine = &session->machine;
	struct thread *thread = machine__sampled_thread(machine, ids, mode_of(record));
	const bool is_off_cpu = record->event == sequencer->completer->off_cpu_event;

	/* That may have ended an exec, for all threads of the process. */
	if (mode_of(record) == PERF_RECORD_MISC_USER)
		sequencer->recent_slots &= ~sequencer->kernel_slots;
	/* A dead thread's last switch-out begins no sleep. */
	if (UNLIKELY(is_off_cpu) && thread->exited &&
	    sequencer->completer->sample.wait->fixed.kind == WAIT_UNFINISHED)
		return NULL;
	if (UNLIKELY(session->options.latency) && !is_off_cpu)
		machine__set_running(machine, thread, true);

	struct chunk_item *item = add_item(chunk, record);

	item->task = find_snapshot(chunk, machine, thread);
	item->running_threads = machine->running_threads;
	return item;
}

static void add_completed(struct sequencer *sequencer, struct chunk *chunk)
{
	const struct sample *sample = &sequencer->completer->sample;
	struct chunk_item *item = add_sample(sequencer, chunk, &sequencer->completer->record,
					     (struct task_ids){ sample->pid, sample->tid });

	if (item) {
		item->completed = chunk->completed.count;
		vector__push(&chunk->completed, *sample);
	}
}

static void add_all_completed(struct sequencer *sequencer, struct chunk *chunk)
{
	struct completer *completer = sequencer->completer;

	while (completer__next(completer))
		add_completed(sequencer, chunk);
	held_list__append(&chunk->held_samples, completer->spent);
	completer->spent = (struct held_list){};
}

__attribute__((noinline)) static void complete(struct sequencer *sequencer, struct chunk *chunk,
					       const struct record *record)
{
	const enum completion completion = completer__add_sample(sequencer->completer, record);

	if (completion == COMPLETION_MALFORMED)
		damage__add_record(&chunk->damage, record);
	else if (completion == COMPLETION_EMPTY)
		add_item(chunk, record);
	else if (completion == COMPLETION_WHOLE)
		add_completed(sequencer, chunk);
	add_all_completed(sequencer, chunk);
}

/* False if it has to wait for the next chunk. */
__attribute__((noinline)) static bool add_unfamiliar(struct sequencer *sequencer,
						     struct chunk *chunk,
						     const struct record *record,
						     struct task_ids ids)
{
	const size_t slot = (uint32_t)ids.tid % ARRAY_SIZE(sequencer->recent);

	if (sequencer->in_lockstep && chunk->items.count &&
	    !machine__find_thread(&sequencer->session->machine, ids.tid))
		return false;

	const uint32_t task = add_sample(sequencer, chunk, record, ids)->task;
	const bool is_outsider = !ids.tid && mode_of(record) == PERF_RECORD_MISC_USER;
	const bool only_in_kernel = !ids.tid || chunk->tasks.items[task].before_exec.root;

	/* --latency counts the thread of each sample as running. */
	if (is_outsider || sequencer->session->options.latency)
		return true;
	sequencer->recent[slot] = (struct recent_task){ ids, task };
	sequencer->recent_slots |= 1ULL << slot;
	sequencer->kernel_slots =
		(sequencer->kernel_slots & ~(1ULL << slot)) | (uint64_t)only_in_kernel << slot;
	return true;
}

static inline bool add_whole(struct sequencer *sequencer, struct chunk *chunk,
			     const struct record *record)
{
	const struct task_ids ids = record->ids;
	const size_t slot = (uint32_t)ids.tid % ARRAY_SIZE(sequencer->recent);
	const struct recent_task *recent = &sequencer->recent[slot];

	if (UNLIKELY(!(sequencer->recent_slots >> slot & 1) || recent->ids.tid != ids.tid ||
		     recent->ids.pid != ids.pid ||
		     (sequencer->kernel_slots >> slot & 1 &&
		      mode_of(record) == PERF_RECORD_MISC_USER)))
		return add_unfamiliar(sequencer, chunk, record, ids);
	add_item(chunk, record)->task = recent->snapshot;
	return true;
}

static inline bool add_counted(struct sequencer *sequencer, struct chunk *chunk,
			       const struct record *record)
{
	struct session_totals *totals = &sequencer->session->totals;

	if (UNLIKELY(!completer__can_skip(sequencer->completer, record)))
		complete(sequencer, chunk, record);
	else if (!add_whole(sequencer, chunk, record))
		return false;
	totals->samples++;
	totals->first_time = totals->first_time ?: record->time;
	totals->last_time = MAX(totals->last_time, record->time);
	return true;
}

/* Follows --switch-on and --switch-off, and says whether the sample counts. */
__attribute__((noinline)) static bool pass_switches(struct session *session,
						    const struct recorded_event *event)
{
	const struct session_options *options = &session->options;
	const char *awaited = session->is_switched_off ? options->switch_on : options->switch_off;

	if (!awaited || strcmp(awaited, event->name) != 0)
		return !session->is_switched_off;
	session->is_switched_off = !session->is_switched_off;
	return options->shows_switches;
}

static inline bool take_sample(struct sequencer *sequencer, struct chunk *chunk,
			       const struct record *record)
{
	struct session *session = sequencer->session;
	struct session_totals *totals = &session->totals;

	if (UNLIKELY(!record->event)) {
		totals->samples++;
		totals->unknown_ids++;
		return true;
	}
	if (UNLIKELY(session->options.switch_on || session->options.switch_off)) {
		const bool was_off = session->is_switched_off;

		if (pass_switches(session, record->event) &&
		    !add_counted(sequencer, chunk, record)) {
			session->is_switched_off = was_off;
			return false;
		}
		return true;
	}
	return add_counted(sequencer, chunk, record);
}

static bool take_caveat(struct session *session, struct cursor payload)
{
	const struct name *warning = names__add(&session->names, cursor__string(&payload));
	const struct name *hint = names__add(&session->names, cursor__string(&payload));
	const uint32_t topics =
		cursor__left(&payload) >= sizeof(topics) ? cursor__u32(&payload) : 0;

	vector__for_each (known, &session->caveats) {
		if (known->warning == warning)
			return true;
	}
	if (!payload.overrun && session->caveats.count < MAX_CAVEATS)
		vector__push(&session->caveats, (struct caveat){ warning, hint, topics });
	return !payload.overrun;
}

static bool take_private(struct session *session, const struct record *record)
{
	struct cursor payload;
	const enum private_kind kind = record__as_private(record, &payload);

	if (kind == PRIVATE_ENABLED)
		return observed_time__decode(&session->observed, payload);
	return kind != PRIVATE_CAVEAT || take_caveat(session, payload);
}

static bool count_record(struct session *session, const struct record *record)
{
	struct session_totals *totals = &session->totals;
	struct cursor body = record__body(record);
	struct lost_record lost;

	switch (record->type) {
	case PERF_RECORD_LOST:
	case PERF_RECORD_LOST_SAMPLES:
		if (!record__as_lost(record, &lost))
			return false;
		if (lost.was_filtered)
			return true;
		totals->lost_chunks += record->type == PERF_RECORD_LOST;
		*(record->type == PERF_RECORD_LOST ? &totals->lost_records
						   : &totals->lost_samples) += lost.count;
		return true;
	case PERF_RECORD_READ: {
		struct task_ids ids = { (int32_t)cursor__u32(&body) };

		ids.tid = (int32_t)cursor__u32(&body);
		if (session->options.keeps_thread_counts && record->event &&
		    !(record->event->attr.read_format & PERF_FORMAT_GROUP))
			vector__push(&session->thread_counts,
				     (struct thread_count){ ids, record->event->index,
							    cursor__u64(&body) });
		return !body.overrun;
	}
	case PERF_RECORD_THROTTLE:
		totals->throttles++;
		return true;
	case RECORD_AUXTRACE:
		totals->aux_bytes += cursor__u64(&body);
		return true;
	case RECORD_EVENT_TYPE:
		return take_private(session, record);
	default:
		totals->unknown_records += !record_type__name(record->type) &&
					   (record->type < RECORD_FIRST_TOOL_TYPE ||
					    record->type > RECORD_LAST_KNOWN_TYPE);
		return true;
	}
}

static bool may_sample_kernel(const struct recording *recording)
{
	vector__for_each (event, &recording->events) {
		if (!(*event)->attr.exclude_kernel && !recorded_event__is_dummy(*event))
			return true;
	}
	return false;
}

/* Its mapping says which kernel it is. */
static void see_kernel(struct sequencer *sequencer)
{
	struct session *session = sequencer->session;

	sequencer->has_seen_kernel = true;
	if (!session->options.no_frames && session->options.jobs != 1 &&
	    may_sample_kernel(session->recording))
		dso_table__prefetch_kernel(session->dsos);
}

/* False if it has to wait for the next chunk. */
__attribute__((noinline)) static bool take_record(struct sequencer *sequencer, struct chunk *chunk,
						  const struct record *record, bool is_alone)
{
	struct session *session = sequencer->session;

	if (sequencer->in_lockstep ? chunk->items.count
				   : !(is_alone && !chunk->tasks.count) &&
					     machine__must_be_alone(&session->machine, record)) {
		sequencer->must_wait = true;
		return false;
	}
	sequencer->recent_slots = 0;
	if (!count_record(session, record) || !machine__apply(&session->machine, record) ||
	    !completer__add_record(sequencer->completer, record))
		damage__add_record(&chunk->damage, record);
	if (UNLIKELY(!sequencer->has_seen_kernel) && session->machine.kernel.root)
		see_kernel(sequencer);
	add_item(chunk, record);
	add_all_completed(sequencer, chunk);
	return true;
}

static inline size_t bytes_to_read(const struct record *record)
{
	return record->event && record->event->attr.sample_type & PERF_SAMPLE_STACK_USER
		       ? record->size / BYTES_PER_BYTE_READ_OF_STACK
		       : record->size;
}

/* Of a sample, only the end of a callchain is looked at here. */
static inline void prefetch_ahead(const struct record *record)
{
	if (record->type != PERF_RECORD_SAMPLE ||
	    (record->event && record->event->attr.sample_type & PERF_SAMPLE_CALLCHAIN))
		record__prefetch(record);
}

__attribute__((flatten)) static void take_records(struct sequencer *sequencer, struct chunk *chunk,
						  bool is_alone)
{
	struct reader *reader = sequencer->session->reader;
	const struct record *records = NULL;
	const uint32_t count = reader__peek(reader, &records);
	uint32_t taken = 0;

	for (size_t size = 0; taken < count && size < CHUNK_SIZE; taken++) {
		const struct record *record = &records[taken];

		prefetch(&records[MIN(taken + 2 * PREFETCH_DISTANCE, count - 1)]);
		prefetch_ahead(&records[MIN(taken + PREFETCH_DISTANCE, count - 1)]);
		if (LIKELY(record->type == PERF_RECORD_SAMPLE)
			    ? !take_sample(sequencer, chunk, record)
			    : !take_record(sequencer, chunk, record, is_alone))
			break;
		size += bytes_to_read(record);
	}
	reader__skip(reader, taken);
}

static void reach_end(struct sequencer *sequencer, struct chunk *chunk)
{
	struct session_totals *totals = &sequencer->session->totals;
	struct completer *completer = sequencer->completer;

	completer__finish(completer, totals->last_time);
	add_all_completed(sequencer, chunk);
	totals->broken_sleeps += completer->sleeps.broken;
	totals->unfinished_callchains += completer->unfinished_callchains;
	if (!session__end_file(sequencer->session, &chunk->failure))
		return;
	chunk->then = READER_RECORD;
	sequencer->must_wait = true;
}

static void read_on(struct sequencer *sequencer, struct chunk *chunk)
{
	struct session *session = sequencer->session;

	if (session->succession.next)
		session__begin_next_file(session);
	if (!reader__needs_more(session->reader))
		return;
	if (!sequencer->in_lockstep)
		reader__hold(session->reader, &chunk->held_batches);
	chunk->failure = reader__read_more(session->reader, &chunk->then);
}

static struct reader_totals progress_of(const struct session *session)
{
	struct reader_totals totals = reader__totals(session->reader);

	totals.bytes_read += session->succession.bytes_done;
	totals.bytes_in_all = session->series ? session->series->size : totals.bytes_in_all;
	return totals;
}

void sequencer__fill(struct sequencer *sequencer, struct chunk *chunk)
{
	struct session *session = sequencer->session;
	const bool is_alone = sequencer->must_wait || sequencer->in_lockstep;

	chunk__empty(chunk);
	sequencer->recent_slots = 0;
	sequencer->must_wait = false;
	read_on(sequencer, chunk);
	if (is_alone)
		dso_table__catch_up(session->dsos);
	if (chunk->then == READER_END)
		reach_end(sequencer, chunk);
	else
		take_records(sequencer, chunk, is_alone);
	chunk->totals = progress_of(session);
	chunk->first_number = sequencer->items;
	sequencer->items += chunk->items.count;
	sequencer->must_wait |=
		reader__will_describe(session->reader) || dso_table__needs_order(session->dsos);
}
